"""What a calibration says, whatever its source, and the checks that make a rig of it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from headwise.errors import InputError
from headwise.geometry.aim import aims_meet
from headwise.geometry.camera import Camera
from headwise.geometry.level import Level
from headwise.geometry.rig import Rig

MAX_LISTED_CAMERAS = 1000
MIN_SPACING_M, MAX_SPACING_M = 0.02, 100.0

_log = logging.getLogger(__name__)


@dataclass
class Calibration:
    """Cameras in the source's own frame. Those named in `unposed` have a lens alone.

    `rolls_deg` says how far upright people lean clockwise, for cameras known to be turned.
    """

    cameras: list[Camera] = field(default_factory=list)
    unposed: list[str] = field(default_factory=list)
    targets: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    rolls_deg: dict[str, float] = field(default_factory=dict)
    level: Level = field(default_factory=Level)
    source: str = "the calibration"

    def add(self, camera: Camera, posed: bool) -> None:
        if len(self.cameras) >= MAX_LISTED_CAMERAS:
            raise InputError(f"it lists over {MAX_LISTED_CAMERAS} cameras; keep those in use")
        self.cameras.append(camera)
        if not posed:
            self.unposed.append(camera.name)

    def rig(self, cameras: Sequence[Camera] | None = None, plausible: bool = True) -> Rig:
        """The rig of all its cameras, or of some, which may have been fitted to their streams.

        It is levelled if the source says which way is up. With `plausible` off, poses that
        cannot be right are let through, to be examined.
        """
        chosen = tuple(self.cameras if cameras is None else cameras)
        with faults_in(self.source):
            if unposed := [camera.name for camera in chosen if camera.name in self.unposed]:
                raise InputError(
                    f"it gives no pose for {', '.join(unposed)}; a room needs each camera's "
                    "pose too, so put them all in one rig file (see docs/calibration.md)"
                )
            rig = Rig(chosen, self.targets, rolls_deg=self.rolls_deg)
            if plausible:
                self._check_poses(chosen)
            return rig.levelled(self.level)

    def _check_poses(self, cameras: Sequence[Camera]) -> None:
        check_units(cameras)
        inverted = [camera.at(camera.rotation, camera.translation) for camera in cameras]
        if (spacing := widest_spacing(cameras)) < MIN_SPACING_M:
            remedy = "give each its own pose, in metres"
            if widest_spacing(inverted) >= MIN_SPACING_M and aims_meet(inverted):
                remedy = "the poses seem inverted, so give them from the world to each camera"
            raise InputError(f"its cameras are at most {spacing:.3f} m apart; {remedy}")
        if aims_meet(inverted) and not aims_meet(cameras):
            _log.warning(
                "the poses of %s may be inverted, as its cameras would then face one spot; "
                "run `headwise check`",
                self.source,
            )


def check_units(cameras: Sequence[Camera]) -> None:
    if (spacing := widest_spacing(cameras)) > MAX_SPACING_M:
        raise InputError(
            f"its cameras are up to {spacing:.0f} m apart, which suggests millimetres or "
            "centimetres; give the translations in metres"
        )


def widest_spacing(cameras: Sequence[Camera]) -> float:
    positions = np.array([camera.position for camera in cameras])
    return max((float(np.linalg.norm(positions - p, axis=1).max()) for p in positions), default=0.0)


@contextmanager
def faults_in(source: object) -> Iterator[None]:
    """Name the source in any `InputError`, on one line whatever a file's text holds."""
    try:
        yield
    except InputError as error:
        message = (c if c.isprintable() else ascii(c)[1:-1] for c in f"{source}: {error}")
        raise InputError("".join(message)) from error
