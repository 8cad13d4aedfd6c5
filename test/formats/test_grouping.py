import weakref
from collections import Counter
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pytest

from headwise.formats.grouping import MAX_WAITING_FRAMES, FrameGrouper

NAMES = ("a", "b", "c", "d")
EPOCH_NS = 1_700_000_000 * 10**9


@dataclass(frozen=True)
class Stamped:
    """A frame with no image, so that looking at one fails."""

    camera: str
    stamp_ns: int


def stream(name, times, clock_offset=0.0):
    """Pairs of arrival time and frame."""
    return [(time, Stamped(name, EPOCH_NS + round((time + clock_offset) * 1e9))) for time in times]


def ticks(rate, seconds=2.0, start=0.0):
    return start + np.arange(round(rate * seconds)) / rate


def arriving(*streams, lags=None):
    lags = lags or {}
    pairs = sorted(chain(*streams), key=lambda pair: pair[0] + lags.get(pair[1].camera, 0))
    return [frame for _, frame in pairs]


def group(frames, names=NAMES):
    grouper = FrameGrouper(names)
    sets = [frame_set for frame in frames for frame_set in grouper.add(frame)] + grouper.flush()
    return [(frame_set.stamp_ns, frame_set.frames) for frame_set in sets]


def cameras_of(sets):
    return ["".join(frame.camera for frame in frames) for _, frames in sets]


@pytest.mark.parametrize("rate", [1, 6, 30, 60, 240])
def test_a_set_leaves_with_its_last_frame(rate):
    grouper = FrameGrouper(NAMES)
    frames = arriving(*(stream(name, ticks(rate, 20 / rate)) for name in "dcba"))
    released = [grouper.add(frame) for frame in frames]
    assert [len(sets) for sets in released] == [0, 0, 0, 1] * 20
    assert {tuple(f.camera for f in sets[0].frames) for sets in released if sets} == {NAMES}
    assert not grouper.flush()


def test_jitter_and_lost_frames_never_mix_moments():
    rng = np.random.default_rng(1)
    kept = {name: np.flatnonzero(rng.random(300) > 0.1) for name in NAMES}
    streams = [stream(n, k / 30 + rng.uniform(-0.003, 0.003, len(k))) for n, k in kept.items()]
    expected = ["".join(name for name in NAMES if tick in kept[name]) for tick in range(300)]
    assert cameras_of(group(arriving(*streams))) == [names for names in expected if names]


def test_free_running_cameras_at_one_rate_share_sets():
    phases = dict(zip(NAMES, (0.0, 0.009, 0.02, 0.031), strict=True))
    sets = group(arriving(*(stream(name, ticks(30, start=phases[name])) for name in NAMES)))
    assert set(cameras_of(sets)[4:-1]) == {"abcd"}


def mixed_rates():
    rng = np.random.default_rng(2)
    rates = {"a": 30, "b": 25, "c": 10}
    return [
        stream(name, ticks(rate, 4, rng.uniform(0, 0.03)) + rng.normal(0, 0.001, rate * 4))
        for name, rate in rates.items()
    ]


def test_mixed_rates_use_every_frame_at_the_fastest_rate():
    sets = group(arriving(*mixed_rates()), "abc")
    assert Counter("".join(cameras_of(sets))) == {"a": 120, "b": 100, "c": 40}
    assert 120 <= len(sets) <= 135
    assert all(first[0] < second[0] for first, second in pairwise(sets))


@pytest.mark.parametrize("rates", [(30, 25, 10), (30, 30, 5)])
def test_a_slow_camera_seldom_holds_a_set_back_until_the_next(rates):
    """A live node would drop the older of two sets that leave together."""
    rng, grouper = np.random.default_rng(4), FrameGrouper("abc")
    streams = [
        stream(name, ticks(rate * rng.normal(1, 0.01), 20) + rng.uniform(0, 0.03))
        for name, rate in zip("abc", rates, strict=True)
    ]
    released = Counter(len(grouper.add(frame)) for frame in arriving(*streams))
    assert released[1] > 0.93 * 30 * 20
    assert not grouper.dropped


