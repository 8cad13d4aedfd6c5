"""Faults that show in the cameras' poses alone."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from headwise.checking.findings import Cause, Finding
from headwise.formats.calibration_content import MAX_SPACING_M, widest_spacing
from headwise.geometry.aim import aims_meet
from headwise.geometry.camera import Camera
from headwise.geometry.rig import MIN_CAMERAS

LEAST_BASELINE_M = 0.15
INVERSION_REMEDY = "invert them, from camera-to-world to world-to-camera or the reverse"

_LEAST_PARALLAX = 0.1  # radians; at less, a ray's error puts a head 10 times as far off in depth
_PROBED_RANGES_M = np.geomspace(0.5, 12, 12)
_PROBES_PER_SIDE = 7
_SAME_AIM = np.radians(10)


def placement_findings(cameras: Sequence[Camera]) -> list[Finding]:
    """All that can be said with no picture."""
    if (spacing := widest_spacing(cameras)) > MAX_SPACING_M:
        unit = "millimetres" if spacing > 2000 else "centimetres, inches or millimetres"
        evidence = f"the cameras are up to {spacing:.0f} m apart, which suggests {unit}"
        return [Finding(Cause.UNITS, (), evidence, "give the translations in metres")]
    if aims_meet([_inverse(camera) for camera in cameras]) and not aims_meet(cameras):
        evidence = "the cameras do not face one spot, but would if their poses were inverted"
        return [Finding(Cause.INVERTED, (), evidence, INVERSION_REMEDY)]
    if lone := list(lone_inversions(cameras, [camera.name for camera in cameras])):
        return lone
    return baseline_findings(cameras) or [*coverage_findings(cameras), *twin_findings(cameras)]


def lone_inversions(cameras: Sequence[Camera], suspects: Sequence[str]) -> Iterator[Finding]:
    """Suspects that face away from the spot that the others face, and would not if inverted."""
    for camera in (camera for camera in cameras if camera.name in suspects):
        others = [other for other in cameras if other is not camera]
        is_astray = len(others) >= MIN_CAMERAS and aims_meet(others) and not aims_meet(cameras)
        if is_astray and aims_meet([*others, _inverse(camera)]):
            evidence = f"{camera.name} would face the others' spot if its pose were inverted"
            yield Finding(Cause.INVERTED, (camera.name,), evidence, INVERSION_REMEDY)


def _inverse(camera: Camera) -> Camera:
    return camera.at(camera.rotation, camera.translation)


def baseline_findings(cameras: Sequence[Camera], head_range_m: float = 0.0) -> list[Finding]:
    spacing = widest_spacing(cameras)
    if spacing >= max(LEAST_BASELINE_M, _LEAST_PARALLAX * head_range_m):
        return []
    heads = f"heads {head_range_m:.1f} m away" if head_range_m else "a head"
    names = tuple(camera.name for camera in cameras)
    evidence = f"{', '.join(names)} are at most {spacing:.3f} m apart, too close to place {heads}"
    remedy = "mount them a metre or more apart, and give each its own pose, in metres"
    return [Finding(Cause.BASELINE, names, evidence, remedy)]


def twin_findings(
    cameras: Sequence[Camera], misfits: Sequence[str] = (), idle: Sequence[str] = ()
) -> Iterator[Finding]:
    """Two cameras in one spot. That is a fault if one is among those whose pose does not fit.

    The `idle` cameras shared no heads.
    """
    for pair in combinations(cameras, 2):
        if (spacing := widest_spacing(pair)) < LEAST_BASELINE_M:
            names = pair[0].name, pair[1].name
            evidence = f"{names[0]} and {names[1]} are {spacing:.3f} m apart"
            wrong = [name for name in names if name in misfits]
            # Two cameras that also look one way would see the same heads.
            if (
                pair[0].rotation[2] @ pair[1].rotation[2] > np.cos(_SAME_AIM)
                and len({*names} & {*idle}) == 1
            ):
                wrong += [name for name in names if name in idle]
            if wrong:
                evidence += f" in the calibration, which does not fit what {wrong[0]} shows"
                yield Finding(Cause.BASELINE, names, evidence, f"give {wrong[0]} its own pose")
            else:
                evidence += ", so they cannot place a head without a third camera"
                yield Finding(Cause.BASELINE, names, evidence, "move one of them", is_fault=False)


def coverage_findings(cameras: Sequence[Camera]) -> Iterator[Finding]:
    for camera, overlaps in zip(cameras, _overlaps(cameras), strict=True):
        if not overlaps:
            evidence = f"no other camera sees anything that {camera.name} does"
            remedy = "aim the cameras at one area, or correct the poses"
            yield Finding(Cause.COVERAGE, (camera.name,), evidence, remedy)


def _overlaps(cameras: Sequence[Camera]) -> np.ndarray:
    """Whether each camera's view meets another's."""
    shares = np.linspace(0.02, 0.98, _PROBES_PER_SIDE)
    grid = np.stack(np.meshgrid(shares, shares), axis=-1).reshape(-1, 2)
    rays = np.array([camera.rays(grid * (camera.width, camera.height)) for camera in cameras])
    origins = np.array([camera.position for camera in cameras])
    probes = origins[:, None, None] + rays[:, None] * _PROBED_RANGES_M[:, None, None]
    meets = np.array([camera.sees(probes).any(axis=(1, 2)) for camera in cameras])
    np.fill_diagonal(meets, False)
    return np.count_nonzero(meets | meets.T, axis=1) > 0
