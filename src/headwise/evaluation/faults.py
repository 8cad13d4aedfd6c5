"""Faults injected into a sound rig and its surveys, to score the diagnosis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from headwise.checking.diagnosis import Diagnosis, diagnose
from headwise.checking.findings import Cause
from headwise.checking.stamps import stamp_lags
from headwise.checking.survey import Survey
from headwise.geometry.camera import Camera
from headwise.simulation.rigs import miscalibrated

KNOCKS_DEG, LAGS_S, STAMP_OFFSETS_S = (3.0, 30.0), (0.1, 2.0), (1.0, 100.0)
SCALES = (1000.0, 100.0, 39.37, 3.281, 0.1, 0.001)


@dataclass(frozen=True, eq=False)
class Case:
    """`culprits` is empty where the whole rig is at fault. `amount` is as in a `Finding`."""

    cameras: Sequence[Camera]
    surveys: Sequence[Survey]
    cause: Cause | None = None
    culprits: tuple[str, ...] = ()
    amount: float | None = None
    stamp_lags: dict[str, float] = field(default_factory=dict)

    def diagnosis(self) -> Diagnosis:
        return diagnose(self.cameras, self.surveys, self.stamp_lags)

    def is_named_by(self, diagnosis: Diagnosis) -> bool:
        """The one fault reported must have this cause, and name these cameras.

        It may name one more, as an alternative.
        """
        if self.cause is None or len(diagnosis.faults) != 1:
            return self.cause is None and not diagnosis.faults
        fault, culprits = diagnosis.faults[0], set(self.culprits)
        spare = int(self.cause in (Cause.KNOCKED, Cause.CLOCK))
        is_named = culprits <= set(fault.cameras) and len(fault.cameras) <= len(culprits) + spare
        return fault.cause is self.cause and is_named


Injection = Callable[[Generator, Case, int], Case]
"""Spoils a sound case. The number picks the camera, where one is needed."""


def _scaled(rng: Generator, case: Case, _: int) -> Case:
    scale = float(rng.choice(SCALES))
    cameras = [replace(camera, translation=camera.translation * scale) for camera in case.cameras]
    return Case(cameras, case.surveys, Cause.UNITS, (), 1 / scale)


def _inverse(camera: Camera) -> Camera:
    return camera.at(camera.rotation, camera.translation)


def _all_inverted(_rng: Generator, case: Case, _: int) -> Case:
    return Case([_inverse(camera) for camera in case.cameras], case.surveys, Cause.INVERTED)


def _with_camera(case: Case, camera: Camera, cause: Cause, amount: float | None = None) -> Case:
    cameras = [camera if other.name == camera.name else other for other in case.cameras]
    return Case(cameras, case.surveys, cause, (camera.name,), amount)


def _with_survey(case: Case, survey: Survey, cause: Cause, amount: float | None = None) -> Case:
    surveys = [survey if other.name == survey.name else other for other in case.surveys]
    return Case(case.cameras, surveys, cause, (survey.name,), amount)


def _one_inverted(_: Generator, case: Case, index: int) -> Case:
    return _with_camera(case, _inverse(case.cameras[index]), Cause.INVERTED)


def _another(rng: Generator, case: Case, index: int) -> int:
    return int(index + rng.integers(1, len(case.cameras))) % len(case.cameras)


def _swapped(rng: Generator, case: Case, index: int) -> Case:
    first, second = case.surveys[index], case.surveys[_another(rng, case, index)]
    case = _with_survey(case, replace(first, name=second.name), Cause.SWAPPED)
    case = _with_survey(case, replace(second, name=first.name), Cause.SWAPPED)
    return replace(case, culprits=(first.name, second.name))


def _log_uniform(rng: Generator, bounds: tuple[float, float]) -> float:
    return float(np.exp(rng.uniform(*np.log(bounds))))


def _knocked(rng: Generator, case: Case, index: int) -> Case:
    angle_deg = _log_uniform(rng, KNOCKS_DEG)
    camera = miscalibrated(rng, case.cameras[index], angle_deg, 0.0)
    return _with_camera(case, camera, Cause.KNOCKED, angle_deg)


def _pose_copied(rng: Generator, case: Case, index: int) -> Case:
    source = miscalibrated(rng, case.cameras[_another(rng, case, index)], 0, rng.uniform(0, 0.1))
    camera = case.cameras[index].at(source.rotation.T, source.position)
    return replace(_with_camera(case, camera, Cause.BASELINE), culprits=(camera.name, source.name))


def _lagging(rng: Generator, case: Case, index: int) -> Case:
    """Videos that were started at different moments, and cut to what they all hold."""
    longest_s = min(LAGS_S[1], 0.3 * float(np.ptp(case.surveys[index].times)))
    lag_s = _log_uniform(rng, (LAGS_S[0], longest_s)) * rng.choice((-1, 1))
    surveys = [replace(s, times=s.times + lag_s * (i == index)) for i, s in enumerate(case.surveys)]
    start_s, end_s = max(s.times[0] for s in surveys), min(s.times[-1] for s in surveys)
    surveys = [survey.between(start_s, end_s) for survey in surveys]
    return Case(case.cameras, surveys, Cause.CLOCK, (surveys[index].name,), lag_s)


def _stamps_offset(rng: Generator, case: Case, index: int) -> Case:
    survey, lag_s = case.surveys[index], _log_uniform(rng, STAMP_OFFSETS_S) * rng.choice((-1, 1))
    case = _with_survey(case, replace(survey, times=survey.times + lag_s), Cause.CLOCK, lag_s)
    spans = {s.name: (s.times[0], float(np.ptp(s.times))) for s in case.surveys}
    return replace(case, stamp_lags=stamp_lags(spans))


def _frozen(_: Generator, case: Case, index: int) -> Case:
    survey, count = case.surveys[index], len(case.surveys[index].times)
    still = replace(
        survey, spots=survey.spots[:1] * count, thumbnails=survey.thumbnails[[0] * count]
    )
    return _with_survey(case, still, Cause.FROZEN)


INJECTIONS: dict[str, Injection] = {
    "wrong units": _scaled,
    "all poses inverted": _all_inverted,
    "one pose inverted": _one_inverted,
    "two streams swapped": _swapped,
    "knocked camera": _knocked,
    "pose copied from another camera": _pose_copied,
    "content lags its stamps": _lagging,
    "stamps offset": _stamps_offset,
    "frozen stream": _frozen,
}
