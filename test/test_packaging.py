"""What a build of this folder installs."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from headwise.nodes.graph import GROUP_EXECUTABLE
from headwise.nodes.main import NODES

ROOT = Path(__file__).parents[1]
LITTER = ("__pycache__", "*.egg-info")


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


@pytest.mark.parametrize("options", [[], ["--symlink-install"]], ids=["plain", "symlink"])
def test_colcon_installs_every_node_launch_file_and_data_file(tmp_path, options):
    pytest.importorskip("colcon_ros")
    source, prefix = tmp_path / "src" / "headwise", tmp_path / "install" / "headwise"
    for folder in ("config", "launch", "resource", "src"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns(*LITTER))
    for name in ("package.xml", "setup.cfg", "setup.py"):
        shutil.copy(ROOT / name, source)
    # Compiling every module would take most of the time.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def run_sourced(*command):
        return run("bash", "-c", '. install/local_setup.bash && "$@"', "bash", *command)

    run(sys.executable, "-m", "colcon", "build", *options)

    executables, share = prefix / "lib" / "headwise", prefix / "share" / "headwise"
    assert {path.name for path in executables.iterdir()} == {*NODES, GROUP_EXECUTABLE, "headwise"}
    assert (prefix / "share/ament_index/resource_index/packages/headwise").exists()
    assert files_in(share / "launch") == files_in(source / "launch")
    assert files_in(share / "config") > files_in(source / "config")
    package = Path(run_sourced(sys.executable, "-c", "import headwise; print(*headwise.__path__)"))
    assert package.is_relative_to(tmp_path)
    assert files_in(package) == files_in(source / "src" / "headwise")
    assert "--ros-args" in run_sourced(executables / "head_tracker", "--help")


def test_the_manifest_lists_every_ros_package_that_is_imported():
    declared = {entry.text for entry in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    ros = r"\w+_(?:msgs|srvs|interfaces)|rclpy|launch\w*|tf2_\w+|ament_\w+"
    imported = {
        name
        for path in (*ROOT.glob("src/**/*.py"), *ROOT.glob("launch/*.py"))
        for name in re.findall(rf"^ *(?:from|import) ({ros})\b", path.read_text(), re.MULTILINE)
    }
    assert {"rclpy", "tf2_ros"} < imported
    assert {name.replace("tf2_ros", "tf2_ros_py") for name in imported} <= declared
