"""What one drone sees, turned from its optical frame into a level one."""

from dataclasses import dataclass, replace

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.face.swarm_settings import FaceKey
from headwise.face.tables import face_directions, upright_axes
from headwise.geometry.angles import pan_and_tilt
from headwise.geometry.rig import UP
from headwise.geometry.sightlines import view_axes
from headwise.records import Table, positions

_CENTRING_M = 0.015  # how well one view finds the middle of a head
_HEAD_SPEED_M_PER_S, _HEAD_TURN_PER_S = 0.4, 0.8
_LEAST_SPREAD, _UNKNOWN_TILT_SPREAD = 1e-3, 0.5
_SIZE_SHARE = 0.75  # of a distance's variance, that comes from how large the head is
_NEAREST_M = 0.01
_NEEDED = ("yaw", "distance", "yaw_spread", "distance_spread", "camera_roll", "age")


@dataclass(frozen=True, eq=False)
class Vantage:
    """A camera in a level frame: the shared world's, or else one of its own, centred on it."""

    axes: Floats | None  # from the optical frame; None if it must be taken for level
    position: Floats
    is_shared: bool
    heading_spread: float
    pitch_spread: float
    position_spread: float


@dataclass(frozen=True, eq=False)
class Sighting:
    """One face in one picture."""

    key: FaceKey
    age_s: float
    distance: float
    head: Floats
    covariance: Floats  # of the error that is this view's own
    size_shift: Floats  # of `head` in all views at once, per deviation of the head's size
    ray: Floats  # a unit vector from the camera to the head
    angles: Floats  # pan and tilt
    angle_spreads: Floats

    @property
    def drone(self) -> str:
        return self.key[0]

    def after(self, seconds: float) -> "Sighting":
        """What this still says, once the head has had time to move."""
        return replace(
            self,
            covariance=self.covariance + np.eye(3) * (_HEAD_SPEED_M_PER_S * seconds) ** 2,
            angle_spreads=np.hypot(self.angle_spreads, _HEAD_TURN_PER_S * seconds),
        )


@dataclass(frozen=True, eq=False)
class DroneView:
    drone: str
    stamp_ns: int
    vantage: Vantage
    sightings: list[Sighting]


def check_faces(drone: str, faces: Table) -> None:
    """Refuse a `FACE_STATE` table that would spoil the fusion."""
    rows = faces.rows
    values = np.column_stack([positions(rows), *(rows[name] for name in _NEEDED)])
    nearest = np.minimum(np.linalg.norm(values[:, :3], axis=1), rows["distance"])
    if not np.isfinite(values).all() or np.any(nearest < _NEAREST_M):
        raise InputError(
            f"a face of {drone} has a pose that is not finite, or no distance; check its publisher"
        )


def sightings_of(drone: str, faces: np.ndarray, vantage: Vantage) -> list[Sighting]:
    """From `FACE_STATE` rows."""
    faces = faces.copy()
    has_tilt = np.isfinite(faces["tilt"] + faces["tilt_spread"])
    faces["tilt"][~has_tilt], faces["tilt_spread"][~has_tilt] = 0, _UNKNOWN_TILT_SPREAD
    sightings = []
    for face, point, facing in zip(faces, positions(faces), face_directions(faces), strict=True):
        axes = upright_axes(face["camera_roll"]) if vantage.axes is None else vantage.axes
        ray, distance = axes @ point / np.linalg.norm(point), float(face["distance"])
        head = vantage.position + distance * ray
        aim = np.array([vantage.heading_spread, vantage.pitch_spread])
        along = max(face["distance_spread"], _LEAST_SPREAD)
        variances = np.append((distance * aim) ** 2 + _CENTRING_M**2, (1 - _SIZE_SHARE) * along**2)
        across = view_axes(vantage.position, head, UP)
        covariance = across.T * (variances + vantage.position_spread**2) @ across
        turns = np.maximum([face["yaw_spread"], face["tilt_spread"]], _LEAST_SPREAD)
        sightings.append(
            Sighting(
                (drone, int(face["id"])),
                float(face["age"]),
                distance,
                head,
                covariance,
                np.sqrt(_SIZE_SHARE) * along * ray,
                ray,
                np.array(pan_and_tilt(axes @ facing)),
                np.hypot(turns, aim),
            )
        )
    return sightings
