"""Truth from a bag's pose topics, such as those of motion capture."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.evaluation.alignment import Frames, Truth, align
from headwise.evaluation.rows import as_rows, groups, natural_order
from headwise.formats.bag import Bag
from headwise.formats.images import header_stamp_ns
from headwise.formats.tf_tree import TfTree
from headwise.geometry.angles import pan_and_tilt, pan_class, wrap
from headwise.geometry.camera_names import name_key
from headwise.geometry.level import Level, parse_up
from headwise.records import positions

_TF_KINDS = ("TFMessage", "tfMessage")
_POSE_KINDS = ("PoseStamped", "PoseWithCovarianceStamped", "PoseArray", "TransformStamped")
_KINDS = (*_POSE_KINDS, "Odometry", *_TF_KINDS)
_SURVEYED_MESSAGES, _MOST_LISTED = 2000, 30


@dataclass(frozen=True)
class PoseChoice:
    """Which poses of a bag are heads, and how a head sits on its rigid body.

    A topic may hold wildcards. `/tf:NAME` is one frame of tf, and `/poses:0` one pose of an array.
    `frame` is the result's frame in tf, if the poses are in another. `forward` is the body's axis
    that the face looks along, and `head_offset` the head's centre in the body's frame.
    """

    topics: Sequence[str] = ()
    frame: str = ""
    forward: str = "x"
    head_offset: tuple[float, float, float] = (0.0, 0.0, 0.0)


class PoseTruth:
    """The chosen poses of a bag, read once."""

    def __init__(self, path: Path, choice: PoseChoice, offset_ns: int = 0) -> None:
        self._path, self._choice, self._bag = path, choice, Bag(path)
        try:
            self._forward = parse_up(choice.forward)
        except InputError as error:
            raise InputError(f"--forward is {choice.forward!r}; give an axis such as -y") from error
        kinds = {topic: about.kind.rpartition("/")[2] for topic, about in self._bag.topics.items()}
        self._tf_topics = [topic for topic, kind in kinds.items() if kind in _TF_KINDS]
        self._topics = [t for t in kinds if kinds[t] in _KINDS and not t.endswith("tf_static")]
        self._bodies: dict[tuple[str, str], tuple[array, array]] = defaultdict(
            lambda: (array("q"), array("d"))
        )
        self._tree, self._moving = TfTree(), set[str]()
        self._offset_ns = offset_ns
        self._heard_ns = np.unique(self._read(choice.topics or self._only_candidate())) + offset_ns
        self.names = natural_order({name for name, _ in self._bodies})
        self._check_frames()

    def heads(self, level: Level) -> Truth:
        """Every body as a head, in the level frame."""
        return Truth(self._rows(self.names, level), self._heard_ns)

    def places(self, drones: Sequence[str], level: Level) -> np.ndarray:
        """Each drone's place around the one body that is named after no drone."""
        keys = {name_key(drone): drone for drone in drones}
        parts = {n: map(name_key, n.replace(":", "/").strip("/").split("/")) for n in self.names}
        drone_of = {name: keys[key] for name in parts for key in parts[name] if key in keys}
        others = [name for name in self.names if name not in drone_of]
        if len(others) != 1 or not drone_of or len(set(drone_of.values())) < len(drone_of):
            raise InputError(
                f"the poses {_listed(self.names)} are not one head and some of the drones "
                f"{_listed(drones)}; give --topic for the operator's head, and once for each drone"
            )
        operator, places = Truth(self._rows(others, level)), []
        bodies = self._rows(list(drone_of), level, is_head=False)
        for name, members in groups(bodies["id"]):
            stamps_ns, first = np.unique(bodies["stamp_ns"][members], return_index=True)
            head = align(Frames(stamps_ns, is_complete=True), operator)[1]
            drone = bodies[members[first[np.searchsorted(stamps_ns, head["stamp_ns"])]]]
            offsets = positions(drone) - positions(head)
            place = {
                "stamp_ns": head["stamp_ns"],
                "id": np.full(len(head), drone_of[name]).astype(np.array(drones).dtype),
                "angle": wrap(pan_and_tilt(offsets)[0] - head["pan"]),
                "range": np.linalg.norm(offsets, axis=1),
                "height": offsets[:, 2],
            }
            places.append(as_rows(place))
        return np.concatenate(places)

    def _rows(self, names: Sequence[str], level: Level, is_head: bool = True) -> np.ndarray:
        parts = []
        for (name, frame), (stamps_ns, values) in self._bodies.items():
            if name not in names:
                continue
            points, facings = self._points_and_facings(np.reshape(values, (-1, 7)), is_head)
            if self._choice.frame:
                axes, origin = self._tree.pose(frame or self._choice.frame, self._choice.frame)
                points, facings = points @ axes.T + origin, facings @ axes.T
            pan, tilt = pan_and_tilt(facings @ level.axes.T)
            columns = {
                "stamp_ns": np.array(stamps_ns) + self._offset_ns,
                "id": np.full(len(pan), name).astype(np.array(names).dtype),
                **dict(zip("xyz", level.points_in(points).T, strict=True)),
                "pan": pan,
                "tilt": tilt,
                "pan_class": np.where(np.isnan(pan), -1, pan_class(np.nan_to_num(pan))),
            }
            parts.append(as_rows(columns)[np.isfinite(points).all(axis=1)])
        return np.concatenate(parts)

    def _points_and_facings(self, poses: Floats, is_head: bool) -> tuple[Floats, Floats]:
        """A lost body is published as NaN, or at the very origin. Some have no orientation."""
        points = np.where(poses[:, :3].any(axis=1, keepdims=True), poses[:, :3], np.nan)
        is_turned = np.abs(np.linalg.norm(poses[:, 3:], axis=1, keepdims=True) - 1) < 0.1
        turns = Rotation.from_quat(np.where(is_turned, poses[:, 3:], (0, 0, 0, 1)))
        if is_head:
            points = points + turns.apply(np.array(self._choice.head_offset, float))
        return points, np.where(is_turned, turns.apply(self._forward.copy()), np.nan)

    def _read(self, patterns: Sequence[str]) -> array:
        """Keep the poses that the patterns name; return the stamps of their messages."""
        patterns = [p if p.startswith(("/", "*")) else f"/{p}" for p in patterns]
        topics = {t for t in self._topics for p in patterns if _names(p.partition(":")[0], t)}
        is_chosen: dict[str, bool] = {}
        first_poses: dict[str, tuple[float, ...]] = {}
        heard_ns = array("q")
        wanted = topics.union(self._tf_topics if self._choice.frame else ())
        for topic, received_ns, message in self._bag.messages(sorted(wanted)) if topics else ():
            if self._choice.frame and topic in self._tf_topics:
                self._tree.add(message)
            if hasattr(message, "poses") and not message.poses:  # an empty room
                heard_ns.append(header_stamp_ns(message) or received_ns)
            for name, stamped, pose in _poses(topic, message):
                if topic in self._tf_topics and first_poses.setdefault(name, pose) != pose:
                    self._moving.add(name.partition(":")[2])
                if name not in is_chosen:
                    is_chosen[name] = topic in topics and any(_names(p, name) for p in patterns)
                if is_chosen[name]:
                    heard_ns.append(header_stamp_ns(stamped) or received_ns)
                    stamps_ns, values = self._bodies[name, stamped.header.frame_id.lstrip("/")]
                    stamps_ns.append(heard_ns[-1])
                    values.extend(pose)
        for pattern in patterns:
            if not any(_names(pattern, name) for name, _ in self._bodies):
                raise InputError(
                    f"bag {self._path} has no poses on {pattern}; "
                    f"give --topic among {_listed(self._candidates())}"
                )
        return heard_ns

    def _check_frames(self) -> None:
        frames = sorted({frame for _, frame in self._bodies if frame})
        if moving := self._moving.intersection(frames):
            raise InputError(
                f"poses are given in {min(moving)}, which moves; publish them in a fixed frame"
            )
        if len(frames) > 1 and not self._choice.frame:
            raise InputError(
                f"the poses are in several frames, {_listed(frames)}; "
                "give --frame with the calibration's frame in tf"
            )

    def _only_candidate(self) -> list[str]:
        if len(candidates := self._candidates()) > 1:
            raise InputError(
                f"bag {self._path} has several poses: {_listed(candidates)}; "
                "give --topic for each that is truth"
            )
        return candidates

    def _candidates(self) -> list[str]:
        names = {topic for topic in self._topics if topic not in self._tf_topics}
        for topic in set(self._topics) - names:
            with closing(self._bag.messages([topic])) as messages:
                for _, _, message in islice(messages, _SURVEYED_MESSAGES):
                    names.update(name for name, _, _ in _poses(topic, message))
        if not names:
            raise InputError(
                f"bag {self._path} has no poses among {_listed(list(self._bag.topics))}; record "
                f"{', '.join(_POSE_KINDS)}, Odometry or tf, or give a CSV file"
            )
        return natural_order(names)


