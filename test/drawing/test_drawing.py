import numpy as np
import pytest

from headwise.drawing.floor_plan import FloorPlan
from headwise.drawing.people import frustum_segments, person_colour
from headwise.drawing.room_picture import RoomPicture
from headwise.drawing.view import draw_view
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet, Table
from headwise.room.tables import HEAD_STATE

GREY = 90


def head(x=0.0, y=0.0, pan_deg=0.0, tilt_deg=0.0, stamp_ns=0):
    row = (1, x, y, 1.6, np.radians(pan_deg), np.radians(tilt_deg), 0, 1, 0.1, 2)
    return Table(stamp_ns, np.array([row], HEAD_STATE))


def ring(count, sizes=((640, 360),)):
    cameras = []
    for index, angle in enumerate(np.arange(count) * 2 * np.pi / count):
        lens = pinhole(f"cam{index}", *sizes[index % len(sizes)], 60)
        cameras.append(lens.aimed((3 * np.cos(angle), 3 * np.sin(angle), 1.6), (0, 0, 1.6)))
    return Rig(tuple(cameras), {"door": (0.0, 2.0, 1.0)})


def blank(camera):
    return np.full((camera.height, camera.width, 3), GREY, np.uint8)


def frames(cameras, stamp_ns=0):
    return FrameSet(stamp_ns, tuple(Frame(c.name, stamp_ns, blank(c)) for c in cameras))


def extent(changed):
    rows, columns = np.nonzero(changed.any(axis=2))
    return columns.min(), columns.max(), rows.min(), rows.max()


def test_neighbouring_ids_differ_in_colour():
    assert len({person_colour(np.uint32(person)) for person in range(7, 17)}) == 10


def test_the_frustum_follows_pan_and_tilt():
    segments = frustum_segments(head(1, 2, pan_deg=90, tilt_deg=30).rows[0])
    assert segments.shape == (8, 2, 3)
    axis = segments[4:].mean(axis=(0, 1)) - (1, 2, 1.6)
    np.testing.assert_allclose(axis / np.linalg.norm(axis), [0, 0.75**0.5, 0.5], atol=1e-6)
    assert np.isfinite(frustum_segments(head(tilt_deg=np.nan).rows[0])).all()


def test_a_view_boxes_the_head_and_points_the_way_it_faces():
    camera = ring(2)["cam0"]  # on +x, so that +y is the image's right
    image = blank(camera)
    left, right, _, bottom = extent(draw_view(image, camera, head(pan_deg=90)) != GREY)
    px_per_m = 320 / np.tan(np.radians(30)) / 3
    assert left == pytest.approx(320 - 0.15 * px_per_m, abs=4)
    assert bottom == pytest.approx(180 + 0.15 * px_per_m, abs=4)
    assert right == pytest.approx(320 + 0.5 * px_per_m, abs=8)
    assert (image == GREY).all()


def test_heads_behind_or_right_at_the_lens_do_no_harm():
    camera = ring(2)["cam0"]
    assert (draw_view(blank(camera), camera, head(x=4)) == GREY).all()
    for x in (2.97, 2.6, 2.47):
        assert draw_view(blank(camera), camera, head(x=x)).shape == (360, 640, 3)


def test_the_plan_has_x_right_and_y_up_and_widens():
    plan = FloorPlan(ring(4), 400, 400)

    def spot(states):
        rows, columns = np.nonzero((plan.draw(states) == person_colour(1)).all(axis=2))
        return np.median(columns), np.median(rows)

    px_per_m = 400 / 7.4
    np.testing.assert_allclose(spot(head(2, 1)), [200 + 2 * px_per_m, 200 - px_per_m], atol=4)
    assert 0 < spot(head(x=-12))[0] < 50


@pytest.mark.parametrize("count", [2, 3, 5, 8])
@pytest.mark.parametrize("sizes", [[(640, 360)], [(270, 480)], [(1920, 1080), (271, 481)]])
def test_any_rig_fits_a_picture_of_even_size(count, sizes):
    rig = ring(count, sizes)
    painter = RoomPicture(rig)
    picture = painter.draw(frames(rig.cameras), Table(0, np.zeros(0, HEAD_STATE)))
    assert picture.shape == (painter.height, painter.width, 3)
    assert painter.width <= 1940 and painter.height <= 1080
    assert painter.width % 2 == painter.height % 2 == 0
    assert (picture == GREY).all(axis=2).mean() > 0.25


def test_a_missing_camera_is_held_briefly_and_then_blanked():
    rig = ring(2)
    painter = RoomPicture(rig)
    pictures = [
        painter.draw(frames(cameras, stamp_ns), head(stamp_ns=stamp_ns))
        for cameras, stamp_ns in [
            (rig.cameras, 0),
            (rig.cameras[:1], 10**8),
            (rig.cameras[:1], 2 * 10**9),
        ]
    ]
    both, held, blanked = ((picture == GREY).all(axis=2).sum() for picture in pictures)
    assert held == pytest.approx(both, rel=0.01)
    assert blanked == pytest.approx(both / 2, rel=0.01)
