"""Scoring the room on Pose2Sim's single-person demo, against its own triangulation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from headwise.arrays import Floats
from headwise.evaluation.tracking import GATE_M
from headwise.geometry.angles import orientation, pan_and_tilt, separation
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet, Table, positions

_TURN, _SHIFT_M = 2.0, np.array([5.0, -3.0, 0.4])


@dataclass(frozen=True)
class ReferenceScores:
    """Of the one id that follows the person longest."""

    frames_followed: int
    median_error_m: float
    median_pan_error_deg: float
    share_within_45_deg: float
    interval_coverage: float


def reference_heads(folder: Path) -> tuple[Floats, Floats]:
    """Per frame, the head's centre (between `Head` and `Neck`) and the pan from there to `Nose`."""
    lines = (folder / "balancing_filt_butterworth.trc").read_text().splitlines()
    names = lines[3].split()[2:]
    y_up = np.loadtxt(lines[5:])[:, 2:].reshape(-1, len(names), 3)
    head, neck, nose = (
        y_up[:, names.index(name)][:, [2, 0, 1]] for name in ("Head", "Neck", "Nose")
    )
    centres = (head + neck) / 2
    return centres, pan_and_tilt(nose - centres)[0]


def disguised(
    frame_sets: Iterable[FrameSet], rig: Rig, centres: Floats, pans: Floats
) -> tuple[list[FrameSet], Rig, Floats, Floats]:
    """The clip at 40% of its size, backwards, and in a turned and shifted world frame.

    A pan that came from walking direction or from the world's axes would not survive this.
    """
    turn, cameras = orientation(_TURN), []
    for camera in rig.cameras:
        rotation = camera.rotation @ turn.T
        translation = camera.translation - rotation @ _SHIFT_M
        cameras.append(replace(camera, rotation=rotation, translation=translation))
    shrunk = partial(cv2.resize, dsize=None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    small = [(s.stamp_ns, {f.camera: shrunk(f.image) for f in s.frames}) for s in frame_sets]
    backwards = [
        FrameSet(stamp, tuple(Frame(name, stamp, image) for name, image in images.items()))
        for (stamp, _), (_, images) in zip(small, small[::-1], strict=True)
    ]
    return backwards, Rig(tuple(cameras)), centres[::-1] @ turn.T + _SHIFT_M, pans[::-1] + _TURN


def score_reference(results: Sequence[Table], centres: Floats, pans: Floats) -> ReferenceScores:
    rows = np.concatenate([table.rows for table in results])
    frames = np.repeat(np.arange(len(results)), [len(table.rows) for table in results])
    distances = np.linalg.norm(positions(rows) - centres[frames], axis=1)
    ids = Counter(rows["id"][distances < GATE_M].tolist())
    if not ids:
        return ReferenceScores(0, np.nan, np.nan, 0.0, np.nan)
    own = (rows["id"] == ids.most_common(1)[0][0]) & (distances < GATE_M)
    errors = separation(rows["pan"][own], pans[frames[own]])
    return ReferenceScores(
        int(own.sum()),
        float(np.median(distances[own])),
        float(np.degrees(np.median(errors))),
        float(np.mean(errors <= np.pi / 4)),
        float(np.mean(errors <= rows["pan_interval"][own])),
    )
