import numpy as np
import pytest
from room_tools import ring_rig
from scipy.spatial.transform import Rotation

from headwise.errors import InputError
from headwise.formats.calibration import rig_from_text, rig_text
from headwise.geometry.level import GIVEN, Level, parse_up
from headwise.records import Table, positions, set_positions
from headwise.room.tables import head_type

Y_DOWN = Level((0.0, -1.0, 0.0), -2.0, GIVEN)


def heads():
    rows = np.zeros(1, head_type(2))
    set_positions(rows, [1, 2, 3])
    rows["vz"], rows["facing"] = 1, [0, 1, 0, 0, 0, 1]
    return Table(5, rows)


def test_tables_go_out_to_a_y_down_frame_and_back():
    out = Y_DOWN.table_out(heads())
    assert positions(out.rows).tolist() == [[1, -1, 2]]
    assert out.rows[["vx", "vy", "vz"]].tolist() == [(0, -1, 0)]
    assert out.rows["facing"].tolist() == [[0, 0, 1, 0, -1, 0]]
    assert Y_DOWN.table_in(out).rows.tobytes() == heads().rows.tobytes()
    assert len(Y_DOWN.table_out(Table(0, heads().rows[:0])).rows) == 0


def test_a_z_up_frame_is_left_untouched():
    table = heads()
    assert Level().table_out(table) is table
    assert Level().describe() == ""


def test_the_description_gives_up_and_pans_zero():
    assert "up is -y" in Y_DOWN.describe()
    assert "from +y" in Level((1.0, 0.0, 0.0)).describe()


@pytest.mark.parametrize("seed", range(4))
def test_levelling_moves_no_pixel_and_survives_text(seed):
    rig = ring_rig(targets={"door": (1.0, 0.5, 1.2)})
    up = Rotation.random(random_state=seed).apply([0, 0, 1])
    levelled = rig.levelled(Level(tuple(up.tolist()), 0.7, GIVEN))
    again = rig_from_text(rig_text(levelled))
    assert again.level == levelled.level
    np.testing.assert_allclose(levelled.positions[:, 2], rig.positions @ up - 0.7)
    for name in rig.names:
        pixel = again[name].project(again.targets["door"])
        np.testing.assert_allclose(pixel, rig[name].project(rig.targets["door"]))
    np.testing.assert_allclose(again.unlevelled().positions, rig.positions)


@pytest.mark.parametrize(
    "text", ["-y", " -Y ", "\N{MINUS SIGN}y", "0,-2,0", "[0, -1, 0]", "0 -1 0"]
)
def test_up_may_be_spelt_in_several_ways(text):
    assert parse_up(text).tolist() == [0, -1, 0]


@pytest.mark.parametrize("text", ["down", "0,0,0", "1,2", "nan,0,1", "0,5 0,5 0"])
def test_or_is_refused(text):
    with pytest.raises(InputError, match="an axis such as -y"):
        parse_up(text)
