"""Finding the heads that no track explains.

One view proposes a head. Its apparent size says roughly where along the ray it is, and the other
views must then show a head of the right size at one and the same spot. A clear head that no other
view bears out is a *stray*.
"""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.geometry.rig import MIN_CAMERAS, UP
from headwise.geometry.triangulation import distance_to_rays
from headwise.room.agreement import Evidence, Fix
from headwise.room.dead_ends import DeadEnds
from headwise.room.occlusion import hidden
from headwise.room.scanner import Scanner
from headwise.room.settings import TrackerSettings
from headwise.room.track import LONE_CLARITY, LONE_SPREAD
from headwise.room.views import Views
from headwise.vision.describer import PRESENCE, Describer
from headwise.vision.detector import Detector
from headwise.vision.sightings import Sightings, look

_MIN_PRESENCE, _WORTH_PURSUING = 0.5, 0.95
_PROPOSALS_PER_TILE, _PURSUITS_PER_TILE = 6, 1
_RANGE_DOUBT, _RANGE_STEP_M, _MAX_RANGE_STEPS = 0.16, 0.2, 11
_HYPOTHESES = 3
_SAME_HEAD_M = 0.11
_MIN_SCORE, _BLIND_VIEW_COST = 5.0, 1.0


@dataclass(frozen=True, eq=False)
class Discovery:
    fix: Fix
    cameras: Ints
    origins: Floats


