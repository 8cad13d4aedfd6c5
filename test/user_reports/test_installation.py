"""Installing beside a ROS distribution."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FROM_THE_DISTRIBUTION = {"numpy", "opencv-python-headless", "pyyaml", "scipy"}
WITH_ROSBAGS = {"backports.zstd", "lz4"}


def requirements():
    tree = ast.parse((ROOT / "setup.py").read_text())
    (listed,) = [n.value for n in ast.walk(tree) if getattr(n, "arg", "") == "install_requires"]
    return {re.match(r"[\w.-]+", line)[0]: line for line in ast.literal_eval(listed)}


@pytest.mark.parametrize("program", [["headwise"], ["headwise.nodes.main", "head_tracker"]])
def test_a_missing_library_is_one_line_with_the_interpreter_and_the_remedy(program):
    """yolo_ros 112: nodes ran under a Python that lacked the virtual environment's packages."""
    without_packages = [sys.executable, "-S", "-m", *program]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    run = subprocess.run(without_packages, env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert "Traceback" not in run.stderr
    last = run.stderr.splitlines()[-1]
    assert f"error: {sys.executable} cannot import " in last
    assert "python -m colcon build" in last


def test_the_workspace_steps_keep_the_numpy_and_opencv_that_ros_supplied():
    """vision_opencv 535: pip brought numpy 2, under which the distribution's modules broke."""
    guide = (ROOT / "docs" / "ros.md").read_text()
    (packages,) = re.findall(r'^pip install "numpy==\$\(.*\)" (.+)$', guide, re.MULTILINE)
    assert set(packages.split()) == requirements().keys() - FROM_THE_DISTRIBUTION - WITH_ROSBAGS
    assert requirements()["numpy"] == "numpy"