@pytest.mark.parametrize("gap_s", [0.2, 0.45, 1.0])
def test_frames_that_an_overloaded_reader_takes_now_and_then_still_form_whole_sets(gap_s):
    """It finds each camera's three newest frames in the queue."""
    rng = np.random.default_rng(5)
    times = np.concatenate([ticks(30, 1), *(ticks(30, 0.1, 1 + gap_s * k) for k in range(1, 30))])
    streams = [stream(name, times + rng.uniform(0, 0.02)) for name in NAMES]
    assert cameras_of(group(arriving(*streams)))[5:-1] == ["abcd"] * (len(times) - 6)


def test_one_late_frame_of_a_lone_camera_is_no_loop():
    frames = arriving(stream("a", ticks(30)))
    assert group([*frames[:20], frames[10], *frames[20:]], "a") == group(frames, "a")


@pytest.mark.parametrize("lags", [{"a": 0.1}, {"b": 0.2, "c": 0.05}, {"c": 0.15}])
def test_arrival_order_changes_no_set(lags):
    streams = mixed_rates()
    assert group(arriving(*streams, lags=lags), "abc") == group(arriving(*streams), "abc")


def test_a_dead_camera_is_awaited_only_briefly_and_rejoins():
    times = ticks(30, 4)
    interrupted = stream("d", times[(times < 1) | (times >= 3)])
    frames = arriving(*(stream(name, times) for name in "abc"), interrupted)
    grouper, delays, members = FrameGrouper(NAMES), [], []
    for frame in frames:
        for frame_set in grouper.add(frame):
            delays.append((frame.stamp_ns - frame_set.stamp_ns) / 1e9)
            members.append(len(frame_set.frames))
    assert members == [4] * 30 + [3] * 61 + [4] * 29
    assert max(delays) < 0.4
    assert not any(delays[45:])


@pytest.mark.parametrize("names", [NAMES, NAMES[:3], NAMES[:1]])
@pytest.mark.parametrize("seconds", [0.2, 2.0])
def test_a_loop_repeats_the_first_pass(names, seconds):
    times = ticks(30, seconds)
    first = [stream(name, times) for name in names]
    second = [stream(name, times + seconds, clock_offset=-seconds) for name in names]
    once = group(arriving(*first))
    looped = group(arriving(*first, *second, lags={"b": 0.05}))
    assert cameras_of(looped) == cameras_of(once) * 2
    np.testing.assert_allclose(np.subtract([s[0] for s in looped], [s[0] for s in once] * 2), 0)


def test_a_pause_loses_nothing():
    times = np.concatenate([ticks(30, 1), ticks(30, 1, start=60)])
    assert cameras_of(group(arriving(*(stream(n, times) for n in NAMES)))) == ["abcd"] * 60


@pytest.mark.parametrize("offset", [-9.0, -0.6, 0.6, 9.0])
@pytest.mark.parametrize("odd", ["a", "d"])
def test_a_camera_on_another_clock_is_left_out_and_named(odd, offset):
    grouper = FrameGrouper(NAMES)
    frames = arriving(*(stream(n, ticks(30), offset if n == odd else 0) for n in NAMES))
    sets = [(s.stamp_ns, s.frames) for frame in frames for s in grouper.add(frame)]
    assert cameras_of(sets)[-60:] == ["abcd".replace(odd, "")] * 60
    assert grouper.clock_offsets() == {odd: pytest.approx(offset, abs=0.05)}


def test_repeated_reordered_and_wild_frames_are_dropped():
    frames = arriving(*(stream(name, ticks(30)) for name in NAMES))
    noisy = [*frames[:40], frames[39], frames[32], Stamped("b", 5), *frames[40:]]
    grouper = FrameGrouper(NAMES)
    sets = [frame_set for frame in noisy for frame_set in grouper.add(frame)]
    assert [len(frame_set.frames) for frame_set in sets] == [4] * 60
    assert grouper.dropped == {"d": 1, "a": 1, "b": 1}


@pytest.mark.parametrize("spread_ns", [0, 10**3, 10**8, 10**10])
def test_random_stamps_neither_pile_up_nor_repeat(spread_ns):
    rng = np.random.default_rng(3)
    grouper, held, used = FrameGrouper(NAMES), weakref.WeakValueDictionary(), 0
    for index in range(2000):
        stamp_ns = index + int(rng.integers(spread_ns + 1))
        frame = held[index] = Stamped(NAMES[rng.integers(3)], stamp_ns)
        used += sum(len(frame_set.frames) for frame_set in grouper.add(frame))
        assert len(held) <= 4 * MAX_WAITING_FRAMES
        assert 0 <= index + 1 - used - grouper.dropped.total() <= len(held)