class HeadFinder:
    def __init__(self, describer: Describer, settings: TrackerSettings) -> None:
        self._describer, self._detector, self._settings = describer, Detector(), settings
        self._scanners: dict[int, Scanner] = {}
        self._dead_ends = DeadEnds()
        self._strays: list[Discovery] = []

    def reset(self) -> None:
        """Search everything at the next call."""
        self._scanners.clear()
        self._dead_ends = DeadEnds()

    def find(self, views: Views, time: float, known: Floats, pace: float = 1.0) -> list[Discovery]:
        """Search the tiles that are due; `known` are the heads that tracks have just seen."""
        self._strays = []
        which, guesses, tiles = self._propose(views, time, known, pace)
        for least in (_MIN_PRESENCE, _WORTH_PURSUING):
            if len(which):
                seen = look(self._describer, views, which, guesses, UP)
                order = np.argsort(-seen.found.outputs[:, PRESENCE], kind="stable")
                kept = order[seen.found.presence[order] > least]
                which, guesses = which[kept], seen.heads[kept]
        if not len(which):
            return []
        discoveries: list[Discovery] = []
        pursuits = 0
        for row, (view, guess) in enumerate(zip(which.tolist(), guesses, strict=True)):
            sure = [d.fix.position for d in discoveries if len(d.origins) > MIN_CAMERAS]
            heads = np.vstack([known, *sure])
            origin = views[view].camera.position
            if (
                pursuits >= _PURSUITS_PER_TILE * tiles
                or _explained(origin, guess[None], heads)[0]
                or self._dead_ends.is_fresh(view, guess - origin, time)
            ):
                continue
            pursuits += 1
            found = self._pursue(views, view, guess, heads)
            discoveries += found
            if not found:
                self._dead_ends.add(view, guess - origin, time)
                fix = Evidence(seen).fix(kept[row : row + 1])
                if fix and fix.clarity >= LONE_CLARITY and fix.spread < LONE_SPREAD:
                    self._strays.append(Discovery(fix, np.array([view]), origin[None]))
        return _without_rivals(discoveries)

    def strays(self, followed: Floats) -> list[Discovery]:
        """Those of the last search, unless one of the `followed` heads accounts for them."""
        return [
            stray
            for stray in self._strays
            if not _explained(stray.origins, stray.fix.position[None], followed)[0]
        ]

    def _propose(
        self, views: Views, time: float, known: Floats, pace: float
    ) -> tuple[Ints, Floats, int]:
        """The views and guessed positions of unexplained detections, and the tiles searched."""
        guesses: list[Floats] = [np.empty((0, 3))]
        which, tiles = [], 0
        for index, view in views.items():
            if index not in self._scanners or self._scanners[index].camera is not view.camera:
                self._scanners[index] = Scanner(view.camera, self._settings, index)
            for heads in self._scanners[index].scan(self._detector, view.image, time, pace):
                tiles += 1
                if len(heads):
                    heads = heads[~_explained(view.camera.position, heads, known)]
                    guesses.append(heads[:_PROPOSALS_PER_TILE])
                    which += [index] * len(guesses[-1])
        return np.array(which, int), np.vstack(guesses), tiles

    def _pursue(self, views: Views, view: int, guess: Floats, known: Floats) -> list[Discovery]:
        """Look along one view's ray in the others, and then closely at the likeliest spots."""
        if len(views) < MIN_CAMERAS:
            return []
        origin = views[view].camera.position
        distance = np.linalg.norm(guess - origin)
        count = min(2 * round(_RANGE_DOUBT * distance / _RANGE_STEP_M) + 1, _MAX_RANGE_STEPS)
        shares = 1 + _RANGE_DOUBT * np.linspace(-1, 1, max(count, 3))
        others = {index: other for index, other in views.items() if index != view}
        _, seen, is_new = self._look_everywhere(
            others, origin + np.outer(shares, guess - origin), known
        )
        ray = (guess - origin) / distance
        spots: list[Floats] = []
        for row in np.argsort(-seen.found.outputs[:, PRESENCE], kind="stable"):
            if is_new[row] and len(spots) < _HYPOTHESES:
                spot = origin + ray * (ray @ (seen.points[row] - origin))
                if all(np.linalg.norm(spot - other) > _SAME_HEAD_M for other in spots):
                    spots.append(spot)
        return [found for spot in spots if (found := self._confirm(views, spot, known))]

    def _confirm(self, views: Views, spot: Floats, known: Floats) -> Discovery | None:
        for _ in range(2):
            which, seen, is_new = self._look_everywhere(views, spot[None], known)
            evidence = Evidence(seen)
            fix = evidence.fix(np.flatnonzero(is_new & evidence.is_plausible))
            if fix is None or len(fix.rows) < MIN_CAMERAS:
                return None
            spot = fix.position
        assert fix is not None
        if fix.score - _BLIND_VIEW_COST * (len(is_new) - len(fix.rows)) < _MIN_SCORE:
            return None
        return Discovery(fix, which[fix.rows], seen.origins[fix.rows])

    def _look_everywhere(
        self, views: Views, points: Floats, known: Floats
    ) -> tuple[Ints, Sightings, Bools]:
        """Look at the points from each view that is free to; say where an unknown head shows."""
        nobody = np.full(len(points), -1)
        is_free = [
            view.camera.sees(points) & ~hidden(view.camera.position, points, nobody, known)
            for view in views.values()
        ]
        rows, columns = np.nonzero(is_free)
        which = np.array(list(views))[rows]
        seen = look(self._describer, views, which, points[columns], UP)
        is_new = (seen.found.presence > _MIN_PRESENCE) & ~_explained(
            seen.origins, seen.heads, known
        )
        return which, seen, is_new


def _explained(origins: Floats, heads: Floats, known: Floats) -> Bools:
    """Whether a known head lies on the ray to each of `heads`, at about its distance."""
    reach = (heads - origins)[:, None]
    ranges = np.linalg.norm(reach, axis=-1)
    origins = np.broadcast_to(origins, heads.shape)[:, None]
    is_in_line = distance_to_rays(known, origins, reach / ranges[..., None]) < _SAME_HEAD_M
    is_as_far = np.abs(np.log(np.linalg.norm(known - origins, axis=-1) / ranges)) < 0.4
    return np.any(is_in_line & is_as_far, axis=1)


def _without_rivals(discoveries: list[Discovery]) -> list[Discovery]:
    """Best first, dropping those that rest on the same sightings: rays to two people can cross."""
    kept: list[Discovery] = []
    for found in sorted(discoveries, key=lambda d: -d.fix.score):
        taken = np.reshape([other.fix.position for other in kept], (-1, 3))
        spots = np.tile(found.fix.position, (len(found.origins), 1))
        if np.sum(~_explained(found.origins, spots, taken)) >= MIN_CAMERAS:
            kept.append(found)
    return kept
