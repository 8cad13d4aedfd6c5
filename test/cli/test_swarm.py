import csv
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from shared_data import real_data
from swarm_tools import swarm, swarm_folder

from headwise.cli.main import main
from headwise.evaluation.swarm_scores import score_swarm
from headwise.formats.bag_writer import write_bag
from headwise.formats.calibration import read_cameras, read_fixed_cameras
from headwise.formats.faces import read_faces
from headwise.formats.fixes import read_fixes
from headwise.formats.recording import open_recording
from headwise.formats.swarm_table import read_swarm
from headwise.records import FrameSet
from headwise.simulation.swarm_truth import true_state


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return ending.value.code


def cells(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def truth():
    return np.concatenate([true_state(swarm(), shots).drones.rows for shots in swarm()])


def test_a_bag_alone_places_every_drone(tmp_path):
    assert run("swarm", swarm_folder() / "bag", "--out", tmp_path, "--video") == 0
    scores = score_swarm(read_swarm(tmp_path / "swarm.csv"), truth())
    assert scores.placed > 0.8
    assert (
        scores.angle_error_deg < 10 and scores.range_error < 0.04 and scores.height_error_m < 0.06
    )
    assert ",".join(cells(tmp_path / "swarm.csv")[0]).startswith(
        "time,drone,angle_deg,range_m,height_m,best"
    )
    assert len(read_faces(tmp_path / "faces.csv")) >= 2
    with av.open(str(tmp_path / "annotated.mp4")) as video:
        assert sum(1 for _ in video.decode(video=0)) == len(swarm())


def test_one_drone_with_no_pose_whose_video_changes_size(tmp_path):
    drone = swarm().drones[1]
    with write_bag(tmp_path / "bag", [drone.lens]) as bag:
        frames = open_recording(swarm_folder() / "bag", swarm().lenses).frames()
        for index, frame in enumerate(f for f in frames if f.camera == drone.name):
            image = cv2.resize(frame.image, (640, 360)) if index < 3 else frame.image
            bag.write_fix(swarm().attitude(drone, index / swarm().rate_hz))
            bag.write(FrameSet(frame.stamp_ns, (replace(frame, image=image),)))
        bag.write_fix(replace(swarm().pose(drone, 0), position=np.full(3, np.nan)))
    assert run("swarm", tmp_path / "bag", "--out", tmp_path / "out") == 0
    rows = read_swarm(tmp_path / "out" / "swarm.csv")
    scores = score_swarm(rows, truth())
    assert len(rows) >= 6 and rows["best"].all()
    assert (
        scores.angle_error_deg < 15 and scores.range_error < 0.15 and scores.height_error_m < 0.08
    )
    assert cells(tmp_path / "out" / "swarm.csv")[0]["head_x"] == ""


def test_four_real_cameras_agree_on_a_seated_man(tmp_path, capsys):
    folder = real_data("caliscope_4cam")
    assert (
        run("swarm", folder, "--calibration", folder / "camera_array.toml", "--out", tmp_path) == 0
    )
    assert "Up is (1.00" in capsys.readouterr().out
    rows = [row for row in cells(tmp_path / "swarm.csv") if round(float(row["time"]) * 6) == 20]
    assert [float(row["range_m"]) for row in rows] == pytest.approx(
        [0.78, 1.09, 1.10, 1.02], abs=0.1
    )
    head = [float(rows[0][f"head_{axis}"]) for axis in "xyz"]
    assert np.linalg.norm(np.subtract(head, (0.36, -0.16, 1.01))) < 0.1
    assert abs(float(rows[3]["angle_deg"])) < 30  # he faces camera 3


def test_simulated_bag_calibration_and_truth_belong_together(tmp_path):
    assert run("simulate", "swarm", "--hard", "--drones=2", "--seconds=0.2", "--out", tmp_path) == 0
    cameras, rows = read_cameras(tmp_path / "calibration.yaml"), read_swarm(tmp_path / "truth.csv")
    frames = open_recording(tmp_path / "bag", cameras).frames()
    assert [(f.camera, f.stamp_ns) for f in frames] == rows[["drone", "stamp_ns"]].tolist()
    assert not read_fixed_cameras(tmp_path / "calibration.yaml")

    told = cells(tmp_path / "truth.csv")[0]
    poses = [fix for fix in read_fixes(tmp_path / "bag", cameras) if fix.position is not None]
    position = next(fix.position for fix in poses if fix.drone == told["drone"])
    offset = position - [float(told[f"head_{axis}"]) for axis in "xyz"]
    assert (np.linalg.norm(offset), offset[2]) == pytest.approx(
        rows[["range", "height"]][0].tolist(), abs=0.05
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["swarm", "{bag}", "--set", "operator=nobody:1"], "choose from drone1, drone2, drone3"),
        (["swarm", "{bag}", "--set", "safe_distance=-1"], "safe_distance"),
        (["swarm", "{bag}/gone"], "does not exist"),
        (["simulate", "swarm", "--drones", "0"], "1 to 16 drones"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(tmp_path, capsys, arguments, message):
    arguments = [argument.format(bag=swarm_folder() / "bag") for argument in arguments]
    assert run(*arguments, "--out", tmp_path / "out") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()
