"""The room's graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headwise.errors import InputError
from headwise.formats.documents import read_document
from headwise.nodes.graph import Graph, GraphOptions, Process
from headwise.settings import parameter

_IMAGE_READERS = ("head_tracker", "head_features")


@dataclass(frozen=True)
class RoomOptions(GraphOptions):
    calibration: str = parameter("", "The rig's calibration; required", unit="path")
    model: str = parameter("", "A pan model; otherwise one is trained for the rig", unit="path")
    recording: str = parameter("", "A bag or a folder of videos to play as cameras", unit="path")
    lock_step: bool = parameter(False, "Play as fast as results come, and drop nothing")
    visualize: bool = parameter(True, "Run the visualizer")


def _read(config: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """A calibration file alone will do as a configuration."""
    document = read_document(config)
    if not isinstance(document, dict):
        raise InputError(f"{config} must be a mapping of options to values; see docs/nodes.md")
    if config.suffix.lower() == ".toml" or "cameras" in map(str.lower, document):
        return {"calibration": config.name}, {}
    remappings = document.pop("remap", None) or {}
    if not isinstance(remappings, dict) or not all(isinstance(v, str) for v in remappings.values()):
        raise InputError(f"remap in {config} must map topics to topics; see docs/nodes.md")
    return document, {"remap": remappings}


def _describe(options: RoomOptions, sections: Mapping[str, Any]) -> list[Process]:
    if not options.calibration:
        raise InputError("calibration is not set; give the rig's calibration file")
    if options.lock_step and not options.recording:
        raise InputError("lock_step is set with no recording; give one, or leave lock_step out")
    common: dict[str, Any] = {"calibration": options.calibration}
    if options.lock_step:
        common["lossless"] = True
    remappings = sections.get("remap", {})

    viewers = ("visualizer",) if options.visualize else ()
    processes = options.processes(_IMAGE_READERS + viewers, common, remappings)
    processes += options.processes(
        ["pan_classifier", "attention"], {**common, "model": options.model}, remappings
    )
    if options.recording:
        playing = {
            "recording": options.recording,
            "readers": _IMAGE_READERS if options.split else _IMAGE_READERS[:1],
            "publish_clock": options.use_sim_time,
        }
        processes += options.processes(["player"], {**common, **playing}, remappings)
    return processes


ROOM = Graph(RoomOptions, _read, _describe)
