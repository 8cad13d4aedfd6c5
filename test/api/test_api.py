import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from face_scenes import camera_before, picture, standing
from node_tools import scene

import headwise
from headwise.cli.main import main
from headwise.formats.calibration import read_rig, write_rig
from headwise.formats.face_footage import FaceFootage
from headwise.formats.video_writer import write_video
from headwise.geometry.level import Level
from headwise.room.pan_model import PanModel

pd = pytest.importorskip("pandas")
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def same_threads():
    threads = cv2.getNumThreads()
    yield
    cv2.setNumThreads(threads)


def command(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(list(map(str, arguments)))
    assert exit.value.code == 0


@cache
def moments():
    return [({f.camera: f.image for f in s.frames}, s.stamp_ns / 1e9) for s in scene().open()[0]]


@cache
def portrait():
    return picture(camera_before(1.0), standing(30))


def new_room(calibration=None, **options):
    return headwise.Room(calibration or scene().calibration, model=scene().model, **options)


def assert_as_in_file(tables, path):
    """Within the file's rounding."""
    ours, theirs = pd.DataFrame(np.concatenate(list(tables))), pd.read_csv(path, dtype=str)
    assert len(ours) == len(theirs) > 0
    assert list(ours)[: theirs.shape[1]] == list(theirs)
    for name, cells in theirs.items():
        if name == "source":
            assert list(ours[name]) == list(cells)
        else:
            step = 10.0 ** -len(cells[0].partition(".")[2])
            np.testing.assert_allclose(
                ours[name], cells.astype(float), 0, 0.51 * step + 1e-6, err_msg=name
            )


def test_a_room_gives_the_commands_numbers_and_bad_input_changes_none(tmp_path):
    made = scene()
    command(
        "room",
        made.bag,
        "--calibration",
        made.calibration,
        "--model",
        made.model,
        "--out",
        tmp_path,
    )
    assert_as_in_file(new_room().track(made.bag), tmp_path / "heads.csv")

    room, tables = new_room(rgb=True), []
    for images, time in moments():
        with pytest.raises(headwise.InputError):
            room.step({**images, "attic": images["cam1"]}, time)
        tables.append(room.step({n.upper(): i[..., ::-1] for n, i in images.items()}, time))
    assert_as_in_file(tables, tmp_path / "heads.csv")


def test_positions_stay_in_a_frame_that_is_not_z_up(tmp_path):
    """With y down and z along the old y, a point (x, y, z) becomes (x, −z, y)."""
    turn, rig = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]), read_rig(scene().calibration)
    cameras = tuple(replace(c, rotation=c.rotation @ turn.T) for c in rig.cameras)
    write_rig(tmp_path / "rig.yaml", replace(rig, cameras=cameras, targets={}, level=Level()))
    upright, turned = new_room(), new_room(tmp_path / "rig.yaml")
    for moment in moments()[:8]:
        expected, found = upright.step(*moment), turned.step(*moment)
    assert len(found) == len(expected) > 0
    np.testing.assert_allclose(found[["x", "z"]].tolist(), expected[["x", "y"]].tolist(), atol=0.03)
    np.testing.assert_allclose(found["y"], -expected["z"], atol=0.03)
    np.testing.assert_allclose(found["pan_deg"], expected["pan_deg"], atol=5)


def test_faces_give_the_commands_numbers(tmp_path):
    (stills := tmp_path / "stills").mkdir()
    cv2.imwrite(str(stills / "camera.png"), portrait())
    with write_video(tmp_path / "camera.mp4", 25) as film:
        for _ in range(8):
            film.write(portrait())
    for footage in (stills, tmp_path / "camera.mp4"):
        command("face", footage, "--out", tmp_path / "out", "--overwrite")
        assert_as_in_file(headwise.Faces().track(footage), tmp_path / "out" / "faces.csv")
        if footage == stills:
            still = headwise.Faces().step(portrait(), camera="camera.png")
            assert_as_in_file([still], tmp_path / "out" / "faces.csv")
    faces = headwise.Faces()
    frames = (frame.image for _, frame in FaceFootage(footage))
    tables = [faces.step(image, number / 25) for number, image in enumerate(frames)]
    assert_as_in_file(tables, tmp_path / "out" / "faces.csv")
    assert tables[-1]["yaw_deg"] == pytest.approx([30], abs=10)


