"""The check of a running rig. It looks closer only while tracking gives cause."""

import threading
from collections.abc import Collection
from concurrent.futures import Future
from functools import cached_property

import numpy as np

from headwise.checking.diagnosis import Diagnosis, diagnose
from headwise.checking.findings import Cause, Finding
from headwise.checking.placement import placement_findings
from headwise.checking.survey import PICTURES, STRETCH_S, Survey, Surveyor
from headwise.geometry.rig import MIN_CAMERAS, Rig
from headwise.records import NANOSECONDS, FrameSet, Table, positions
from headwise.vision.describer import Describer
from headwise.vision.detector import Detector

_GLANCE_S, _WORRYING_GLANCES = 0.5, 3
_LEAST_USED_SHARE = 0.3  # of the heads in a camera's view
_REST_S = 30.0  # between surveys
_PICTURE_S, _TILES, _LEAST_PICTURES = STRETCH_S / PICTURES, 2, 6
_LONGEST_STEP_S = 1.0
_LIVE_WARNINGS = {Cause.UNITS, Cause.BASELINE}  # an empty or still room is no cause for one
_PICTURE_CAUSES = {Cause.BLANK, Cause.COPIED}  # which show without people


class Watch:
    """`findings` holds what is wrong. It changes neither images nor heads.

    A survey costs a frame set about two tiles of the detector. Its diagnosis runs in a thread.
    """

    def __init__(self, rig: Rig) -> None:
        self._rig, self._cameras = rig, rig.unlevelled().cameras
        self.findings: list[Finding] = placement_findings(self._cameras)
        self.surveys_done = 0
        self.pending: Future[Diagnosis] | None = None
        self._surveyors: dict[str, Surveyor] | None = None
        self._last_ns: int | None = None
        self._clock_s = self._glance_due_s = self._survey_due_s = self._survey_ends_s = 0.0
        self._worrying = np.zeros(len(rig.cameras), int)
        self._shortest_step_s = _LONGEST_STEP_S

    def step(self, frame_set: FrameSet, heads: Table, distrusted: Collection[str] = ()) -> None:
        last_ns, self._last_ns = self._last_ns, frame_set.stamp_ns
        step_s = 0.0 if last_ns is None else (frame_set.stamp_ns - last_ns) / NANOSECONDS
        self._clock_s += min(max(step_s, 0.0), _LONGEST_STEP_S)
        self.collect()
        if self._surveyors is not None:
            if self._clock_s > self._survey_ends_s or not 0 <= step_s <= _LONGEST_STEP_S:
                self._conclude()
            else:
                self._survey(frame_set, self._surveyors, step_s)
        elif self._clock_s >= self._glance_due_s:
            self._glance_due_s = self._clock_s + _GLANCE_S
            is_worrying = self._is_worrying(frame_set, heads) or distrusted
            has_fault = any(finding.is_fault for finding in self.findings)
            if (
                (is_worrying or has_fault)
                and self._clock_s >= self._survey_due_s
                and not self.pending
            ):
                self._surveyors, self._survey_ends_s = {}, self._clock_s + STRETCH_S

    def collect(self) -> None:
        """Take up a finished diagnosis. One that saw nobody cannot clear a pose or a clock."""
        if not (self.pending and self.pending.done()):
            return
        pending, self.pending = self.pending, None
        diagnosis = pending.result()
        findings = [f for f in diagnosis.findings if f.is_fault or f.cause in _LIVE_WARNINGS]
        if any(f.cause is Cause.UNCHECKED and not f.cameras for f in diagnosis.findings):
            causes = {finding.cause for finding in findings} | _PICTURE_CAUSES
            findings += [finding for finding in self.findings if finding.cause not in causes]
        self.findings = findings
        self.surveys_done += 1

    def _is_worrying(self, frame_set: FrameSet, heads: Table) -> bool:
        """Whether for a while nobody was tracked, or a camera missed most heads in its view."""
        points, is_idle = positions(heads.rows), np.zeros(len(self._worrying), bool)
        for index in (self._rig.names.index(frame.camera) for frame in frame_set.frames):
            in_view = self._rig.cameras[index].sees(points).sum()
            used = np.count_nonzero(heads.rows["visibility"][:, index])
            is_idle[index] = used < _LEAST_USED_SHARE * in_view or not len(points)
        self._worrying = (self._worrying + 1) * is_idle
        return bool(self._worrying.max() >= _WORRYING_GLANCES)

    @cached_property
    def _networks(self) -> tuple[Detector, Describer]:
        return Detector(), Describer()

    def _survey(self, frame_set: FrameSet, surveyors: dict[str, Surveyor], step_s: float) -> None:
        """Cameras take turns, so that each frame set bears an even share."""
        self._shortest_step_s = min(self._shortest_step_s, step_s or _LONGEST_STEP_S)
        waits = []
        for frame in frame_set.frames:
            size = frame.image.shape[1], frame.image.shape[0]
            if frame.camera not in surveyors:
                surveyors[frame.camera] = Surveyor(self._rig[frame.camera], size, *self._networks)
            surveyor = surveyors[frame.camera]
            waited_s = frame.stamp_ns / NANOSECONDS - (surveyor.times or [-np.inf])[-1]
            if size == surveyor.size and waited_s > 0.85 * _PICTURE_S:
                waits.append((waited_s, frame))
        share = int(np.ceil(len(frame_set.frames) * step_s / _PICTURE_S))
        for _, frame in sorted(waits, key=lambda wait: -wait[0])[:share]:
            surveyors[frame.camera].add(frame, _TILES)

    def _conclude(self) -> None:
        surveyors, self._surveyors = sorted((self._surveyors or {}).items()), None
        period_s = self._shortest_step_s
        surveys = [s.survey(period_s) for _, s in surveyors if len(s.times) >= _LEAST_PICTURES]
        if len(surveys) >= MIN_CAMERAS:
            self._survey_due_s, self.pending = self._clock_s + _REST_S, Future()
            # A daemon, so that the process can end at once.
            threading.Thread(
                target=self._diagnose, args=(surveys, self.pending), daemon=True
            ).start()

    def _diagnose(self, surveys: list[Survey], outcome: Future[Diagnosis]) -> None:
        outcome.set_result(diagnose(self._cameras, surveys))
