"""The entry point of every node's executable, and of `node_group NODE...`, which runs several."""

import argparse
import gc
import json
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from headwise.dependencies import explaining_imports
from headwise.errors import InputError
from headwise.nodes.middleware import profile_variables

NODES = {
    "head_tracker": "headwise.nodes.head_tracker:HeadTrackerNode",
    "head_features": "headwise.nodes.head_features:HeadFeaturesNode",
    "pan_classifier": "headwise.nodes.pan_classifier:PanClassifierNode",
    "attention": "headwise.nodes.attention:AttentionNode",
    "visualizer": "headwise.nodes.visualizer:VisualizerNode",
    "player": "headwise.nodes.player:PlayerNode",
    "recorder": "headwise.nodes.recorder:RecorderNode",
    "frames": "headwise.nodes.frames:FramesNode",
    "camera_streams": "headwise.nodes.camera_streams:CameraStreamsNode",
    "ardrone_camera": "headwise.nodes.ardrone_camera:ArdroneCameraNode",
    "face_tracker": "headwise.nodes.face_tracker:FaceTrackerNode",
    "face_pose": "headwise.nodes.face_pose:FacePoseNode",
    "face_visualizer": "headwise.nodes.face_visualizer:FaceVisualizerNode",
    "swarm_fusion": "headwise.nodes.swarm_fusion:SwarmFusionNode",
    "swarm_player": "headwise.nodes.swarm_player:SwarmPlayerNode",
    "swarm_recorder": "headwise.nodes.swarm_recorder:SwarmRecorderNode",
}

_RIG_SENDERS = {"player", "camera_streams"}  # of several cameras' raw images
_COMPILING = {"head_tracker", "head_features", "face_tracker", "face_pose", "swarm_fusion"}
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class _Stop:
    """Whether to stop. A signal interrupts start-up, but lets a running callback finish."""

    def __init__(self, parent_pid: int | None) -> None:
        self._parent_pid = parent_pid
        self._signalled, self._starting = False, True
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._on_signal)

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Around a start-up, which may come late and compile for a long time."""
        self._starting = True
        try:
            yield
            gc.collect()
            gc.freeze()  # or a full collection would walk all that is loaded, between two frames
        finally:
            self._starting = False

    def __call__(self) -> bool:
        return self._signalled or self._parent_pid not in (None, os.getppid())

    def _on_signal(self, *_: object) -> None:
        is_first, self._signalled = not self._signalled, True
        if self._starting and is_first:
            sys.exit(0)


def main() -> None:
    """Run the node that the executable is named after, or those in the arguments."""
    arguments = _parse_arguments()
    stop = _Stop(arguments.parent)
    label = arguments.nodes[0]
    logging.basicConfig(format=f"{label}: warning: %(message)s")
    # Before numpy and DDS load. Pools of threads in several processes only fight for the cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    os.environ.update(profile_variables(os.environ, _RIG_SENDERS.isdisjoint(arguments.nodes)))
    try:
        with explaining_imports(label):
            if arguments.drones_in:
                _print_drones(arguments.drones_in)
            else:
                _run(arguments.nodes, stop)
    except InputError as error:
        sys.exit(f"{label}: error: {error}")
    finally:  # Python restores the default handlers as it exits, when a second signal would kill
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)


def _parse_arguments() -> argparse.Namespace:
    executable = Path(sys.argv[0]).name
    parser = argparse.ArgumentParser(epilog="ROS's own arguments follow --ros-args.")
    if executable in NODES:
        parser.set_defaults(nodes=[executable])
    else:
        parser.add_argument("nodes", nargs="+", choices=NODES, help="the nodes to run together")
    parser.add_argument("--parent", type=int, metavar="PID", help="stop when this parent is gone")
    parser.add_argument("--drones-in", type=json.loads, help=argparse.SUPPRESS)
    end = sys.argv.index("--ros-args") if "--ros-args" in sys.argv else None
    return parser.parse_args(sys.argv[1:end])


def _print_drones(parameters: dict[str, Any]) -> None:
    """For a launch file, whose own interpreter may be unable to open the recording."""
    from headwise.nodes.playing import PlayingSettings
    from headwise.nodes.swarm_player import drones_in
    from headwise.values import typed_settings

    print(json.dumps(drones_in(typed_settings(PlayingSettings, parameters))))


def _run(names: Sequence[str], stop: _Stop) -> None:
    import cv2
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    from headwise.nodes.base import STARTING
    from headwise.nodes.spinning import spare_scipy, spin, tune_memory

    tune_memory()
    if _COMPILING.intersection(names):
        spare_scipy()
    cv2.setNumThreads(1)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        cause = " ".join(str(error).partition(", at ")[0].split())
        raise InputError(f"ROS refused its arguments ({cause}); correct them") from error
    with ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        shared: dict[Any, Any] = {STARTING: stop.starting}
        nodes = []
        with stop.starting():
            for name in names:
                nodes.append(pkgutil.resolve_name(NODES[name])(name, shared))
                stack.callback(nodes[-1].destroy_node)
        spin(nodes, stop)


if __name__ == "__main__":
    main()
