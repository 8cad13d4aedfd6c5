import av
import pytest

pytest.importorskip("rclpy")

from headwise.cli.main import main
from headwise.formats.swarm_table import read_swarm


def test_the_demo_leaves_a_video_and_a_table(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    out = tmp_path / "out"
    with pytest.raises(SystemExit) as ending:
        main(["demo", "swarm", "--out", str(out), "--seconds", "0.6"])
    printed = capsys.readouterr().out
    assert ending.value.code == 0
    assert (
        printed.startswith("Simulated") and "ms after capture" in printed and "nan" not in printed
    )
    assert sorted(path.name for path in out.iterdir()) == ["swarm.csv", "swarm.mp4"]
    assert len(read_swarm(out / "swarm.csv"))
    with av.open(str(out / "swarm.mp4")) as video:
        assert sum(1 for _ in video.decode(video=0)) == 18
