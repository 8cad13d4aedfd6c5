from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy")

from live_tools import lab  # noqa: F401
from node_tools import scene, wait_until

from headwise.errors import InputError
from headwise.nodes.model_job import start_training
from headwise.room.model_cache import cache_path, kept_model
from headwise.room.pan_model import PanModel


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return scene().open()[1]


def test_the_node_starts_on_the_model_that_its_child_hands_back(rig, request, monkeypatch):
    """The child finds one in the cache, which spares the test a training."""
    PanModel.load(scene().model).save(cache_path(rig))
    monkeypatch.setattr("headwise.nodes.pan_classifier.kept_model", lambda _: None)
    running = request.getfixturevalue("lab")
    running.start("pan_classifier", calibration=scene().calibration)
    assert not running.outside.count_publishers("head_states")
    running.until(lambda: running.outside.count_publishers("head_states"))


def test_training_reports_progress_and_ends_with_its_node(rig):
    lines = []
    with ExitStack() as cleanup:
        model = start_training(rig, lines.append, cleanup)
        wait_until(lambda: lines)
    assert lines[0].endswith("%")
    assert isinstance(model.exception(0), InputError)
    assert kept_model(rig) is None
