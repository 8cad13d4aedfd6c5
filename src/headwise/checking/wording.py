"""An explanation's assumptions, as findings."""

from collections.abc import Iterator, Sequence

import numpy as np

from headwise.checking import hypothesis as kinds
from headwise.checking.explanation import LEAST_ERRORS, Explanation
from headwise.checking.findings import Cause, Finding, listed
from headwise.checking.placement import INVERSION_REMEDY, LEAST_BASELINE_M
from headwise.checking.suspects import UNITS
from headwise.checking.trial import Trial
from headwise.formats.calibration_content import widest_spacing

_MISREADINGS = {
    kinds.INVERTED: (Cause.INVERTED, "inverted", INVERSION_REMEDY),
    kinds.INVERTED_Y_UP: (
        Cause.INVERTED,
        "inverted, with camera axes y up and z backward",
        f"{INVERSION_REMEDY}, and turn the axes to y down and z forward",
    ),
    kinds.POSITION: (
        Cause.INVERTED,
        "half inverted, with the camera's position for a translation",
        "give the translation as -R × position",
    ),
    kinds.TRANSPOSED: (
        Cause.INVERTED,
        "half inverted, with a transposed rotation",
        "transpose the rotation matrices, or negate the rotation vectors",
    ),
    kinds.Y_UP: (
        Cause.CONVENTION,
        "with camera axes y up and z backward",
        "turn the axes to x right, y down and z forward",
    ),
}
_UNIT_TOLERANCE = 0.24  # in log: half the way from centimetres to inches is 0.47
_DOUBTFUL_SCALE, _WRONG_SCALE = 1.25, 1.45  # heads are not all of one size
_LAG_PERIODS = 0.75  # videos that start together can still be half a frame apart


class Wording:
    """Iterating gives the findings."""

    def __init__(self, trial: Trial, explanation: Explanation) -> None:
        self._trial, self._explanation = trial, explanation
        self._hypothesis = explanation.verdict.hypothesis
        self._names = tuple(survey.name for survey in trial.surveys)

    def __iter__(self) -> Iterator[Finding]:
        yield from self._units()
        yield from self._readings()
        yield from self._swaps()
        yield from self._knocks()
        yield from clock_findings(self._trial, self._hypothesis)

    def _having(self, values: Sequence[object], value: object) -> tuple[tuple[str, ...], str]:
        """The cameras with this value, or none if all have it; and how to call them."""
        names = tuple(name for name, own in zip(self._names, values, strict=True) if own == value)
        return ((), "all cameras") if len(names) == len(values) else (names, listed(names))

    def _units(self) -> Iterator[Finding]:
        scales, by_size = self._hypothesis.scales, self._explanation.verdict.size_ratio
        for scale in sorted(set(scales)):
            names, who = self._having(scales, scale)
            factor = scale if names else scale * by_size
            if abs(np.log(factor)) < np.log(_DOUBTFUL_SCALE):
                continue
            evidence = f"by the size of heads, the translations of {who} are {_too(factor)}"
            if not names:
                spacing = widest_spacing(self._trial.calibrated)
                evidence += f": they put the cameras up to {_figure(spacing)} m apart"
                evidence += ", a useless baseline" * (spacing < 2 * LEAST_BASELINE_M)
            remedy = (
                f"multiply them by about {_figure(factor)}, and check the calibration board's size"
            )
            for unit, metres in UNITS.items():
                if abs(np.log(factor / metres)) < _UNIT_TOLERANCE:
                    evidence += f", so they seem to be in {unit}"
                    remedy = f"multiply them by {metres:g} to give metres"
            is_fault = bool(abs(np.log(factor)) > np.log(_WRONG_SCALE))
            yield Finding(Cause.UNITS, names, evidence, remedy, is_fault, factor)

    def _readings(self) -> Iterator[Finding]:
        readings = self._hypothesis.readings
        for reading in sorted(set(readings) - {kinds.AS_GIVEN}):
            (names, who), (cause, how, remedy) = (
                self._having(readings, reading),
                _MISREADINGS[reading],
            )
            evidence = f"the views agree only if the poses of {who} are taken to be {how}"
            yield Finding(cause, names, evidence, remedy)

    def _swaps(self) -> Iterator[Finding]:
        names, order = self._names, self._hypothesis.order
        moved = [stream for stream, camera in enumerate(order) if stream != camera]
        if moved:
            evidence = listed([f"{names[s]} shows what {names[order[s]]} should" for s in moved])
            remedy = "rename the videos or topics, or the cameras in the calibration"
            yield Finding(Cause.SWAPPED, tuple(names[s] for s in moved), evidence, remedy)

    def _knocks(self) -> Iterator[Finding]:
        hypothesis = self._hypothesis.plain()
        for stream in sorted(hypothesis.displaced):
            name, turn_deg = self._names[stream], np.degrees(hypothesis.size(stream, kinds.TURN))
            shift_m = hypothesis.size(stream, kinds.SHIFT)
            how = [f"turned by about {turn_deg:.1f}°"] * bool(turn_deg)
            how += [f"moved by about {shift_m:.1f} m"] * bool(shift_m)
            evidence = f"{name} has {listed(how)} from its calibrated pose"
            others = [self._names[other] for other in self._as_likely(stream)]
            evidence += f", unless {listed(others, 'or')} has instead" if others else ""
            remedy = "fix it firmly, and calibrate the poses again"
            yield Finding(Cause.KNOCKED, (name, *others), evidence, remedy, True, float(turn_deg))

    def _as_likely(self, stream: int) -> list[int]:
        """The cameras whose knock would explain as much. Of two, either may have turned."""
        if len(self._names) == 2:
            return [1 - stream]
        rivals = [r.displaced for r in self._explanation.rivals if stream not in r.displaced]
        return sorted(set().union(*rivals) - self._hypothesis.displaced)


def clock_findings(trial: Trial, hypothesis: kinds.Hypothesis) -> Iterator[Finding]:
    """Lags against the largest group of streams that are in step."""
    lags, surveys = hypothesis.lags, trial.surveys
    least_s = max(LEAST_ERRORS[kinds.LAG], *(_LAG_PERIODS * s.period_s for s in surveys))
    is_in_step = np.abs(lags[:, None] - lags) < least_s
    group = is_in_step[np.argmax(is_in_step.sum(axis=1) - 1e-3 * np.abs(lags))]
    peers = [survey.name for survey, belongs in zip(surveys, group, strict=True) if belongs]
    has_majority = len(peers) > len(surveys) / 2
    for stream in np.flatnonzero(~group).tolist():
        lag_s, survey = float(lags[stream] - lags[group].mean()), surveys[stream]
        against = "the other cameras" if has_majority else listed(peers)
        frames, way = round(abs(lag_s) / survey.period_s), "later" if lag_s > 0 else "earlier"
        evidence = (
            f"the clock of {survey.name} is {lag_s:+.2f} s off: it shows each event "
            f"{frames} frame(s) {way} than {against}"
        )
        cut = survey.name if lag_s > 0 else "the others"
        remedy = (
            f"synchronise the clocks or, for videos, cut {abs(lag_s):.2f} s off the start of {cut}"
        )
        names = (survey.name,) if has_majority else (survey.name, *peers)
        yield Finding(Cause.CLOCK, names, evidence, remedy, True, lag_s)


def _figure(value: float) -> str:
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def _too(factor: float) -> str:
    size = "large" if factor < 1 else "small"
    return f"about {_figure(float(f'{max(factor, 1 / factor):.2g}'))} times too {size}"
