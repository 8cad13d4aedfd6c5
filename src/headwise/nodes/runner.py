"""Running a graph's processes without `ros2 launch`."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from headwise.errors import InputError
from headwise.nodes.graph import MODULE_COMMAND, Process

_POLL_S = 0.05
_GRACE_S = 10.0


class ProcessFailed(InputError):
    def __init__(self, process: Process, status: int) -> None:
        how = f"signal {-status}" if status < 0 else f"status {status}; see its error above"
        super().__init__(f"{process.label} ended with {how}")
        self.status = status


class RunningGraph:
    """The children that run a graph, in its order."""

    def __init__(self) -> None:
        self.children: list[tuple[Process, subprocess.Popen[bytes]]] = []

    def start(self, process: Process, log_level: str = "") -> None:
        command = [*MODULE_COMMAND, *process.nodes, f"--parent={os.getpid()}", "--ros-args"]
        if log_level:
            command += ["--log-level", log_level]
        if process.namespace:
            command += ["-r", f"__ns:=/{process.namespace.lstrip('/')}"]
        # In a session of its own, a child hears of Ctrl-C from us alone, and so only once.
        child = subprocess.Popen(
            command + process.ros_arguments(), stdin=subprocess.DEVNULL, start_new_session=True
        )
        self.children.append((process, child))

    def has_ended(self) -> bool:
        """Whether a process has ended. If it failed, this raises `ProcessFailed`."""
        statuses = [(process, child.poll()) for process, child in self.children]
        for process, status in statuses:
            if status:
                raise ProcessFailed(process, status)
        return any(status is not None for _, status in statuses)

    def wait(self, until: Callable[[], object] = lambda: False) -> None:
        """Block until a process ends, or `until` gives something true."""
        while not (self.has_ended() or until()):
            time.sleep(_POLL_S)

    def stop(self) -> None:
        """Ask every process to end, and kill those that do not."""
        try:
            for _, child in self.children:
                child.terminate()
            deadline = time.monotonic() + _GRACE_S
            for _, child in self.children:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(deadline - time.monotonic())
        finally:
            for _, child in self.children:
                child.kill()
                child.wait()


def require_ros() -> None:
    if find_spec("rclpy") is None:
        raise InputError(
            f"{MODULE_COMMAND[0]} has no rclpy; source a ROS 2 installation, or install headwise "
            "with its `ros` extra"
        )


@contextmanager
def running(processes: Sequence[Process], log_level: str = "") -> Iterator[RunningGraph]:
    """The processes run during the block, and never outlive this one."""
    graph = RunningGraph()
    try:
        for process in processes:
            graph.start(process, log_level)
        yield graph
    finally:
        graph.stop()
