import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

pytest.importorskip("rclpy")

from node_tools import PATIENCE_S, scene, wait_until

from headwise.messages.topics import camera_topic
from headwise.nodes.listener import listening
from headwise.nodes.middleware import private_domain
from headwise.room.tables import HEAD_STATE


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    path = tmp_path / "room.yaml"
    path.write_text(f"calibration: {scene().calibration}\nmodel: {scene().model}\nframes: false\n")
    with private_domain():
        yield path


@contextmanager
def up(config, *assignments):
    command = [sys.executable, "-m", "headwise.cli.main", "up", "room", str(config)]
    command += [f"--set={assignment}" for assignment in assignments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def errors_of(process):
    """The nodes inherit the pipe, so it closes only when they have all ended too."""
    return process.communicate(timeout=PATIENCE_S)[1]


def test_a_looping_recording_is_tracked_in_real_time_on_remapped_topics(config):
    camera = camera_topic(scene().open()[1].names[0])
    (config.parent / "loop.yaml").write_text("/**: {ros__parameters: {loop: true}}")
    extra = f"params_file: loop.yaml\nremap: {{head_states: /people, {camera}: /left}}"
    config.write_text(config.read_text() + extra)
    with listening() as listener, up(config, f"recording={scene().bag}"):
        states = listener.tables("/people", HEAD_STATE)
        wait_until(lambda: any(len(table.rows) for table in states))
        wait_until(lambda: listener.values(f"head_tracker: {camera}").get("topic") == "/left")
    assert {table.stamp_ns for table in states} <= {s.stamp_ns for s in scene().open()[0]}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_every_process(config, number):
    with listening() as listener, up(config) as process:
        wait_until(lambda: listener.values("pan_classifier: heads"))
        process.send_signal(number)
        assert "Traceback" not in errors_of(process)


def test_a_node_that_fails_ends_the_rest(config):
    with up(config, f"model={config}") as process:
        cause, *_, summary = errors_of(process).splitlines()
    assert process.returncode == 1
    assert re.match("(head_tracker|pan_classifier): error: .*room.yaml", cause)
    assert re.match("error: (head_tracker|pan_classifier) ended with status 1", summary)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("split", "NAME=VALUE"), ("spilt=true", "not an option"), ("calibration={}", "no camera")],
)
def test_a_bad_option_is_one_line(config, assignment, message):
    with up(config, assignment.format(config)) as process:
        (line,) = errors_of(process).splitlines()
    assert process.returncode == 1
    assert message in line
