"""Streams whose pictures are of no use: blank, frozen, or copies of another's."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from headwise.arrays import Floats, Image
from headwise.checking.findings import Cause, Finding
from headwise.checking.survey import Survey

_BLANK_SPREAD = 6.0  # grey levels: a covered lens shows noise alone
_CODEC_LEVELS, _STILL_SHARE = 4, 0.001
_FROZEN_SHARE, _LEAST_PICTURES = 0.4, 4
_COPY_LEVELS = 2.0


def blank_finding(name: str, thumbnails: Image) -> Finding | None:
    if np.median(thumbnails.std(axis=(1, 2))) >= _BLANK_SPREAD:
        return None
    look = "black" if thumbnails.mean() < 50 else "of one colour"
    remedy = "check its lens cap, exposure and cable"
    return Finding(Cause.BLANK, (name,), f"the pictures of {name} are {look}", remedy)


def stillness(times: Floats, thumbnails: Image) -> tuple[float, float] | None:
    """When nothing changed for long, not even noise. Compressed empty rooms look so too."""
    changes = np.abs(np.diff(thumbnails.astype(np.int16), axis=0)) > _CODEC_LEVELS
    ends = np.flatnonzero([True, *(changes.mean(axis=(1, 2)) > _STILL_SHARE), True])
    longest = np.argmax(np.diff(ends))
    first, count = ends[longest], ends[longest + 1] - ends[longest]
    if count < max(_FROZEN_SHARE * len(times), _LEAST_PICTURES):
        return None
    return times[first], times[first + count - 1]


def frozen_finding(name: str, is_sure: bool) -> Finding:
    evidence = f"the picture of {name} does not change"
    if is_sure:
        evidence += ", while other cameras see people move there"
        return Finding(Cause.FROZEN, (name,), evidence, "restart the camera or its driver")
    return Finding(Cause.FROZEN, (name,), evidence, "see that it shows you walking by", False)


def copy_findings(surveys: Sequence[Survey]) -> Iterator[Finding]:
    for first, second in combinations(surveys, 2):
        count = min(len(first.times), len(second.times))
        differences = first.thumbnails[:count].astype(np.int16) - second.thumbnails[:count]
        if np.abs(differences).mean() < _COPY_LEVELS:
            evidence = f"{first.name} and {second.name} show one picture, so they have no baseline"
            remedy = "give each camera its own video, device or topic"
            yield Finding(Cause.COPIED, (first.name, second.name), evidence, remedy)
