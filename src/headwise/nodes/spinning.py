"""Running a process's nodes on one thread, with as few pauses as Python allows."""

import ctypes
import gc
import platform
from collections.abc import Callable, Sequence

from rclpy.executors import SingleThreadedExecutor

from headwise.nodes.base import HeadwiseNode

_STOP_CHECK_S = 0.2
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGEST_IMAGE_BYTES = 32 << 20


def spin(nodes: Sequence[HeadwiseNode], stop: Callable[[], bool]) -> None:
    """Until `stop` says so, or a node has its outcome."""
    executor = SingleThreadedExecutor()
    for node in nodes:
        executor.add_node(node)
    _reuse_image_memory()
    gc.collect()
    gc.freeze()  # a full collection would otherwise walk every imported module between two frames
    while not stop():
        executor.spin_once(timeout_sec=_STOP_CHECK_S)
        for node in nodes:
            if node.outcome.done():
                node.outcome.result()
                return


def _reuse_image_memory() -> None:
    """glibc gives each freed image back to the system; faulting it in again outweighs its copy."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.malloc_trim(0)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_IMAGE_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_IMAGE_BYTES)
