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

_SETTLED_NS = 3 * NANOSECONDS  # by when a recorder has heard the publishers already running
_PATIENCE_NS = 60 * NANOSECONDS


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
    tree = _grown(TfTree(), source, topics, _SETTLED_NS)
    with suppress(InputError):
        return calibration_from_tf(known, source.optical_frames, tree, world_frame)
    _grown(tree, source, topics, _PATIENCE_NS)
    _grown(tree, source, _static(topics), source.bag.end_ns - source.bag.start_ns + 1)
    return calibration_from_tf(known, source.optical_frames, tree, world_frame)


def read_fixed_bag_cameras(source: BagSource) -> tuple[Camera, ...]:
    """All the cameras, if static transforms alone tie several together. Otherwise none."""
    lenses = list(filter(None, map(source.lens, source.streams)))
    static = _static(_tf_topics(source))
    if static and len(lenses) == len(source.streams):
        with suppress(InputError):
            tree = _grown(TfTree(), source, static, _SETTLED_NS)
            return calibration_from_tf(lenses, source.optical_frames, tree).rig().cameras
    return ()


def _tf_topics(source: BagSource) -> list[str]:
    return [name for name, topic in source.bag.topics.items() if topic.kind in TF_KINDS]


def _static(topics: list[str]) -> list[str]:
    return [topic for topic in topics if topic.endswith("_static")]


def _grown(tree: TfTree, source: BagSource, topics: list[str], span_ns: int) -> TfTree:
    """The tree, with the transforms of the bag's first `span_ns` added."""
    with closing(source.bag.messages(topics, end_ns=source.bag.start_ns + span_ns)) as messages:
        for _, _, message in messages:
            with suppress(InputError):  # if a camera needs the faulty link, it is named as missing
                tree.add(message)
    return tree
