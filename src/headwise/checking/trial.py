"""Hypotheses put to the surveys."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.checking.bustle import Bustle
from headwise.checking.hypothesis import Hypothesis
from headwise.checking.matching import match_heads
from headwise.checking.survey import Survey, fitted
from headwise.checking.timeline import FACING, RANGE, RAY, SWING, WEIGHT, Timeline, timeline
from headwise.geometry.camera import Camera

INDEPENDENT_MOMENTS = 13
"""What a survey counts for: pictures of the same people, moments apart, share their errors."""

_LEAST_OVERLAP, _OVERLAP_CREDIT = 0.4, 0.8


@dataclass(frozen=True, eq=False)
class Verdict:
    """The heads that the views agree on, under one hypothesis. See `match_heads`."""

    hypothesis: Hypothesis
    moments: Floats
    sightings: Floats
    origins: Floats
    points: Floats
    members: Ints
    support: float

    @cached_property
    def score(self) -> float:
        return self.support - self.hypothesis.cost

    @cached_property
    def links(self) -> tuple[Ints, Ints, Floats]:
        """The head, stream and columns of each matched sighting."""
        heads, streams = np.nonzero(self.members[:, 1:] >= 0)
        slots = self.members[heads, 1 + streams]
        return heads, streams, self.sightings[self.members[heads, 0], streams, slots]

    @property
    def size_ratio(self) -> float:
        """Distances by apparent size, over those by triangulation."""
        heads, streams, seen = self.links
        distances = np.linalg.norm(self.points[heads] - self.origins[streams], axis=1)
        return float(np.median(seen[:, RANGE] / distances)) if len(heads) else 1.0


class Trial:
    """Calibrated cameras, and the surveys of the streams that bear their names."""

    def __init__(
        self, calibrated: Sequence[Camera], surveys: Sequence[Survey], stamp_lags: Floats
    ) -> None:
        self.calibrated, self.surveys = calibrated, surveys
        self.sound = Hypothesis.sound(stamp_lags)
        spans = [np.ptp(survey.times) for survey in surveys]
        starts = np.array([survey.times[0] for survey in surveys]) - stamp_lags
        lateness = np.abs(starts - np.median(starts))
        clock = int(np.argmax(spans - 2 * lateness))
        self.moments = surveys[clock].times - stamp_lags[clock]
        self._bustle = Bustle(surveys, self.moments)
        self._slots = max(1, *(len(spots) for survey in surveys for spots in survey.spots))
        self._timelines: dict[tuple[int, int], Timeline] = {}
        self._resampled: dict[tuple[int, int], tuple[tuple[float, int], Floats, float]] = {}

    def lens(self, stream: int, camera: int) -> Camera | None:
        return fitted(self.calibrated[camera], self.surveys[stream].size)

    def cameras(self, hypothesis: Hypothesis) -> list[Camera | None]:
        """Each stream's camera, as the hypothesis has it."""
        lenses = (self.lens(*pair) for pair in enumerate(hypothesis.order))
        poses = zip(*hypothesis.poses(self.calibrated), strict=True)
        return [lens and lens.at(*pose) for lens, pose in zip(lenses, poses, strict=True)]

    def judge(
        self,
        hypothesis: Hypothesis,
        slack: float = 1.0,
        every: int = 1,
        without: Sequence[int] = (),
    ) -> Verdict:
        """`every` thins the moments out, and `without` leaves streams out."""
        moments = self.moments[::every]
        axes, origins = hypothesis.poses(self.calibrated)
        sightings = np.zeros((len(moments), len(axes), self._slots, WEIGHT + 1))
        missing = np.zeros(len(axes))
        for stream, lag in enumerate(hypothesis.lags.tolist()):
            if stream not in without:
                seen, missing[stream] = self._seen(stream, hypothesis.order[stream], lag, every)
                turn = np.eye(WEIGHT + 1)
                turn[RAY, RAY] = turn[FACING, FACING] = turn[SWING, SWING] = axes[stream].T
                sightings[:, stream] = seen @ turn
        points, members, scores, worth = match_heads(sightings, origins, slack)
        # A stream that is shifted in time overlaps the rest less, which is no evidence against it.
        support = (scores.sum() + _OVERLAP_CREDIT * worth @ missing) / len(moments)
        support = support * INDEPENDENT_MOMENTS + self._bustle.support(hypothesis.lags)
        return Verdict(hypothesis, moments, sightings, origins, points, members, float(support))

    def _seen(self, stream: int, camera: int, lag: float, every: int) -> tuple[Floats, float]:
        """A stream's sightings, and the moments that its lag loses for each that it keeps."""
        key = stream, camera
        if key not in self._timelines:
            self._timelines[key] = timeline(self.surveys[stream], self.lens(*key), self._slots)
        if key not in self._resampled or self._resampled[key][0] != (lag, every):
            line, moments = self._timelines[key], self.moments
            most = line.covers(moments - moments[0] + line.times[0]).sum()
            overlap = np.clip(line.covers(moments + lag).sum() / most, _LEAST_OVERLAP, 1)
            self._resampled[key] = (lag, every), line.at(moments[::every] + lag), 1 / overlap - 1
        return self._resampled[key][1:]
