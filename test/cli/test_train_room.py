"""`headwise train room` on a bag whose calibration has y pointing down."""

from dataclasses import replace

import numpy as np
import pytest
from node_tools import scene
from typer.testing import CliRunner

from headwise.cli.train import app
from headwise.formats.calibration import read_rig, write_rig
from headwise.geometry.rig import Rig
from headwise.records import positions
from headwise.room.pan_model import PanModel
from headwise.training import retouching, self_teaching

TURN = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


@pytest.fixture
def train(tmp_path):
    cameras = read_rig(scene().calibration).cameras
    turned = Rig(tuple(replace(camera, rotation=camera.rotation @ TURN.T) for camera in cameras))
    write_rig(tmp_path / "rig.yaml", turned)

    def trained(*options):
        paths = (scene().bag, "--calibration", tmp_path / "rig.yaml", "--out", tmp_path / "new.npz")
        arguments = ["room", *map(str, (*paths, *options))]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return result.stdout, PanModel.load(tmp_path / "new.npz")

    return trained


def test_labels_are_given_in_the_calibrations_frame(train, tmp_path):
    lines = ["time,id,x,y,z,pan_deg"]
    for table in scene().direct():
        for row, (x, y, z) in zip(table.rows, positions(table.rows) @ TURN.T, strict=True):
            lines.append(f"{table.time},{row['id']},{x},{y},{z},{np.degrees(row['pan'])}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    _, model = train("--labels", tmp_path / "labels.csv", "--up", "-y")
    upright = PanModel.load(scene().model).camera_poses
    np.testing.assert_allclose(model.camera_poses[:, :3], upright[:, :3], atol=1e-6)


def test_a_lesson_that_too_little_footage_can_check_leaves_the_old_model(train, monkeypatch):
    monkeypatch.setattr(self_teaching, "_LEAST_LABELS", 10)
    monkeypatch.setattr(retouching, "_ROUNDS", 1)
    monkeypatch.setattr(retouching, "_BATCH", 8)
    said, model = train("--model", scene().model)
    assert "the old model is kept" in said
    assert not model.retouches
