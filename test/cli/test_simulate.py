import subprocess
import sys

import numpy as np
import pytest

from headwise.cli.main import main
from headwise.formats.calibration import write_rig
from headwise.formats.room_footage import open_room
from headwise.formats.tables import read_heads
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig
from headwise.records import positions


def test_bag_calibration_and_truth_belong_together(tmp_path):
    corners = {"east": (3, 3, 2.6), "west": (-3, 3, 2.6)}
    cameras = [pinhole(name, 320, 180, 80).aimed(at, (0, 0, 1.2)) for name, at in corners.items()]
    write_rig(tmp_path / "rig.yaml", Rig(tuple(cameras)))
    command = "simulate room --people 2 --seconds 0.2 --calibration rig.yaml --out out"
    subprocess.run(
        [sys.executable, "-m", "headwise.cli.main", *command.split()], cwd=tmp_path, check=True
    )

    out = tmp_path / "out"
    recording, rig = open_room(out / "bag", out / "calibration.yaml")
    truth = read_heads(out / "truth.csv")
    np.testing.assert_allclose(rig.positions, list(corners.values()), atol=1e-9)
    assert [frame_set.stamp_ns for frame_set in recording] == [table.stamp_ns for table in truth]
    assert [len(table.rows) for table in truth] == [2] * 6
    assert rig.view_count(positions(truth[0].rows)).all()


def test_a_scene_does_not_replace_the_calibration_that_it_is_given(tmp_path, capsys):
    (given := tmp_path / "calibration.yaml").write_text("the user's own")
    with pytest.raises(SystemExit, match="1"):
        main(["simulate", "room", f"--calibration={given}", f"--out={tmp_path}", "--overwrite"])
    assert "would replace" in capsys.readouterr().err
    assert given.read_text() == "the user's own"
