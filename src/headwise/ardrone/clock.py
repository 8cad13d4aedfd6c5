"""From a drone's timestamps, whose epoch is arbitrary, to the host's clock."""

from collections import deque

_WINDOW = 10.0  # s: longer than a Wi-Fi hiccup; crystals drift about 1 ms in this time


class DroneClock:
    """Takes the quickest recent delivery as instant, which removes jitter and queueing.

    Delay that every packet shares cannot be seen, and stays in the result.
    """

    def __init__(self) -> None:
        # (drone time, arrival − drone time); both rise, so the first holds the window's minimum.
        self._deliveries: deque[tuple[float, float]] = deque()

    def observe(self, drone_time: float, arrival: float) -> None:
        deliveries, offset = self._deliveries, arrival - drone_time
        if deliveries and drone_time < deliveries[-1][0]:  # a wrap, a reboot or a damaged stamp
            deliveries.clear()
        while deliveries and deliveries[-1][1] >= offset:
            deliveries.pop()
        deliveries.append((drone_time, offset))
        while deliveries[0][0] < drone_time - _WINDOW:
            deliveries.popleft()

    def capture_time(self, drone_time: float) -> float:
        """The host's time at an observed `drone_time`; never later than the last observation."""
        return min(drone_time, self._deliveries[-1][0]) + self._deliveries[0][1]
