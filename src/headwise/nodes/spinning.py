"""Running a process's nodes on one thread."""

import ctypes
import platform
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from rclpy.executors import SingleThreadedExecutor

from headwise.nodes.base import HeadwiseNode

_STOP_CHECK_S = 0.2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_LARGEST_IMAGE_BYTES = 32 << 20


def spin(nodes: Sequence[HeadwiseNode], stop: Callable[[], bool]) -> None:
    """Until `stop` says so, or a node has its outcome."""
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    while not stop():
        executor.spin_once(timeout_sec=_STOP_CHECK_S)
        for node in nodes:
            if node.outcome.done():
                node.outcome.result()
                return


def tune_memory() -> None:
    """Call it before any thread starts.

    glibc gives each freed image back to the system, and faulting it in again costs more than its
    copy. It also keeps a heap for each thread, in which freed images would lie unused.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_IMAGE_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_IMAGE_BYTES)


def spare_scipy() -> None:
    """Call it before anything imports scipy.

    numba loads scipy's linear algebra, 20 MB, only to ask whether `np.convolve` may use it.
    """
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
    import_module("numba.np.arraymath")
    del sys.modules["scipy.linalg"]
