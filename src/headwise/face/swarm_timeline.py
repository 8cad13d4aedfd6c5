"""A drone's attitude or pose at the moment of a picture."""

from bisect import bisect_left
from collections import deque

import cv2

from headwise.face.swarm_tables import Fix
from headwise.records import NANOSECONDS

_KEPT_FIXES = 1000  # five seconds at an AR.Drone's highest rate
_CLOCK_JUMP_NS = NANOSECONDS  # a smaller step back is mere reordering


class Timeline:
    """The recent fixes of one source. None is used more than `max_age_s` from its stamp."""

    def __init__(self, max_age_s: float) -> None:
        self._reach_ns = max_age_s * NANOSECONDS
        self._fixes: deque[Fix] = deque(maxlen=_KEPT_FIXES)

    def add(self, fix: Fix) -> None:
        if self._fixes and fix.stamp_ns < self._fixes[-1].stamp_ns - _CLOCK_JUMP_NS:
            self._fixes.clear()
        if not self._fixes or fix.stamp_ns > self._fixes[-1].stamp_ns:
            self._fixes.append(fix)

    def at(self, stamp_ns: int) -> Fix | None:
        """Interpolated between its neighbours, or the one neighbour that is near enough."""
        after = bisect_left(self._fixes, stamp_ns, key=lambda fix: fix.stamp_ns)
        around = [self._fixes[i] for i in (after - 1, after) if 0 <= i < len(self._fixes)]
        near = [fix for fix in around if abs(fix.stamp_ns - stamp_ns) <= self._reach_ns]
        if len(near) < 2:
            return near[0] if near else None
        first, second = near
        share = (stamp_ns - first.stamp_ns) / (second.stamp_ns - first.stamp_ns)
        turn = cv2.Rodrigues(second.axes @ first.axes.T)[0]
        position = None
        if first.position is not None and second.position is not None:
            position = first.position + share * (second.position - first.position)
        return Fix(first.drone, stamp_ns, cv2.Rodrigues(share * turn)[0] @ first.axes, position)
