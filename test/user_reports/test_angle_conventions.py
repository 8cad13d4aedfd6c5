"""Users' questions about axes, signs and ranges."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest

from headwise.formats.tables import HEAD_COLUMNS, write_tables
from headwise.geometry.angles import pan_and_tilt, pan_class
from headwise.messages import frames, room
from headwise.messages.bag_builder import BagBuilder
from headwise.records import Table
from headwise.room.tables import HEAD_STATE

GUIDE = Path(__file__).parents[2] / "docs" / "ros.md"
FACINGS = {"+x": (1, 0, 0), "+y": (0, 1, 0), "−x": (-1, 0, 0), "−y": (0, -1, 0)}


@pytest.mark.parametrize("name", FACINGS)
def test_four_known_directions_give_the_documented_angle_class_and_quaternion(tmp_path, name):
    """OpenFace 66: users had to ask about axes, signs and ranges."""
    row = re.search(rf"^\| {re.escape(name)} \| (.+) \| (.+) \| (.+) \|$", GUIDE.read_text(), re.M)
    facing, heads = np.array(FACINGS[name], float), Table(0, np.zeros(1, HEAD_STATE))
    heads.rows["pan"], heads.rows["tilt"] = pan_and_tilt(facing)
    heads.rows["pan_class"] = pan_class(heads.rows["pan"])

    with write_tables(tmp_path / "heads.csv", HEAD_COLUMNS) as file:
        file.write(heads)
    (written,) = csv.DictReader((tmp_path / "heads.csv").read_text().splitlines())
    assert (float(written["pan_deg"]), written["pan_class"]) == (float(row[1]), row[2])

    build = BagBuilder()
    poses = room.head_poses(build, heads, "map")
    turn, documented = poses.poses[0].orientation, np.array(row[3].split(","), float)
    assert abs(documented @ [turn.x, turn.y, turn.z, turn.w]) == pytest.approx(1, abs=1e-3)
    sellion = frames.face_transforms(build, poses, [1])[0].transform.translation
    assert [sellion.x, sellion.y, sellion.z] == pytest.approx(0.09 * facing, abs=1e-6)
