import subprocess
import sys
from pathlib import Path

import pytest

from headwise.errors import InputError
from headwise.nodes.swarm_graph import SWARM

SWARM_FILE = """\ufeffNamespace: lab\r
drones:
  alpha: {Address: 127.0.0.2, video_only: true, save_to: alpha.npz, pose_topic: /mocap/a}
  bravo: {address: 127.0.0.3}
  usb: {image_topic: /cam/image_color, imu_topic: data, camera_roll: 90}
"""


def processes(tmp_path, text=SWARM_FILE, **overrides):
    (tmp_path / "swarm.yaml").write_text(text, encoding="utf-8")
    return SWARM.configure(tmp_path / "swarm.yaml", {"frames": False, **overrides})[1]


def test_each_drone_has_a_namespace_and_a_process(tmp_path):
    alpha, _, usb, fusion = graph = processes(tmp_path)
    assert [p.namespace for p in graph] == ["lab/alpha", "lab/bravo", "lab/usb", "lab"]
    assert alpha.nodes == ("ardrone_camera", "face_tracker", "face_pose", "face_visualizer")
    given = {"address": "127.0.0.2", "video_only": True, "save_to": str(tmp_path / "alpha.npz")}
    assert {name: value for name, value in alpha.parameters.items() if value} == given
    assert (usb.nodes[0], usb.parameters["camera_roll"]) == ("face_tracker", 90.0)
    assert usb.remappings == {"image_raw": "/cam/image_color", "camera_info": "/cam/camera_info"}
    assert fusion.remappings == {"alpha/pose": "/mocap/a", "usb/imu": "usb/data"}
    assert len(processes(tmp_path, split=True, visualize=False)) == 3 + 3 + 2 + 1


def test_a_host_runs_only_its_share(tmp_path):
    assert [p.namespace for p in processes(tmp_path, only="bravo")] == ["lab/bravo"]
    _, fusion = processes(tmp_path, only="usb, fusion")
    assert fusion.parameters["drones"] == ["alpha", "bravo", "usb"]
    with pytest.raises(InputError, match="choose from alpha, bravo, usb, fusion"):
        processes(tmp_path, only="charlie")


@pytest.mark.parametrize(
    ("drones", "message"),
    [
        ("[]", "lists no drones"),
        ("{a: {}}", "drone a: give an AR.Drone's address"),
        ("{a: 127.0.0.2}", "must be a mapping"),
        ("{a: {video_only: true}}", "address is not set"),
        ("{a: {adress: 127.0.0.2}}", "adress is not a key"),
        ("{a: {address: 127.0.0.2, image_topic: x}}", "not both"),
        ("{a: {address: 127.0.0.2, video_port: many}}", "whole number"),
        ("{a: {address: 127.0.0.2, model: gone.npz}}", "does not exist"),
        ("{a: {address: 127.0.0.2}, b: {address: 127.0.0.2}}", "a and b are both at"),
        ("{1st: {address: 127.0.0.2}}", "use a letter"),
        ("{fusion: {address: 127.0.0.2}}", "rename it"),
        ("{a: {image_topic: x, pose_frame: a}}", "pose_frame needs the frames node"),
        ("{a: {image_topic: my camera}}", "not a ROS name"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, drones, message):
    with pytest.raises(InputError, match=message):
        processes(tmp_path, f"drones: {drones}")


def test_the_example_dials_nobody_until_it_is_edited():
    with pytest.raises(InputError, match="address is 'EDIT_ME'"):
        SWARM.configure(Path(__file__).parents[2] / "config" / "swarm.yaml", {})


def test_a_launch_file_can_read_the_graph_without_our_dependencies():
    code = "import sys, headwise.nodes.swarm_graph; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
