"""Grouping the frames of several cameras into sets, from their stamps alone.

A set starts at the oldest waiting frame, and takes each camera's next frame within a window a
little shorter than the fastest camera's period. It leaves once no camera can still add to it.
The sets do not depend on how the cameras' frames interleave on arrival, as long as none lags by
more than the patience and each keeps roughly to its rate.

Frames far from the others in time are *strays*. They are dropped, unless the other cameras
follow them, as when a bag loops; time then starts again from there.
"""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median_low

from headwise.records import NANOSECONDS, Frame, FrameSet

PATIENCE_S = 0.3
MAX_WAITING_FRAMES = 32  # for each camera
_PATIENCE_PERIODS = 3  # slow cameras get this long instead
_ASSUMED_PERIOD_NS = NANOSECONDS // 60  # until a camera has shown its rate
_WINDOW_PERIODS = 0.8
_MAX_WINDOW_NS = NANOSECONDS // 10
# How early jitter may bring a frame, in periods of the fastest camera. Allowing a slow camera as
# much would hold a set back until the next one is complete, and a live node drops the older.
_JITTER_PERIODS, _SLOW_JITTER_PERIODS, _SLOW_PERIODS = 0.25, 0.1, 1.1
_REORDERING_PERIODS = 2.5  # a longer step back is a jump of the clock
_CONVINCING_STRAYS = 6


@dataclass
class _Stream:
    """One camera's frames and rhythm."""

    waiting: deque[Frame] = field(default_factory=deque)
    strays: deque[tuple[int, Frame]] = field(default_factory=deque)  # with their arrival numbers
    latest_ns: int | None = None  # of the last frame that was no stray
    latest_arrival: int = -1
    # The rate is learned from frames that have left, so that arrival order cannot affect it.
    used_ns: int | None = None
    intervals_ns: deque[int] = field(default_factory=lambda: deque(maxlen=9))

    @property
    def period_ns(self) -> int:
        return median_low(self.intervals_ns) if self.intervals_ns else _ASSUMED_PERIOD_NS

    def take(self) -> Frame:
        frame = self.waiting.popleft()
        if self.used_ns is not None and frame.stamp_ns > self.used_ns:
            self.intervals_ns.append(frame.stamp_ns - self.used_ns)
        self.used_ns = frame.stamp_ns
        return frame


