import av
import pytest

pytest.importorskip("rclpy")

from headwise.cli.main import main
from headwise.formats.tables import read_heads


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(["demo", *map(str, arguments)])
    return ending.value.code


def test_the_demo_leaves_a_video_and_a_table(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    out = tmp_path / "out"
    assert run("--out", out, "--seconds", 0.6) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Simulated")
    assert "MOTA" in printed and "ms a frame set" in printed and "nan" not in printed
    assert sorted(path.name for path in out.iterdir()) == ["heads.csv", "room.mp4"]
    assert len(read_heads(out / "heads.csv")[-1].rows) >= 3
    with av.open(str(out / "room.mp4")) as video:
        assert sum(1 for _ in video.decode(video=0)) == 18


def test_earlier_results_are_kept(tmp_path, capsys):
    (tmp_path / "heads.csv").write_text("mine")
    assert run("room", "--out", tmp_path) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "heads.csv").read_text() == "mine"
