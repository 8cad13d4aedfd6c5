"""The cameras of one room."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.geometry.camera import Camera

MIN_CAMERAS, MAX_CAMERAS = 2, 8
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True, eq=False)
class Rig:
    """Calibrated cameras in one z-up world frame, in metres.

    Cameras are kept in order of name, so that their order in a file changes no result.
    `targets` are named points that people may look at.
    """

    cameras: tuple[Camera, ...]
    targets: Mapping[str, tuple[float, float, float]] = field(default_factory=dict)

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

    def for_streams(self, sizes: Mapping[str, tuple[int, int]]) -> "Rig":
        """The named cameras alone, each fitted to its stream's width and height."""
        return replace(self, cameras=tuple(self[n].for_stream(*size) for n, size in sizes.items()))
