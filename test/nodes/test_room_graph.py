import subprocess
import sys
from pathlib import Path

import pytest

from headwise.errors import InputError
from headwise.nodes.room_graph import ROOM

CONFIG = Path(__file__).parents[2] / "config"


def configure(folder, text, **overrides):
    (folder / "rig.yaml").touch()
    (folder / "room.yaml").write_text(text)
    return ROOM.configure(folder / "room.yaml", overrides)[1]


def test_nodes_that_read_images_share_a_process():
    options, processes = ROOM.configure(CONFIG / "room.yaml", {})
    assert options.calibration == str(CONFIG / "rig.yaml")
    assert [process.nodes for process in processes] == [
        ("head_tracker", "head_features", "visualizer"),
        ("pan_classifier", "attention"),
    ]


def test_an_override_beats_the_file(tmp_path):
    processes = configure(tmp_path, "calibration: rig.yaml\nsplit: false", split="true")
    assert [len(process.nodes) for process in processes] == [1, 1, 1, 1, 1]


def test_an_overriding_path_is_relative_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(CONFIG)
    process, _ = configure(tmp_path, "calibration: rig.yaml", calibration="rig.yaml")
    assert Path(process.parameters["calibration"]).samefile(CONFIG / "rig.yaml")


def test_a_calibration_is_a_configuration():
    assert ROOM.configure(CONFIG / "rig.yaml", {})[0].calibration == str(CONFIG / "rig.yaml")


def test_options_left_out_do_not_mask_the_parameter_file(tmp_path):
    _, classifier = configure(tmp_path, "calibration: rig.yaml\nremap: {heads: /lab/heads}")
    rig = f'calibration:="{tmp_path / "rig.yaml"}"'
    assert classifier.ros_arguments() == ["-p", rig, "-r", "heads:=/lab/heads"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("split: true", "calibration is not set"),
        ("calibration: gone.yaml", "gone.yaml, which does not exist"),
        ("calibration: [a, b]", "give text"),
        ("calibration: rig.yaml\nspilt: true", "spilt is not an option"),
        ("calibration: rig.yaml\nsplit: maybe", "true or false"),
        ("calibration: rig.yaml\nlock_step: true", "no recording"),
        ("calibration: rig.yaml\nnamespace: 2nd floor", "not a ROS name"),
        ("calibration: rig.yaml\nremap: [a]", "must map topics"),
        ("calibration: rig.yaml\nremap: {a: b c}", "not a ROS name"),
    ],
)
def test_a_bad_configuration_is_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        configure(tmp_path, text)


def test_a_graph_can_be_read_without_our_dependencies():
    code = "import sys, headwise.nodes.room_graph; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "numba", "rosbags", "typer", "rclpy"} & set(loaded)
