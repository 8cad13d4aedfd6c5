"""Either graph between a player and a recorder."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from headwise.errors import InputError
from headwise.formats.documents import read_document
from headwise.messages import swarm_topics
from headwise.nodes.graph import Graph, GraphOptions, Process, listed
from headwise.nodes.room_graph import ROOM, RoomOptions
from headwise.nodes.swarm_file import DroneEntry
from headwise.nodes.swarm_graph import FUSION, SWARM, SwarmOptions
from headwise.settings import parameter

_LONGEST_S = 1e9


@dataclass(frozen=True)
class ReplayOptions(GraphOptions):
    use_sim_time: bool = parameter(True, "Follow /clock, which the player publishes")
    private_domain: bool = parameter(
        True, "Keep the graph on this host, in a ROS domain that nothing else uses"
    )
    frames: bool = parameter(False, "Run the frames node, where tf2_ros is installed")
    out: str = parameter("", "The folder for the results; required", unit="folder")
    recording: str = parameter("", "A bag or a folder of videos; required", unit="path")
    pipeline: str = parameter("room", "Which graph to play it through", choices=("room", "swarm"))
    calibration: str = parameter("", "A calibration; otherwise the bag's own", unit="path")
    model: str = parameter("", "A pan or face model; otherwise the default", unit="path")
    topics: str = parameter("", "Where a bag is ambiguous: CAMERA=TOPIC, with commas between")
    start: float = parameter(0.0, "Skip this much of it", unit="s", limits=(0, _LONGEST_S))
    end: float = parameter(
        0.0, "Stop this long after its beginning, unless 0", unit="s", limits=(0, _LONGEST_S)
    )
    real_time: bool = parameter(
        False, "Play at the recorded pace; frames are then dropped if the nodes fall behind"
    )
    truth: str = parameter("", "What `headwise evaluate` is to score against", unit="path")
    require: str = parameter(
        "", "Fail unless these hold, with commas between, as in tracking.mota>=0.9"
    )
    visualize: bool = parameter(True, "Run the visualizers")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("recording", "out"):
            if not getattr(self, name):
                raise InputError(f"{name} is not set; a replay needs both recording and out")
        if 0 < self.end <= self.start:
            raise InputError(f"end is {self.end:g} s, which is not after start; raise it")

    @property
    def playing(self) -> dict[str, Any]:
        """Parameters of a player."""
        return {
            "recording": self.recording,
            "calibration": self.calibration,
            "topics": listed(self.topics),
            "start": self.start,
            "end": self.end,
            "publish_clock": self.use_sim_time,
        }


def _read(config: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    document = read_document(config)
    if not isinstance(document, dict):
        raise InputError(f"{config} must be a mapping of options to values; see docs/ros.md")
    return document, {}


def _survey(options: ReplayOptions, command: Sequence[str]) -> dict[str, Any]:
    """A swarm's graph has a process for each drone, and only the recording names those."""
    if options.pipeline == "room":
        return {}
    question = f"--drones-in={json.dumps(options.playing)}"
    answer = subprocess.run([*command, "swarm_player", question], capture_output=True, text=True)
    if answer.returncode:
        raise InputError(answer.stderr.strip().rpartition("swarm_player: error: ")[2])
    drones = json.loads(answer.stdout)
    if FUSION in drones:
        raise InputError(f"a camera is named {FUSION}, which names a node; rename it")
    return {"drones": drones}


def _describe(options: ReplayOptions, sections: Mapping[str, Any]) -> list[Process]:
    def shared_with(kind: type[GraphOptions]) -> Any:
        return kind(**{n: v for n, v in vars(options).items() if n in kind.declarations()})

    if options.pipeline == "room":
        room = replace(shared_with(RoomOptions), lock_step=not options.real_time)
        *stages, ends = ROOM.describe(room, {})
    else:
        entry = DroneEntry(None, {"image": swarm_topics.IMAGE}, {})
        drones = dict.fromkeys(sections["drones"], entry)
        *stages, ends = SWARM.describe(shared_with(SwarmOptions), drones)
        ends = replace(ends, nodes=(*ends.nodes, "swarm_player"))
        in_bag = {name: options.playing[name] for name in ("recording", "topics")}
        stages = [_with(p, in_bag) if "swarm_fusion" in p.nodes else p for p in stages]
    scoring = {"truth": options.truth, "require": listed(options.require)}
    processes = [*stages, _with(ends, options.playing | scoring)]
    return processes if options.real_time else [_with(p, {"lossless": True}) for p in processes]


def _with(process: Process, parameters: Mapping[str, Any]) -> Process:
    return replace(process, parameters={**process.parameters, **parameters})


REPLAY = Graph(ReplayOptions, _read, _describe, _survey)
