"""Every test here keeps DDS on the local host, in a domain of its own."""

from contextlib import ExitStack

import pytest

from headwise.nodes.middleware import private_domain


@pytest.fixture(autouse=True)
def domain(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path / "log"))
    with private_domain():
        yield


@pytest.fixture
def listener():
    from headwise.nodes.listener import listening

    with listening() as node:
        yield node


@pytest.fixture
def lab():
    from live_tools import Lab

    with ExitStack() as stack:
        yield Lab(stack)
