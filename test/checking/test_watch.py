"""When the live watch looks closer."""

import numpy as np
import pytest
from node_tools import wait_until
from room_tools import ring_rig

from headwise.checking.findings import Cause
from headwise.checking.watch import Watch
from headwise.records import Frame, FrameSet, Table
from headwise.room.tables import head_type


def watched(visibility, image_of):
    rig, heads = ring_rig(), np.zeros(1, head_type(4))
    heads["z"], heads["visibility"] = 1.6, visibility
    watch = Watch(rig)
    for stamp_ns in range(0, 12 * 10**9, 2 * 10**8):
        frames = tuple(Frame(name, stamp_ns, image_of(name)) for name in rig.names)
        watch.step(FrameSet(stamp_ns, frames), Table(stamp_ns, heads))
    return watch


def test_no_image_is_touched_while_the_cameras_agree():
    watch = watched((1, 1, 0.5, 1), lambda _: None)
    assert (watch.findings, watch.pending, watch.surveys_done) == ([], None, 0)


@pytest.mark.parametrize(("brightest", "found"), [(3, [(Cause.BLANK, ("cam2",))]), (256, [])])
def test_a_camera_that_never_helps_is_surveyed(brightest, found):
    rng = np.random.default_rng(0)

    def image_of(name):
        return rng.integers(0, brightest if name == "cam2" else 256, (36, 64, 3), np.uint8)

    watch = watched((1, 1, 0, 1), image_of)
    wait_until(lambda: watch.collect() or watch.surveys_done)
    assert [(finding.cause, finding.cameras) for finding in watch.findings] == found
