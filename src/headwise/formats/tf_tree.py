"""Poses from `TFMessage`s, of rclpy or rosbags alike: only their fields are used."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.geometry.quaternions import axes_of

MAX_FRAMES = 10_000
_UNIT_TOLERANCE = 0.05  # quaternions typed to two decimals pass


class TfTree:
    """Each frame's latest pose in its parent. Cameras are fixed, so time plays no part."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Floats]] = {}  # parent, then x y z and x y z w

    def add(self, message: Any) -> None:
        """Keep every sound transform, and then raise the fault of an unsound one."""
        fault = ""
        for stamped in message.transforms:
            child, parent = _bare(stamped.child_frame_id), _bare(stamped.header.frame_id)
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            pose = np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w])
            link = f"the transform from {parent!r} to {child!r}"
            if not child or not parent or child == parent:
                fault = f"{link} does not name two frames"
            elif not np.all(np.abs(pose) < 1e12):
                fault = f"{link} holds a value that is not finite"
            elif abs(np.linalg.norm(pose[3:]) - 1) > _UNIT_TOLERANCE:
                fault = f"{link} has a quaternion that is not of length 1"
            elif child not in self._links and len(self._links) >= MAX_FRAMES:
                fault = f"tf holds over {MAX_FRAMES} frames"
            else:
                self._links[child] = parent, pose
        if fault:
            raise InputError(f"{fault}; correct its publisher")

    def world_frame(self, frames: Iterable[str], given: str = "") -> str:
        """The given frame, or else the root that all of `frames` share."""
        if given:
            return _bare(given)
        roots = {self._ancestry(frame)[-1]: frame for frame in frames}
        if len(roots) > 1:
            raise self._unlinked(*list(roots.values())[:2])
        return next(iter(roots), "")

    def pose(self, frame: str, world: str) -> tuple[Floats, Floats]:
        """A frame's axes, as columns, and its origin, in `world`."""
        own, other = self._ancestry(frame), self._ancestry(world)
        if own[-1] != other[-1]:
            raise self._unlinked(world, frame)
        pose = np.linalg.solve(self._in_root(other), self._in_root(own))
        return pose[:3, :3], pose[:3, 3]

    def posed(self, lens: Camera, frame: str, world: str) -> Camera:
        """A lens at its optical frame. A rectified lens keeps its own turn within that frame."""
        axes, origin = self.pose(frame, world)
        return lens.at(axes @ lens.rotation.T, origin + axes @ lens.position)

    def _ancestry(self, frame: str) -> list[str]:
        """From the frame itself to its root."""
        line = {(frame := _bare(frame)): None}
        while frame in self._links:
            frame = self._links[frame][0]
            if frame in line:
                raise InputError(f"tf has a loop through {frame}; give each frame one parent")
            line[frame] = None
        return list(line)

    def _in_root(self, ancestry: list[str]) -> Floats:
        pose = np.eye(4)
        for frame in ancestry[:-1]:
            link, step = self._links[frame][1], np.eye(4)
            step[:3, :3], step[:3, 3] = axes_of(link[3:].tolist()), link[:3]
            pose = step @ pose
        return pose

    def _unlinked(self, first: str, second: str) -> InputError:
        first, second = _bare(first), _bare(second)
        parents = {parent for parent, _ in self._links.values()}
        causes = [
            f"{frame} hangs from {self._ancestry(frame)[-1]}"
            if frame in self._links
            else f"{frame} has no parent"
            if frame in parents
            else f"no transform names {frame}"
            for frame in (first, second)
        ]
        return InputError(
            f"tf does not link {first} to {second}: {', and '.join(causes)}; publish the missing "
            "transform on /tf_static, or give a calibration file with poses"
        )


def _bare(frame: str) -> str:
    """tf2 ignores the leading slash of ROS 1."""
    return frame.removeprefix("/")
