import random

import pytest

from headwise.ardrone.clock import DroneClock


def stamps(deliveries):
    clock = DroneClock()
    for drone_time, arrival in deliveries:
        clock.observe(drone_time, arrival)
        yield clock.capture_time(drone_time)


@pytest.mark.parametrize("drift", [-1e-4, 0, 1e-4])
def test_jitter_and_drift_are_removed(drift):
    rng, captures = random.Random(0), [1000 + n / 30 for n in range(9000)]
    arrivals = sorted(capture + rng.expovariate(1 / 0.02) for capture in captures)
    found = list(stamps(zip([t * (1 + drift) - 900 for t in captures], arrivals, strict=True)))
    assert found[90:] == pytest.approx(captures[90:], abs=0.003)
    assert found == sorted(found)
    assert all(stamp <= arrival + 1e-9 for stamp, arrival in zip(found, arrivals, strict=True))


def test_backlog_keeps_its_age():
    assert list(stamps([(0, 100), (1, 103), (2, 103), (3, 103)])) == [100, 101, 102, 103]


def test_wrap_does_not_show():
    assert list(stamps([(2046, 100), (2047, 101), (0, 102), (1, 103)])) == [100, 101, 102, 103]


@pytest.mark.parametrize("damaged", [-5000, 5000])
def test_one_damaged_stamp_does_not_linger(damaged):
    assert list(stamps([(0, 100), (damaged, 101), (2, 102), (3, 103)])) == [100, 101, 102, 103]
