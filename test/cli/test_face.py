import csv

import av
import cv2
import numpy as np
import pytest
from face_scenes import camera_before, picture, standing
from footage import make_video
from shared_data import real_data

from headwise.cli.main import main
from headwise.formats.bag_writer import write_bag
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, read_pointing04
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import Rig
from headwise.records import Frame, FrameSet


def run(*arguments):
    with pytest.raises(SystemExit) as leaving:
        main([str(argument) for argument in arguments])
    return leaving.value.code


def faces(footage, out, *options):
    assert run("face", footage, "--out", out, *options) == 0
    with (out / "faces.csv").open() as stream:
        return list(csv.DictReader(stream))


def save_stills(folder, images):
    folder.mkdir()
    for name, image in images.items():
        cv2.imwrite(str(folder / name), image)
    return folder


def test_stills_of_any_size_are_searched_alone(tmp_path, capsys):
    def portrait(width, height, head_px, pan_deg):
        view_deg = 2 * np.degrees(np.arctan(width / head_px * 0.155 / 2 / 1.5))
        camera = camera_before(lens=pinhole("still", width, height, view_deg))
        return picture(camera, standing(pan_deg))

    images = {
        "close.png": portrait(200, 240, 160, 0),
        "empty.png": picture(camera_before()),
        "tiny.png": portrait(74, 55, 23, 40),
        "wide.jpg": portrait(900, 300, 40, -40),
    }
    rows = faces(save_stills(tmp_path / "in", images), tmp_path / "out", "--video")
    assert [row["source"] for row in rows] == ["close.png", "tiny.png", "wide.jpg"]
    assert [float(row["yaw_deg"]) for row in rows] == pytest.approx([0, 40, -40], abs=15)
    assert "assuming a 60° view" in capsys.readouterr().err
    with av.open(str(tmp_path / "out" / "annotated.mp4")) as video:
        assert len(list(video.decode())) == 4


def test_a_bag_gives_its_own_lenses_and_stamps(tmp_path, capsys):
    cameras = [
        camera_before(d, lens=pinhole(name, 320, 240, 25)) for name, d in (("a", 2), ("b", 3))
    ]
    with write_bag(tmp_path / "bag", Rig(tuple(cameras))) as bag:
        frames = (Frame(c.name, 7 * 10**9, picture(c, standing())) for c in cameras)
        bag.write(FrameSet(7 * 10**9, tuple(frames)))
    rows = faces(tmp_path / "bag", tmp_path / "out")
    assert [(row["source"], float(row["time"])) for row in rows] == [("a", 7), ("b", 7)]
    assert [float(row["distance_m"]) for row in rows] == pytest.approx([2, 3], rel=0.12)
    assert "assuming" not in capsys.readouterr().err


def test_a_video_of_nobody_gives_no_rows_and_is_not_overwritten(tmp_path, capsys):
    video = make_video(tmp_path / "clip.mp4", count=3)
    assert faces(video, tmp_path / "out") == []
    assert "found no face" in capsys.readouterr().err
    assert run("face", video, "--out", tmp_path / "out") == 1


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_a_broken_still_is_named_and_leaves_nothing(tmp_path, capsys, content):
    folder = save_stills(tmp_path / "in", {"a.png": picture(camera_before())})
    (folder / "b.png").write_bytes(content)
    assert run("face", folder, "--out", tmp_path / "out") == 1
    assert "b.png is not a readable picture" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_model_learns_from_an_edited_result(tmp_path, capsys):
    lens = pinhole("still", 96, 96, 20)
    images = {
        f"{pan}.png": picture(camera_before(lens=lens), standing(pan)) for pan in range(-48, 48, 3)
    }
    folder, labels, model = (
        save_stills(tmp_path / "in", images),
        tmp_path / "l.csv",
        tmp_path / "m.npz",
    )
    rows = faces(folder, tmp_path / "before")

    def train(rows):
        with labels.open("w") as stream:
            writer = csv.DictWriter(stream, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return run("train", "face", folder, "--labels", labels, "--out", model)

    assert train(rows[:5]) == 1
    assert "only 5 label(s) match" in capsys.readouterr().err
    assert train([{**rows[0], "yaw_deg": 170}, *rows]) == 1
    assert "170°" in capsys.readouterr().err
    assert not model.exists()
    assert train([{**row, "distance_m": 1.5, "tilt_deg": ""} for row in rows]) == 0
    after = faces(folder, tmp_path / "after", "--model", model)
    assert np.median([float(row["distance_m"]) for row in after]) == pytest.approx(1.5, rel=0.1)


@pytest.mark.parametrize(("features", "within_deg"), [("descriptor", 11), ("haar", 13)])
def test_real_faces_of_held_out_people(tmp_path, features, within_deg):
    folder = tmp_path / "in"
    folder.mkdir()
    labels = {}
    for shot in read_pointing04(real_data("pointing04")):
        if shot.person in HELD_OUT_PEOPLE and shot.tilt_deg == 0:
            (folder / shot.path.name).symlink_to(shot.path)
            labels[shot.path.name] = shot.yaw_deg
    rows = faces(folder, tmp_path / "out", "--set", f"features={features}")
    assert len({row["source"] for row in rows}) >= 0.9 * len(labels)
    read, given = np.transpose([(float(row["yaw_deg"]), labels[row["source"]]) for row in rows])
    line = np.polyfit(read, given, 1)
    assert line[0] > 0.9
    assert np.abs(np.polyval(line, read) - given).mean() < within_deg


def test_the_real_man_is_followed_by_upright_and_sideways_cameras(tmp_path):
    clip = real_data("caliscope_4cam")
    rows = faces(clip, tmp_path, "--calibration", clip / "camera_array.toml")
    for name, distance in {"cam_0": 0.78, "cam_1": 1.09, "cam_2": 1.10, "cam_3": 1.02}.items():
        own = [row for row in rows if row["source"] == name]
        near = [row for row in own if abs(float(row["time"]) - 20 / 6) < 0.01]
        (man,) = (row for row in near if abs(float(row["distance_m"]) / distance - 1) < 0.2)
        assert sum(row["id"] == man["id"] for row in own) >= 24
