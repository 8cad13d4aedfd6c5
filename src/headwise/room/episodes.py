"""Looks and conversations as spans of time."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

from headwise.geometry.rig import Rig
from headwise.records import NANOSECONDS, Table
from headwise.room.attention import group_members, looked_at

Key = TypeVar("Key", bound=Hashable)

_SHORTEST_LOOK_NS, _SHORTEST_GROUP_NS = NANOSECONDS // 4, NANOSECONDS // 2


@dataclass(frozen=True)
class Look:
    """`target` is an id or a target's name. A look is split where `mutual` changes."""

    start_ns: int
    end_ns: int
    id: int
    target: str
    mutual: bool


@dataclass(frozen=True)
class Conversation:
    start_ns: int
    end_ns: int
    members: tuple[int, ...]


class _Spans(Generic[Key]):
    """Turns the keys that hold at each moment into spans, from their first moment to their last."""

    def __init__(self, shortest_ns: int) -> None:
        self._shortest_ns = shortest_ns
        self._open: dict[Key, tuple[int, int]] = {}

    def update(self, stamp_ns: int, keys: Iterable[Key]) -> list[tuple[Key, int, int]]:
        """The spans that have just ended, unless they were too short."""
        before = self._open
        self._open = {key: (before.get(key, (stamp_ns,))[0], stamp_ns) for key in keys}
        ended = ((key, *span) for key, span in before.items() if key not in self._open)
        return [(key, start, end) for key, start, end in ended if end - start >= self._shortest_ns]


class Episodes:
    """Takes `attention` tables in order, and gives each look and conversation once it has ended."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._looks = _Spans[tuple[int, str]](_SHORTEST_LOOK_NS)
        self._returned = _Spans[tuple[int, str]](_SHORTEST_LOOK_NS)
        self._groups = _Spans[tuple[int, ...]](_SHORTEST_GROUP_NS)
        self._mutual_parts: dict[tuple[int, str], list[tuple[int, int]]] = {}

    def add(self, attention: Table) -> tuple[list[Look], list[Conversation]]:
        pairs = [((int(r["id"]), looked_at(r, self._rig)), r["mutual"]) for r in attention.rows]
        looks = {pair: bool(is_mutual) for pair, is_mutual in pairs if pair[1]}
        return self._update(attention.stamp_ns, looks, group_members(attention.rows))

    def finish(self) -> tuple[list[Look], list[Conversation]]:
        """End whatever is still going on."""
        return self._update(0, {}, [])

    def _update(
        self, stamp_ns: int, pairs: dict[tuple[int, str], bool], groups: list[tuple[int, ...]]
    ) -> tuple[list[Look], list[Conversation]]:
        for pair, start, end in self._returned.update(stamp_ns, filter(pairs.get, pairs)):
            self._mutual_parts.setdefault(pair, []).append((start, end))
        looks = []
        for pair, start, end in self._looks.update(stamp_ns, pairs):
            cuts = [start, *(t for part in self._mutual_parts.pop(pair, []) for t in part), end]
            parts = enumerate(pairwise(cuts))
            looks += [Look(a, b, *pair, mutual=bool(i % 2)) for i, (a, b) in parts if b > a]
        ended = self._groups.update(stamp_ns, groups)
        return looks, [Conversation(start, end, members) for members, start, end in ended]
