"""One stream's heads as rays, at any moment between its sampled pictures."""

from dataclasses import dataclass, replace

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.checking.survey import Survey
from headwise.geometry.camera import Camera
from headwise.vision.sightings import guess_heads

RAY, FACING, SWING, RANGE, WEIGHT = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10
"""Columns of a sighting: unit vectors to the head and out of its face; the ray's change in a
second; the distance that its size suggests; and how far it counts, which is 0 for padding."""

_SAME_MOMENT_S, _FARTHEST_S = 0.025, 0.18  # from the nearest picture: without a speed, and with one
_DOUBTFUL_ODDS, _SURE_ODDS = 2.0, 7.0
_STILL_WEIGHT = 0.5  # what never moves may be furniture


@dataclass(frozen=True, eq=False)
class Timeline:
    """`sightings` is pictures × slots × columns, in the optical frame."""

    times: Floats
    sightings: Floats
    swings: Floats  # from the picture before, and to the next; NaN where the head is in neither

    def covers(self, times: Floats) -> Bools:
        return (times > self.times[0] - _SAME_MOMENT_S) & (times < self.times[-1] + _SAME_MOMENT_S)

    def at(self, times: Floats) -> Floats:
        """Sightings at each of these times: times × slots × columns."""
        nearest = np.searchsorted((self.times[1:] + self.times[:-1]) / 2, times)
        gaps = times - self.times[nearest]
        sightings, swings = self.sightings[nearest], self.swings[(gaps > 0).astype(int), nearest]
        reach_s = np.where(np.isnan(swings[..., 0]), _SAME_MOMENT_S, _FARTHEST_S)
        sightings[..., WEIGHT] *= (np.abs(gaps)[:, None] < reach_s) & self.covers(times)[:, None]
        sightings[..., SWING] = np.nan_to_num(swings)
        rays = sightings[..., RAY] + sightings[..., SWING] * gaps[:, None, None]
        sightings[..., RAY] = rays / np.sqrt(np.square(rays).sum(axis=-1, keepdims=True))
        return sightings


def timeline(survey: Survey, camera: Camera | None, slots: int) -> Timeline:
    """The survey as if `camera` had filmed it; empty if it cannot have."""
    spots = survey.all_spots
    picture = np.repeat(np.arange(len(survey.spots)), [len(each) for each in survey.spots])
    slot = np.arange(len(spots)) - np.searchsorted(picture, picture)
    sightings = np.zeros((len(survey.times), slots, WEIGHT + 1))
    sightings[..., 2] = sightings[..., RANGE] = 1
    swings = np.full((2, len(survey.times), slots, 3), np.nan)
    if camera is None or not len(spots):
        return Timeline(survey.times, sightings, swings)

    lens = replace(camera, rotation=np.eye(3), translation=np.zeros(3))
    heads = guess_heads(lens, spots["pixel"], spots["width_px"])
    ranges = np.linalg.norm(heads, axis=1)
    rays = heads / ranges[:, None]
    weights = np.clip((survey.odds - _DOUBTFUL_ODDS) / (_SURE_ODDS - _DOUBTFUL_ODDS), 0, 1)
    weights *= np.where(survey.is_moving, 1, _STILL_WEIGHT)
    sightings[picture, slot] = np.column_stack([rays, spots["facing"], 0 * rays, ranges, weights])

    by_track = np.argsort(spots["track"], kind="stable")
    is_linked = np.diff(spots["track"][by_track]) == 0
    old, new = by_track[:-1][is_linked], by_track[1:][is_linked]
    elapsed_s = survey.times[picture[new]] - survey.times[picture[old]]
    rates = (rays[new] - rays[old]) / elapsed_s[:, None]
    swings[0, picture[new], slot[new]] = swings[1, picture[old], slot[old]] = rates
    return Timeline(survey.times, sightings, np.where(np.isnan(swings), swings[::-1], swings))