class FrameGrouper:
    """Turns frames, in order of arrival, into frame sets. It never looks at an image.

    A set's frames are in the order of `camera_names`, and its stamp is their median. Stamps of
    sets rise, except where time itself jumps back. `dropped` counts, by camera, the frames that
    came too late, twice, or from another clock.
    """

    def __init__(self, camera_names: Iterable[str], patience_s: float = PATIENCE_S) -> None:
        self.dropped: Counter[str] = Counter()
        self._streams = {name: _Stream() for name in camera_names}
        self._least_patience_ns = round(patience_s * NANOSECONDS)
        self._period_ns = _ASSUMED_PERIOD_NS  # of the fastest running camera
        self._arrivals = 0
        self._start_ns: int | None = None
        self._newest_ns = 0
        self._last_set_ns: int | None = None

    def add(self, frame: Frame) -> list[FrameSet]:
        """Take one frame, and return the sets that are now complete, oldest first."""
        stream = self._streams[frame.camera]
        self._arrivals += 1
        if self._start_ns is None:
            self._start_ns = self._newest_ns = frame.stamp_ns
        if self._is_stray(frame, stream):
            self._keep_stray(frame, stream)
            if followers := self._followers_of(stream):
                return self._restart_from(followers)
        else:
            self._accept(frame, stream)
        return self._release(wait=True)

    def flush(self) -> list[FrameSet]:
        """Return the sets that were still waiting for a camera, as at the end of a recording."""
        return self._release(wait=False)

    def clock_offsets(self) -> dict[str, float]:
        """Seconds by which each camera that is now left out runs ahead of the others."""
        return {
            name: (stream.strays[-1][1].stamp_ns - self._newest_ns) / NANOSECONDS
            for name, stream in self._streams.items()
            if stream.strays
        }

    @property
    def _patience_ns(self) -> int:
        return max(self._least_patience_ns, _PATIENCE_PERIODS * self._period_ns)

    def _is_stray(self, frame: Frame, stream: _Stream) -> bool:
        step_back_ns = 0 if stream.latest_ns is None else stream.latest_ns - frame.stamp_ns
        return (
            abs(frame.stamp_ns - self._newest_ns) > self._patience_ns
            or step_back_ns > _REORDERING_PERIODS * stream.period_ns
        )

    def _is_running(self, stream: _Stream) -> bool:
        heard_ns = self._start_ns if stream.latest_ns is None else stream.latest_ns
        return self._newest_ns - (heard_ns or 0) <= self._patience_ns + stream.period_ns

    def _accept(self, frame: Frame, stream: _Stream) -> None:
        self._drop_strays(stream, keep=0)
        if stream.latest_ns is not None and frame.stamp_ns <= stream.latest_ns:
            self.dropped[frame.camera] += 1
            return
        stream.latest_ns, stream.latest_arrival = frame.stamp_ns, self._arrivals
        self._newest_ns = max(self._newest_ns, frame.stamp_ns)
        stream.waiting.append(frame)
        self._drop_late(stream)

    def _drop_late(self, stream: _Stream) -> None:
        last_set_ns = self._last_set_ns
        while last_set_ns is not None and stream.waiting:
            if stream.waiting[0].stamp_ns > last_set_ns:
                return
            self.dropped[stream.waiting.popleft().camera] += 1

    def _release(self, wait: bool) -> list[FrameSet]:
        sets = []
        streams = self._streams.values()
        while ready := [stream for stream in streams if stream.waiting]:
            window_ns = min(round(_WINDOW_PERIODS * self._period_ns), _MAX_WINDOW_NS)
            end_ns = min(stream.waiting[0].stamp_ns for stream in ready) + window_ns
            has_room = all(len(stream.waiting) < MAX_WAITING_FRAMES for stream in ready)
            if wait and has_room and any(self._may_deliver(stream, end_ns) for stream in streams):
                break
            sets.append(self._form_set([s for s in ready if s.waiting[0].stamp_ns <= end_ns]))
        return sets

    def _may_deliver(self, stream: _Stream, end_ns: int) -> bool:
        if stream.waiting or stream.strays or not self._is_running(stream):
            return False
        if stream.latest_ns is None:
            return True
        period_ns = stream.period_ns
        is_slow = period_ns > _SLOW_PERIODS * self._period_ns
        jitter_ns = self._period_ns * (_SLOW_JITTER_PERIODS if is_slow else _JITTER_PERIODS)
        return stream.latest_ns + period_ns - jitter_ns <= end_ns

    def _form_set(self, members: list[_Stream]) -> FrameSet:
        frames = tuple(stream.take() for stream in members)
        stamp_ns = self._last_set_ns = median_low(frame.stamp_ns for frame in frames)
        periods_ns = []
        for stream in self._streams.values():
            self._drop_late(stream)
            idle_ns = stamp_ns - (stream.used_ns or 0)
            if stream.intervals_ns and idle_ns <= _PATIENCE_PERIODS * stream.period_ns:
                periods_ns.append(stream.period_ns)
        self._period_ns = min(periods_ns, default=_ASSUMED_PERIOD_NS)
        return FrameSet(stamp_ns, frames)

    def _keep_stray(self, frame: Frame, stream: _Stream) -> None:
        continues = bool(stream.strays) and frame.stamp_ns > stream.strays[-1][1].stamp_ns
        self._drop_strays(stream, keep=_CONVINCING_STRAYS - 1 if continues else 0)
        stream.strays.append((self._arrivals, frame))

    def _drop_strays(self, stream: _Stream, keep: int) -> None:
        while len(stream.strays) > keep:
            self.dropped[stream.strays.popleft()[1].camera] += 1

    def _followers_of(self, leader: _Stream) -> list[_Stream]:
        """The cameras on a straying camera's clock, if that clock should now be the common one."""
        stamp_ns, since = leader.strays[-1][1].stamp_ns, leader.strays[0][0]
        followers, others = [], []
        for stream in self._streams.values():
            if stream.strays and abs(stream.strays[-1][1].stamp_ns - stamp_ns) <= self._patience_ns:
                followers.append(stream)
            else:
                others.append(stream)
        if stamp_ns < self._newest_ns and len(leader.strays) < 2:
            return []  # one late frame is no loop, and must not cost every track
        is_unanimous = not any(o.latest_ns is not None and self._is_running(o) for o in others)
        still_heard = sum(not other.strays and other.latest_arrival > since for other in others)
        is_majority = len(leader.strays) == _CONVINCING_STRAYS and len(followers) > still_heard
        return followers if is_unanimous or is_majority else []

    def _restart_from(self, followers: list[_Stream]) -> list[FrameSet]:
        frames = [frame for stream in followers for _, frame in stream.strays]
        frames.sort(key=lambda frame: frame.stamp_ns)
        sets = self.flush()
        if frames[0].stamp_ns <= self._newest_ns:  # a second pass must repeat the first
            self._period_ns = _ASSUMED_PERIOD_NS
            for stream in self._streams.values():
                stream.used_ns = None
                stream.intervals_ns.clear()
        for stream in followers:
            stream.strays.clear()
        for stream in self._streams.values():
            stream.latest_ns = None
        self._start_ns = self._last_set_ns = None
        for frame in frames:
            sets += self.add(frame)
        return sets
