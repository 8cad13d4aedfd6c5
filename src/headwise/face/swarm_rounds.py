"""Gathering free-running drones' tables into rounds, in which each drone speaks at most once."""

from collections.abc import Iterable

from headwise.records import NANOSECONDS, Table

Round = dict[str, Table]

_SAME_MOMENT_NS = NANOSECONDS // 200


class Rounds:
    """A round waits for the drones of the last one, but only until any drone speaks again.

    So a drone that falls silent delays one round by one frame, and the drones' clocks need not
    agree. Every table is in exactly one round.
    """

    def __init__(self, drones: Iterable[str] = ()) -> None:
        self._open: Round = {}
        self._awaited = set(drones)
        self._latest_ns: dict[str, int] = {}

    def add(self, drone: str, table: Table) -> list[Round]:
        """Take one table, and return the rounds that are now complete."""
        if self._latest_ns.get(drone) == table.stamp_ns:  # a picture is news only once
            return []
        rounds = self.flush() if drone in self._open else []
        self._open[drone], self._latest_ns[drone] = table, table.stamp_ns
        # With cameras in step, waiting for one that is ahead would put the rest a frame behind.
        ahead = {
            name
            for name in self._awaited & self._latest_ns.keys()
            if abs(self._latest_ns[name] - table.stamp_ns) < _SAME_MOMENT_NS
        }
        if self._awaited <= ahead | self._open.keys():
            rounds += self.flush()
            self._awaited |= ahead
        return rounds

    def flush(self) -> list[Round]:
        """Return the round that is still open, if any."""
        if not self._open:
            return []
        complete, self._open = self._open, {}
        self._awaited = set(complete)
        return [complete]