def test_drawing_keeps_the_colour_order_and_the_callers_image():
    bgr, rgb, image = headwise.Faces(), headwise.Faces(rgb=True), portrait().copy()
    with pytest.raises(headwise.InputError, match="nothing to draw"):
        bgr.draw()
    bgr.step(image)
    rgb.step(image[..., ::-1])
    assert (bgr.draw() != image).any() and (image == portrait()).all()
    assert (rgb.draw()[..., ::-1] == bgr.draw()).all()


BLANK = np.zeros((720, 1280, 3), np.uint8)


@pytest.mark.parametrize(
    ("images", "time", "cause"),
    [
        ({"cam1": None}, 0, "cam1 is None"),
        ({"cam1": "a.jpg"}, 0, "is a str.*rgb=True"),
        ({"cam1": BLANK / 255}, 0, "holds float64"),
        ({"cam1": BLANK[..., 0]}, 0, "is grey"),
        ({"cam1": np.zeros((720, 1280, 4), np.uint8)}, 0, "alpha"),
        ({"cam1": BLANK.transpose(2, 0, 1)}, 0, r"shape \(3, 720, 1280\)"),
        ({"cam1": BLANK[:, :720]}, 0, "720 × 720"),
        ({"door": BLANK}, 0, "no camera 'door'.*cam1, cam2"),
        ({"cam1": BLANK, "CAM_1": BLANK}, 0, "two images"),
        ([BLANK], 0, "by their cameras' names"),
        ({"cam1": BLANK}, float("nan"), "time is nan"),
        ({"cam1": BLANK}, 1_700_000_000_000, "number of seconds"),
    ],
)
def test_bad_input_is_named(images, time, cause):
    with pytest.raises(headwise.InputError, match=cause):
        new_room().step(images, time)


def test_time_must_rise_for_each_camera():
    faces, image = headwise.Faces(), BLANK[:48, :64]
    assert faces.step(image, 1.0, "left").dtype.names[:2] == ("source", "time")
    faces.step(image, np.float32(1), "right")
    with pytest.raises(headwise.InputError, match="later time"):
        faces.step(image, 1.0, "left")
    faces.reset()
    faces.step(image, 0, "left")


def test_parameters_are_checked():
    with pytest.raises(headwise.InputError, match="max_rang is not a parameter"):
        headwise.Faces(max_rang=3)
    with pytest.raises(headwise.InputError, match="max_range is -1"):
        headwise.Faces(max_range=np.int64(-1))


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch):
    made = scene()
    shutil.copytree(made.bag, tmp_path / "party" / "bag")
    shutil.copy(made.calibration, tmp_path / "party" / "calibration.yaml")
    cv2.imwrite(str(tmp_path / "portrait.jpg"), portrait())
    for name in moments()[0][0]:
        with write_video(tmp_path / f"{name}.mp4", 30) as film:
            for images, _ in moments()[:10]:
                film.write(cv2.resize(images[name], (640, 360), interpolation=cv2.INTER_AREA))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("headwise.api.room.cached_model", lambda *_: PanModel.load(made.model))
    names = {}

    def run_examples(page):
        exec("".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.S)), names)

    run_examples("python.md")
    assert names["heads"]["id"].nunique() == 3 and names["face"]["yaw_deg"] > 15
    assert cv2.imread("room.png").any() and cv2.imread("faces.png").any()

    Path("result").mkdir()
    for path in ("result/heads.csv", "party/truth.csv"):
        names["heads"].to_csv(path)
    run_examples("evaluate.md")
    assert names["metrics"]["tracking"]["mota"] == 1


def test_the_package_and_its_help_import_nothing_heavy():
    script = "import sys, headwise.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"numpy", b"cv2", b"numba", b"scipy", b"av"}.intersection(loaded.split())
