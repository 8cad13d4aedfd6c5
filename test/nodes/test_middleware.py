import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from headwise.nodes.middleware import private_domain, profile_variables


@pytest.fixture
def shared_memory(monkeypatch):
    usage = SimpleNamespace(free=1 << 32)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage)
    return usage


@pytest.mark.parametrize(
    ("rclpy", "environment", "prefix", "has_network"),
    [
        ("9.1.2", {}, "FASTDDS", True),
        ("7.1.5", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, "FASTRTPS", False),
        ("3.3.7", {"ROS_LOCALHOST_ONLY": "1"}, "FASTRTPS", False),
        ("3.3.7", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, "FASTRTPS", True),
    ],
)
def test_the_profile_suits_the_distribution_and_its_confinement(
    shared_memory, monkeypatch, rclpy, environment, prefix, has_network
):
    monkeypatch.setattr("importlib.metadata.version", lambda _: rclpy)
    ((variable, profile),) = profile_variables(environment).items()
    assert variable == f"{prefix}_DEFAULT_PROFILES_FILE"
    assert ("UDPv4" in Path(profile).read_text()) == has_network


@pytest.mark.parametrize("prefix", ["FASTRTPS", "FASTDDS"])
def test_a_users_profile_is_left_alone(shared_memory, prefix):
    assert profile_variables({f"{prefix}_DEFAULT_PROFILES_FILE": "mine.xml"}) == {}


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="no /dev/shm")
def test_a_small_shared_memory_is_not_filled(shared_memory, caplog):
    shared_memory.free = 64 << 20
    assert profile_variables({}) == {}
    assert "--shm-size" in caplog.text


def test_private_domains_differ_and_leave_no_trace(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.1")
    before = dict(os.environ)
    with private_domain():
        assert os.environ["ROS_DOMAIN_ID"] != before["ROS_DOMAIN_ID"]
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        assert "ROS_STATIC_PEERS" not in os.environ
    assert dict(os.environ) == before