def _poses(topic: str, message: Any) -> Iterator[tuple[str, Any, tuple[float, ...]]]:
    """Each body's name, the part that has its header, and its x y z and quaternion."""
    if hasattr(message, "transforms"):
        for stamped in message.transforms:
            name = f"{topic}:{stamped.child_frame_id.lstrip('/')}"
            yield name, stamped, _numbers(stamped.transform.translation, stamped.transform.rotation)
    elif hasattr(message, "transform"):
        yield topic, message, _numbers(message.transform.translation, message.transform.rotation)
    elif hasattr(message, "poses"):
        for index, pose in enumerate(message.poses):
            yield f"{topic}:{index}", message, _numbers(pose.position, pose.orientation)
    else:
        pose = getattr(message.pose, "pose", message.pose)  # one with a covariance holds another
        yield topic, message, _numbers(pose.position, pose.orientation)


def _numbers(point: Any, turn: Any) -> tuple[float, ...]:
    return point.x, point.y, point.z, turn.x, turn.y, turn.z, turn.w


def _names(pattern: str, name: str) -> bool:
    rooted = "/" + name.lstrip("/")  # ROS 1 bags may hold relative topics
    return fnmatchcase(rooted, pattern) or fnmatchcase(rooted.partition(":")[0], pattern)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
