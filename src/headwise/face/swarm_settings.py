"""Swarm fusion's parameters."""

from collections.abc import Collection
from dataclasses import dataclass

from headwise.errors import InputError
from headwise.settings import Settings, parameter

FaceKey = tuple[str, int]
"""A drone's name, and the id of a face in its tables."""


@dataclass(frozen=True)
class FusionSettings(Settings):
    """Who the operator is, and how far each source is trusted."""

    operator: str = parameter(
        "", "The operator's face, as DRONE:ID with commas between; otherwise the longest tracked"
    )
    operator_range: float = parameter(
        6.0, "Faces beyond this are left out", unit="m", limits=(0.5, 1000.0)
    )
    operator_memory: float = parameter(
        5.0,
        "An operator whom no drone sees is awaited this long, before another face is taken",
        unit="s",
        limits=(0.0, 3600.0),
    )
    safe_distance: float = parameter(
        2.0, "A drone nearer than this to the face is flagged", unit="m", limits=(0.0, 100.0)
    )
    max_age: float = parameter(
        0.3, "Older views, attitudes and poses are not used", unit="s", limits=(0.01, 10.0)
    )
    use_poses: bool = parameter(True, "Fuse the views of drones whose poses are known")
    up: str = parameter(
        "auto",
        "The poses' upward axis; auto takes z, unless fixed cameras show that it is not up",
        choices=("auto", "x", "-x", "y", "-y", "z", "-z"),
    )
    camera_ahead: float = parameter(
        0.0,
        "How far the camera is ahead of a reported pose; 0.21 from an AR.Drone's centre",
        unit="m",
        limits=(-2.0, 2.0),
    )
    attitude_spread: float = parameter(
        1.0, "Standard deviation of reported angles", unit="deg", limits=(0.01, 45.0)
    )
    position_spread: float = parameter(
        0.01, "Standard deviation of reported positions", unit="m", limits=(0.0, 10.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.named_faces()

    def check_operator(self, drones: Collection[str]) -> None:
        for drone, _ in sorted(self.named_faces()):
            if drone not in drones:
                raise InputError(f"operator names {drone}; choose from {', '.join(drones)}")

    def named_faces(self) -> set[FaceKey]:
        faces = set()
        for entry in filter(None, map(str.strip, self.operator.split(","))):
            drone, _, face_id = entry.rpartition(":")
            if not (drone and face_id.isdecimal()):
                raise InputError(f"operator is {self.operator!r}; write DRONE:ID, as in alpha:2")
            faces.add((drone, int(face_id)))
        return faces
