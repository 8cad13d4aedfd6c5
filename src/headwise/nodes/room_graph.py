"""The room's graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headwise.errors import InputError
from headwise.formats.documents import read_document
from headwise.nodes.graph import Graph, GraphOptions, Process, listed
from headwise.settings import parameter

_IMAGE_READERS = ("head_tracker", "head_features")


@dataclass(frozen=True)
class RoomOptions(GraphOptions):
    pipeline = "room"

    calibration: str = parameter(
        "", "The rig's calibration; otherwise camera_info and tf", unit="path"
    )
    cameras: str = parameter(
        "", "With no calibration, the cameras' names, with commas between; otherwise all"
    )
    model: str = parameter("", "A pan model; otherwise one is trained for the rig", unit="path")
    recording: str = parameter("", "A bag or a folder of videos to play as cameras", unit="path")
    lock_step: bool = parameter(False, "Play as fast as results come, and drop nothing")
    visualize: bool = parameter(True, "Run the visualizer")


def _read(config: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """A calibration alone will do as a configuration."""
    if config.is_dir() or config.suffix.lower() not in ("", ".json", ".yaml", ".yml"):
        return {"calibration": config.absolute()}, {}
    document = read_document(config)
    if not isinstance(document, dict):
        raise InputError(f"{config} must be a mapping of options to values; see docs/ros.md")
    if document and not document.keys() & {*RoomOptions.declarations(), "remap", "streams"}:
        return {"calibration": config.absolute()}, {}
    cameras = next((value for key, value in document.items() if key.lower() == "cameras"), "")
    if isinstance(cameras, list) and not any(isinstance(entry, dict) for entry in cameras):
        document["cameras"] = ",".join(map(str, cameras))
    elif not isinstance(cameras, str):
        return {"calibration": config.absolute()}, {}
    remappings = document.pop("remap", None) or {}
    if not isinstance(remappings, dict) or not all(isinstance(v, str) for v in remappings.values()):
        raise InputError(f"remap in {config} must map topics to topics; see docs/ros.md")
    streams = str(config.absolute()) if document.pop("streams", None) else ""
    return document, {"remap": remappings, "streams": streams}


def _describe(options: RoomOptions, sections: Mapping[str, Any]) -> list[Process]:
    remappings, streams = sections.get("remap", {}), sections.get("streams", "")
    if options.lock_step and not options.recording:
        raise InputError("lock_step is set with no recording; give one, or leave lock_step out")
    if streams and options.recording:
        raise InputError("both streams and a recording are given; leave one of them out")
    common = {
        **options.world,
        "calibration": options.calibration,
        "cameras": listed(options.cameras),
        "model": options.model,
    }
    if options.lock_step:
        common["lossless"] = True
    if options.recording:
        common["rig_from_topic"] = True

    readers = ["camera_streams"] * bool(streams) + [*_IMAGE_READERS]
    readers += ["visualizer"] * options.visualize
    processes = options.processes(readers, {**common, "streams": streams}, remappings)
    reads_tf = {"camera_poses": True} if not (options.calibration or options.recording) else {}
    processes += options.processes(
        ["pan_classifier", "attention", *options.frames_node()], common | reads_tf, remappings
    )

    # A player and its recorder pace each other, so they are never split.
    ends: dict[str, dict[str, Any]] = {}
    if options.out:
        ends["recorder"] = options.saving
    if options.recording:
        ends["player"] = {
            "recording": options.recording,
            # Otherwise head_features shares the tracker's images, or may have no use for any.
            "readers": _IMAGE_READERS[: 2 if options.split and options.lock_step else 1],
            "publish_clock": options.use_sim_time,
            "publish_rig": True,
        }
    if ends:
        own = {name: value for values in ends.values() for name, value in values.items()}
        processes.append(options.process(list(ends), common | own, remappings))
    return processes


ROOM = Graph(RoomOptions, _read, _describe)
