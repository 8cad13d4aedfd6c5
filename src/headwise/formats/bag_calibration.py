"""The calibration that a bag carries: lenses on `camera_info` topics, and poses in tf."""

from contextlib import closing, suppress

from headwise.errors import InputError
from headwise.formats.bag import TF_KINDS
from headwise.formats.bag_source import BagSource
from headwise.formats.bag_topics import listed
from headwise.formats.calibration import calibration_from_tf
from headwise.formats.calibration_content import Calibration
from headwise.formats.tf_tree import TfTree
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS

_SETTLED_S = 3  # by when a recorder has heard every publisher that was already running
_PATIENCE_S = 60


def read_bag_calibration(source: BagSource, world_frame: str = "") -> Calibration:
    """Every stream's camera, posed in `world_frame` or else in the root of tf."""
    lenses = {name: source.lens(name) for name in source.streams}
    if unknown := [source.topics[name] for name, lens in lenses.items() if lens is None]:
        raise InputError(
            f"{source.bag.path} has no calibrated camera_info for {listed(unknown)}; give "
            "--calibration, or choose the other cameras with --topic NAME=TOPIC"
        )
    if not (topics := _tf_topics(source)):
        raise InputError(
            f"{source.bag.path} has no /tf_static or /tf to say where its cameras are; "
            "give --calibration"
        )
    known = list(filter(None, lenses.values()))
    with suppress(InputError):
        tree = _tree(source, topics, _SETTLED_S)
        return calibration_from_tf(known, source.optical_frames, tree, world_frame)
    tree = _tree(source, topics, _PATIENCE_S)
    return calibration_from_tf(known, source.optical_frames, tree, world_frame)


def read_fixed_bag_cameras(source: BagSource) -> tuple[Camera, ...]:
    """All the cameras, if static transforms alone tie several together. Otherwise none."""
    lenses = list(filter(None, map(source.lens, source.streams)))
    static = [topic for topic in _tf_topics(source) if topic.endswith("_static")]
    if static and len(lenses) == len(source.streams):
        with suppress(InputError):
            tree = _tree(source, static, _SETTLED_S)
            return calibration_from_tf(lenses, source.optical_frames, tree).rig().cameras
    return ()


def _tf_topics(source: BagSource) -> list[str]:
    return [name for name, topic in source.bag.topics.items() if topic.kind in TF_KINDS]


def _tree(source: BagSource, topics: list[str], seconds: int) -> TfTree:
    tree, end_ns = TfTree(), source.bag.start_ns + seconds * NANOSECONDS
    with closing(source.bag.messages(topics, end_ns=end_ns)) as messages:
        for _, _, message in messages:
            with suppress(InputError):  # if a camera needs the faulty link, it is named as missing
                tree.add(message)
    return tree
