"""The swarm's graph: a namespace and a process for each drone, and one fusion."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headwise.errors import InputError
from headwise.messages import swarm_topics
from headwise.nodes.graph import Graph, GraphOptions, Process
from headwise.nodes.swarm_file import DroneEntry, read_swarm_file
from headwise.settings import parameter

FUSION = "fusion"


@dataclass(frozen=True)
class SwarmOptions(GraphOptions):
    pipeline = "swarm"

    calibration: str = parameter(
        "", "The drones' lenses, and poses for cameras that stay still", unit="path"
    )
    model: str = parameter("", "A face model; otherwise the packaged one", unit="path")
    only: str = parameter(
        "", f"What to run on this host: drones' names and {FUSION}, with commas between"
    )
    visualize: bool = parameter(True, "Run a face visualizer for each drone")


def _read(config: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    options, drones = read_swarm_file(config)
    if FUSION in drones:
        raise InputError(f"{config}: a drone is named {FUSION}, which names a node; rename it")
    return options, drones


def _describe(options: SwarmOptions, drones: Mapping[str, DroneEntry]) -> list[Process]:
    if not drones:
        raise InputError("config is not set; give a file that lists the drones, see docs/swarm.md")
    known = [*drones, FUSION]
    chosen = options.only.replace(",", " ").split() or known
    for name in chosen:
        if name not in known:
            raise InputError(f"only names {name}; choose from {', '.join(known)}")
    hosted = {name: drone for name, drone in drones.items() if name in chosen}
    _check_addresses(hosted)
    processes = [
        p for name, drone in hosted.items() for p in _drone_processes(options, name, drone)
    ]
    if FUSION in chosen:
        processes += _fusion_processes(options, drones)
    return processes


def _fusion_processes(options: SwarmOptions, drones: Mapping[str, DroneEntry]) -> list[Process]:
    common = {**options.world, "drones": list(drones), "calibration": options.calibration}
    in_tf = [f"{name}={drone.pose_frame}" for name, drone in drones.items() if drone.pose_frame]
    nodes = ["swarm_fusion", *options.frames_node()]
    if in_tf and "frames" not in nodes:
        raise InputError(
            "pose_frame needs the frames node; source a ROS 2 installation that has tf2_ros, or "
            "give pose_topic instead"
        )
    remappings = _fix_remappings(drones)
    processes = options.processes(nodes, {**common, "pose_frames": in_tf}, remappings)
    if options.out:
        processes.append(options.process(["swarm_recorder"], common | options.saving, remappings))
    return processes


def _drone_processes(options: SwarmOptions, name: str, drone: DroneEntry) -> list[Process]:
    nodes = ["face_tracker", "face_pose"] + ["face_visualizer"] * options.visualize
    parameters = {"calibration": options.calibration, "model": options.model, **drone.parameters}
    if drone.link:
        return options.processes(["ardrone_camera", *nodes], parameters, {}, name)
    images = drone.topics["image"]
    folder, slash, _ = images.rpartition("/")
    remappings = {
        swarm_topics.IMAGE: images,
        swarm_topics.CAMERA_INFO: folder + slash + swarm_topics.CAMERA_INFO,
    }
    return options.processes(nodes, parameters, remappings, name)


def _fix_remappings(drones: Mapping[str, DroneEntry]) -> dict[str, str]:
    return {
        f"{name}/{leaf}": topic if topic.startswith("/") else f"{name}/{topic}"
        for name, drone in drones.items()
        for leaf, topic in drone.topics.items()
        if leaf in (swarm_topics.IMU, swarm_topics.POSE)
    }


def _check_addresses(drones: Mapping[str, DroneEntry]) -> None:
    owners: dict[tuple[str, int], str] = {}
    for name, drone in drones.items():
        if drone.link:
            owner = owners.setdefault((drone.link.address, drone.link.video_port), name)
            if owner != name:
                raise InputError(
                    f"{owner} and {name} are both at {drone.link.address}; give each drone its own "
                    "address, or run them on different hosts with only"
                )


SWARM = Graph(SwarmOptions, _read, _describe)
