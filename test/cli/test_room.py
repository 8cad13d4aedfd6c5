"""`headwise room` and `headwise train room`, as a user runs them."""

import shutil
import subprocess
import sys

import av
import pytest
from node_tools import assert_same_states, scene
from room_tools import party_model
from shared_data import real_data

from headwise.formats.tables import read_heads


def headwise(*arguments):
    command = [sys.executable, "-c", "from headwise.cli.main import main; main()"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def test_a_bag_gives_the_direct_calls_table_and_a_video(tmp_path):
    made = scene()
    options = ("--calibration", made.calibration, "--model", made.model, "--out", tmp_path)
    assert headwise("room", made.bag, *options, "--video").returncode == 0
    expected = made.direct()
    found = read_heads(tmp_path / "heads.csv")
    for table in (*found, *expected):
        table.rows["confidence"] = 0  # the file rounds it
    assert_same_states(found, [table for table in expected if len(table.rows)])
    assert (tmp_path / "attention.csv").read_text().startswith("start,end,id,target,mutual\n")
    with av.open(tmp_path / "annotated.mp4") as video:
        assert sum(1 for _ in video.decode(video=0)) == len(expected)
    assert "add --overwrite" in headwise("room", made.bag, *options).stderr


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("stranger", "cam09"), ("garbage", "cam02.mp4"), ("rig", "model")],
)
def test_bad_input_gives_one_line_and_no_result(tmp_path, fault, cause):
    source, videos = real_data("pose2sim"), tmp_path / "videos"
    videos.mkdir()
    for path in (source / "videos").iterdir():
        shutil.copyfile(path, videos / path.name)
    if fault == "stranger":
        (videos / "cam04.mp4").rename(videos / "cam09.mp4")
    elif fault == "garbage":
        (videos / cause).write_bytes(b"no video")
    party_model().save(tmp_path / "model.npz")
    options = ("--calibration", source / "Calib_qualisys.toml", "--model", tmp_path / "model.npz")
    run = headwise("room", videos, *options, "--out", tmp_path / "out")
    errors = [line for line in run.stderr.splitlines() if not line.startswith("warning")]
    assert run.returncode == 1
    assert len(errors) == 1
    assert cause in errors[0]
    assert not (tmp_path / "out").exists()
