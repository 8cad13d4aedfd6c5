"""The cameras of one room."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.geometry.level import Level

MIN_CAMERAS, MAX_CAMERAS = 2, 8
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Rig:
    """Calibrated cameras in one z-up world frame, in metres.

    Cameras are kept in order of name, so that their order in a file changes no result.
    `targets` are named points that people may look at. Where the calibration's frame is not
    z-up, `level` leads back to it. `rolls_deg` says how far upright people lean clockwise in the
    images of cameras that are known to be turned.
    """

    cameras: tuple[Camera, ...]
    targets: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)
    level: Level = field(default_factory=Level)
    rolls_deg: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cameras", tuple(sorted(self.cameras, key=lambda c: c.name)))
        if not MIN_CAMERAS <= len(self.cameras) <= MAX_CAMERAS:
            raise InputError(
                f"the rig has {len(self.cameras)} camera(s); "
                f"a room needs {MIN_CAMERAS} to {MAX_CAMERAS}"
            )
        if len(set(self.names)) < len(self.names):
            raise InputError(f"camera names repeat in {', '.join(self.names)}; make each unique")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(camera.name for camera in self.cameras)

    @cached_property
    def positions(self) -> Floats:
        """The optical centres, cameras × 3."""
        return np.stack([camera.position for camera in self.cameras])

    def __getitem__(self, name: str) -> Camera:
        return self.cameras[self.names.index(name)]

    def view_count(self, points: Floats) -> Ints:
        """How many cameras have each world point in their image."""
        return np.sum([camera.sees(points) for camera in self.cameras], axis=0)

    def levelled(self, level: Level) -> "Rig":
        """The same calibration, in the frame that `level` defines."""
        own = self.unlevelled()
        return replace(own if level.is_identity else own._moved(level.pose_in), level=level)

    def unlevelled(self) -> "Rig":
        """In the calibration's own frame, which may not be z-up."""
        own = self if self.level.is_identity else self._moved(self.level.pose_out)
        return replace(own, level=Level())

    def _moved(self, move: Callable[[Floats, Floats], tuple[Floats, Floats]]) -> "Rig":
        cameras = tuple(c.at(*move(c.rotation.T, c.position)) for c in self.cameras)
        targets = {
            name: tuple(move(np.eye(3), np.array(point))[1].tolist())
            for name, point in self.targets.items()
        }
        return replace(self, cameras=cameras, targets=targets)
