from contextlib import ExitStack

import pytest
from node_tools import PATIENCE_S, scene, wait_until

from headwise.errors import InputError
from headwise.nodes.model_job import start_training
from headwise.room.model_cache import cache_path, kept_model
from headwise.room.pan_model import PanModel


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return scene().open()[1]


def test_the_child_hands_back_the_model_of_the_same_rig(rig):
    PanModel.load(scene().model).save(cache_path(rig))
    lines = []
    with ExitStack() as cleanup:
        start_training(rig, lines.append, cleanup).result(PATIENCE_S).check_rig(rig)
    assert not lines  # it trained nothing


def test_training_reports_progress_and_ends_with_its_node(rig):
    lines = []
    with ExitStack() as cleanup:
        model = start_training(rig, lines.append, cleanup)
        wait_until(lambda: lines)
    assert lines[0].endswith("%")
    assert isinstance(model.exception(0), InputError)
    assert kept_model(rig) is None
