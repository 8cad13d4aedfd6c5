import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest

from headwise.cli.options import settings_from
from headwise.errors import InputError
from headwise.settings import Settings, parameter

PROGRAM = """
import logging, pathlib, time, warnings
from headwise.cli.main import app, main

@app.command()
def trial(out: pathlib.Path):
    from headwise.formats.results import result_folder
    with result_folder(out, ["a.csv"], False) as drafts:
        (drafts / "a.csv").write_text("half")
        {}

main()
"""


def start_command(folder, statement):
    """The real entry point, with one more command that runs `statement` amid writing a result."""
    command = [sys.executable, "-c", PROGRAM.format(statement), "trial", str(folder / "out")]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_help_imports_no_heavy_library():
    code = "import sys, headwise.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "numba", "scipy", "av", "rosbags", "rclpy"} & set(loaded)


def test_an_error_is_one_line_and_leaves_nothing(tmp_path):
    process = start_command(tmp_path, "open('/absent/file')")
    assert process.communicate() == ("", "error: /absent/file: No such file or directory\n")
    assert process.returncode == 1
    assert not list(tmp_path.iterdir())


def test_existing_results_are_refused_before_the_work(tmp_path):
    start_command(tmp_path, "pass").communicate()
    process = start_command(tmp_path, "print('working')")
    output, errors = process.communicate()
    assert (process.returncode, output, errors.count("\n")) == (1, "", 1)
    assert "--overwrite" in errors


def test_warnings_are_one_line_each(tmp_path):
    statement = r"warnings.warn('a\n b'); logging.getLogger('headwise.x').warning('c %d', 1)"
    assert start_command(tmp_path, statement).communicate()[1] == "warning: a b\nwarning: c 1\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_nothing(tmp_path, number):
    process = start_command(tmp_path, "print(flush=True); time.sleep(60)")
    process.stdout.readline()
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert not list(tmp_path.iterdir())


@dataclass(frozen=True)
class Example(Settings):
    particles: int = parameter(100, "", limits=(1, 1000))
    timeout: float = parameter(1.0, "")
    fit: bool = parameter(True, "")


def test_assignments_take_the_type_of_their_default():
    assert settings_from(Example, None) == Example()
    assert settings_from(Example, ["particles=5", "timeout = 2", "fit=False"]) == Example(
        5, 2, False
    )


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("particle=5", "one of particles, timeout, fit"),
        ("particles", "NAME=VALUE"),
        ("particles=1.5", "a whole number"),
        ("particles=0", "from 1 to 1000"),
        ("fit=maybe", "true or false"),
    ],
)
def test_bad_assignments_are_explained(assignment, message):
    with pytest.raises(InputError, match=message):
        settings_from(Example, [assignment])
