import pytest
from report_tools import save, scored, ticks

from headwise.errors import InputError

FACES = ("source", "time", "id", "u", "v", "width", "yaw_deg", "distance_m", "yaw_spread_deg")
PLACES = ("time", "drone", "angle_deg", "range_m", "height_m")


@pytest.fixture
def stills(tmp_path):
    rows = [
        ("a.jpg", 0, 1, 100, 100, 50, 10, 2.2, 2),
        ("b.jpg", 0, 1, 400, 100, 20, 80, 5.0, 2),
        ("b.jpg", 0, 2, 100, 100, 50, -26, 0.9, 2),
        ("unlabelled.jpg", 0, 1, 100, 100, 50, 0, 1.0, 2),
    ]
    return save(tmp_path / "run" / "faces.csv", FACES, rows).parent


def test_stills_are_matched_by_source(stills, tmp_path):
    labels = [("photos\\A.JPG", 90, 95, 12, 2), ("b.jpg", 100, 100, -20, 1), ("c.jpg", 5, 5, 0, 1)]
    truth = save(tmp_path / "t.csv", ("source", "u", "v", "yaw_deg", "distance_m"), labels)
    face = scored(stills, truth)["face"]
    names = ("found", "yaw_error_deg", "distance_error", "yaw_coverage", "unmatched")
    assert [face[name] for name in names] == pytest.approx([2 / 3, 4, 0.1, 0.5, 1], abs=1e-5)


def test_a_still_with_no_face_does_not_borrow_a_like_name(stills, tmp_path):
    truth = save(tmp_path / "t.csv", ("source", "yaw_deg"), [("a.jpg", 10), ("a_.png", 50)])
    face = scored(stills, truth)["face"]
    assert (face["found"], face["yaw_error_deg"]) == (0.5, 0)


def test_a_label_with_no_box_means_the_largest_face(stills, tmp_path):
    truth = save(tmp_path / "t.csv", ("yaw_deg", "source"), [(-20, "b")], delimiter=";")
    assert scored(stills, truth)["face"]["yaw_error_deg"] == 6


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (("source", "yaw_deg"), ("z.jpg", 0), "names z.jpg where the result has a.jpg"),
        (("u", "yaw_deg"), (1, 0), "no source column"),
        (("name", "angle"), (1, 0), "no column source"),
    ],
)
def test_labels_that_match_no_picture_are_refused(stills, tmp_path, header, row, cause):
    with pytest.raises(InputError, match=cause):
        scored(stills, save(tmp_path / "t.csv", header, [row]))


@pytest.mark.parametrize("has_ids", [True, False])
def test_filmed_faces_meet_truth_at_another_rate(tmp_path, has_ids):
    def faces(times, error):
        return [
            ("cam1", t, id * has_ids, 200 * id + 10 * t, 100, 50, 20 * t + error, 2, 3)
            for t in times
            for id in (1, 2)
        ]

    save(tmp_path / "run" / "faces.csv", FACES, faces(ticks(10), 5)[:-2])
    metrics = scored(tmp_path / "run", save(tmp_path / "t.csv", FACES, faces(ticks(20), 0)))
    assert metrics["face"]["found"] == pytest.approx(20 / 21, abs=1e-5)
    assert metrics["face"]["yaw_error_deg"] == pytest.approx(5, abs=1e-3)
    assert metrics["timing"]["rate_hz"] == 10


def test_each_drone_meets_its_own_truth(tmp_path):
    def places(drone, times, angle, range_m):
        return [(t, drone, angle + 10 * t, range_m, 0.2) for t in times]

    found = places("d1", ticks(10), 174, 2.2) + places("d2", ticks(10, 1.9) + 0.05, -2, 3.3)
    true = [
        p
        for drone in (("D1", 170, 2), ("d2", 0, 3))
        for p in places(drone[0], ticks(40), *drone[1:])
    ]
    save(tmp_path / "run" / "swarm.csv", PLACES, found)
    swarm = scored(tmp_path / "run", save(tmp_path / "t.csv", PLACES, true))["swarm"]
    names = ("placed", "angle_error_deg", "range_error", "height_error_m", "nearest_m")
    expected = [1, (21 * 4 + 20 * 2) / 41, 0.1, 0, 2.2]
    assert [swarm[name] for name in names] == pytest.approx(expected, abs=1e-5)
    assert swarm["angle_coverage"] is None


def test_runs_of_different_commands_are_not_compared(stills, tmp_path):
    swarm = save(tmp_path / "swarm" / "swarm.csv", PLACES, []).parent
    assert scored(swarm)["swarm"]["drones"] == 0
    with pytest.raises(InputError, match="compare two runs of one command"):
        scored(stills, compare=swarm)
