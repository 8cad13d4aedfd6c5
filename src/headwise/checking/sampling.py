"""A few seconds of a recording, surveyed one stream at a time."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from headwise.checking.findings import Cause, Finding
from headwise.checking.stamps import stamp_lags
from headwise.checking.survey import PICTURES, STRETCH_S, Survey, Surveyor
from headwise.formats.bag_topics import listed
from headwise.formats.sources import Source
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import check_distinct, find_camera
from headwise.geometry.rig import MIN_CAMERAS
from headwise.progress import Progress, silent
from headwise.records import NANOSECONDS, Frame
from headwise.vision.describer import Describer
from headwise.vision.detector import Detector

_MOST_FRAMES = 480  # of one stream in one stretch, which bounds the cost of fast cameras
_KEPT_EVERY = 8
_LEAST_SHARE_OF_LONGEST, _LENGTH_SLACK_S = 0.8, 0.25


@dataclass(eq=False)
class Sample:
    """By camera, `frames` holds a few of the surveyed pictures."""

    start_s: float
    surveys: list[Survey] = field(default_factory=list)
    frames: dict[str, list[Frame]] = field(default_factory=dict)
    stamp_lags: dict[str, float] = field(default_factory=dict)


class Sampler:
    """`cameras` are the calibrated ones that have a stream, in order of name."""

    def __init__(self, source: Source, calibrated: Sequence[Camera]) -> None:
        check_distinct(source.streams)
        self._source, self._calibrated = source, calibrated
        matches = {stream: find_camera(stream, calibrated) for stream in source.streams}
        self._streams = {camera.name: stream for stream, camera in matches.items() if camera}
        recorded = (source.as_recorded(s, camera) for s, camera in matches.items() if camera)
        self.cameras = sorted(recorded, key=lambda camera: camera.name)
        self._lengths_s = {n: source.streams[s].duration_s for n, s in self._streams.items()}
        self._networks = Detector(), Describer()

    def findings(self) -> Iterator[Finding]:
        """What is missing on either side."""
        absent = tuple(c.name for c in self._calibrated if c.name not in self._streams)
        for stream in sorted(set(self._source.streams) - set(self._streams.values())):
            remedy = f"name it after {listed(absent)}, or" if absent else "leave it out, or"
            evidence = f"{stream} is not in the calibration"
            yield Finding(Cause.NO_CALIBRATION, (stream,), evidence, f"{remedy} calibrate it")
        if absent:
            evidence = f"the recording has no footage of {listed(absent)}"
            remedy = f"record each camera under its own name; a room needs at least {MIN_CAMERAS}"
            yield Finding(
                Cause.NO_FOOTAGE, absent, evidence, remedy, len(self.cameras) < MIN_CAMERAS
            )
        longest_s = max(self._lengths_s.values(), default=0.0)
        for name, length_s in self._lengths_s.items():
            if length_s < min(_LEAST_SHARE_OF_LONGEST * longest_s, longest_s - _LENGTH_SLACK_S):
                evidence = (
                    f"{name} has frames for {length_s:.2f} s, and another for {longest_s:.2f} s"
                )
                remedy = "see whether it started late, stopped early or lost frames"
                yield Finding(Cause.LENGTH, (name,), evidence, remedy, is_fault=False)

    def sample(self, report: Progress = silent) -> Sample:
        """The start of the recording. If nobody moves there, its middle or its end."""
        first = best = self._stretch(0.0, report)
        spare_s = max(self._lengths_s.values()) - STRETCH_S
        for start_s in (spare_s / 2, spare_s)[spare_s < 2 * STRETCH_S :]:
            if _witnesses(best) < MIN_CAMERAS and start_s > STRETCH_S / 4:
                later = self._stretch(start_s, report)
                later.stamp_lags = {**first.stamp_lags, **later.stamp_lags}
                best = max(best, later, key=_witnesses)
        return best

    def _stretch(self, start_s: float, report: Progress) -> Sample:
        sample, what = (
            Sample(start_s),
            f"Looking for heads{f' from {start_s:.0f} s' * (start_s > 0)}",
        )
        fastest = max(self._source.streams[stream].frame_rate for stream in self._streams.values())
        span_s = min(STRETCH_S, _MOST_FRAMES / fastest)
        step_s = min(span_s, max(self._lengths_s.values()) or span_s) / PICTURES
        for index, camera in enumerate(self.cameras):
            stream = self._source.streams[self._streams[camera.name]]
            surveyor = Surveyor(camera, (stream.width, stream.height), *self._networks)
            kept = sample.frames[camera.name] = []
            for count, frame in enumerate(self._spaced(camera.name, start_s, span_s, step_s)):
                report(what, (index + min(count / PICTURES, 1)) / len(self.cameras))
                surveyor.add(frame)
                kept += [frame] * (count % _KEPT_EVERY == 0)
            if kept:
                sample.surveys.append(surveyor.survey(1 / stream.frame_rate))
        report(what, 1.0)
        if sample.surveys:
            spans = {s.name: (s.times[0], self._lengths_s[s.name]) for s in sample.surveys}
            sample.stamp_lags = stamp_lags(spans)
        return sample

    def _spaced(self, name: str, start_s: float, span_s: float, step_s: float) -> Iterator[Frame]:
        """A stream's frames, about `step_s` apart on its own clock."""
        stream = self._source.streams[self._streams[name]]
        first_ns, last_s = None, -step_s
        with closing(self._source.read({self._streams[name]: name}, start_s)) as frames:
            for frame in islice(frames, _MOST_FRAMES):
                first_ns = frame.stamp_ns if first_ns is None else first_ns
                time_s = (frame.stamp_ns - first_ns) / NANOSECONDS
                if time_s > span_s:
                    return
                is_due = time_s - last_s > max(step_s - 0.5 / stream.frame_rate, step_s / 2)
                if is_due and frame.image.shape[:2] == (stream.height, stream.width):
                    last_s = time_s
                    yield frame


def _witnesses(sample: Sample) -> int:
    return sum(survey.sees_movement for survey in sample.surveys)
