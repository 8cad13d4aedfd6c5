"""Following known heads from one frame set to the next."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Bools, Floats, Ints
from headwise.geometry.rig import MIN_CAMERAS, UP, Rig
from headwise.room import particles
from headwise.room.agreement import Evidence, Fix
from headwise.room.appearance import MIN_PRESENCE, record_appearance
from headwise.room.colours import BodyViews
from headwise.room.contests import contests
from headwise.room.contour_fit import fit_sphere
from headwise.room.moment import Moment
from headwise.room.settings import TrackerSettings
from headwise.room.track import Track, means
from headwise.room.trust import CameraTrust
from headwise.vision.describer import PRESENCE, Describer
from headwise.vision.sightings import Sightings, look

_MIN_LONE_SCORE = 1.0
_STAYING_SHARE, _RANGE_DOUBT, _DOUBT_PER_S = 0.3, 0.11, 0.15  # shares of the distance
_FAR_M, _FAR_ODDS, _ABSENT_ODDS = 0.15, 3.0, -3.0  # a head far from its track must be clear
_UPRIGHT_BIAS = 0.5  # keeps a misread lean from turning the crops over
_CONTOUR_INFORMATION = np.eye(3) / 0.03**2
_RETRY_S = 0.09  # before a view that showed no head is asked again, while two others hold it
_STILL_SPEED, _HIDDEN_PATIENCE = 0.4, 6.0


class Follower:
    """Weighs each track's particles by colour, and then fits its head in the views that agree."""

    def __init__(
        self, rig: Rig, describer: Describer, settings: TrackerSettings, rng: Generator
    ) -> None:
        self.trust, self._origins = CameraTrust(rig.names), rig.positions
        self._describer, self._settings, self._rng = describer, settings, rng

    def follow(
        self, tracks: list[Track], others: list[Track], moment: Moment, rows: np.ndarray
    ) -> None:
        """Update the tracks, whom `others` may hide, and note their looks in rows of `heads`."""
        everybody = tracks + others
        bodies = body_views(moment, tracks, others)
        for person, track in enumerate(tracks):
            cloud, views = track.particles, moment.views.keys() & track.cameras.tolist()
            cloud.weigh(track.colours.log_likelihoods(bodies, person, cloud.states, views))
        expected = means(everybody)
        people, cameras, seen, is_free = self._look(tracks, bodies, moment)
        shifts = -expected[people, 3:] * moment.lags[cameras, None]
        log_sizes = np.array([track.log_sizes for track in everybody]).T
        evidence = Evidence(seen, shifts, log_sizes[cameras, people])
        is_head = evidence.is_plausible & (seen.found.presence > MIN_PRESENCE)
        odds = seen.found.outputs[:, PRESENCE]
        is_near = np.linalg.norm(seen.guesses - expected[people, :3], axis=1) < _FAR_M
        is_head &= is_near | (odds > _FAR_ODDS)
        misfits = evidence.misfits(expected[:, :3], log_sizes[cameras])
        contest = contests(misfits, people, is_head, everybody)
        is_contested = contest.is_contested
        is_head &= ~contest.is_lost & (is_near | ~is_contested)
        is_usable = is_head & self.trust.is_trusted[cameras]

        fixes: dict[Track, Fix] = {}
        is_used = np.zeros_like(is_usable)
        for person, track in enumerate(tracks):
            fix = evidence.fix(np.flatnonzero(is_usable & (people == person)), contest.own_misfits)
            may_leap = moment.time - track.seen_at > moment.dt + _RETRY_S
            if fix and (
                len(fix.rows) >= MIN_CAMERAS
                or (fix.score >= _MIN_LONE_SCORE and (is_near[fix.rows[0]] or may_leap))
            ):
                fixes[track], is_used[fix.rows] = fix, True
            else:
                is_waiting = _stands_hidden(track, bodies, person)
                track.unexplained_s += moment.dt / (_HIDDEN_PATIENCE if is_waiting else 1)
        self._observe(fixes, cameras, moment)
        for person, track in enumerate(tracks):
            if track in fixes:
                used = fixes[track].rows
                clear = cameras[used[~is_contested[used]]].tolist()
                track.note(fixes[track], cameras[used], moment.time, len(clear))
                rivals = np.flatnonzero(contest.is_rival[used].any(axis=0))
                track.rival_ids = {everybody[rival].id for rival in rivals}
                track.colours.learn(bodies, person, track.particles.states, clear, moment.time)
        for person, camera in np.column_stack([people, cameras])[odds < _ABSENT_ODDS].tolist():
            tracks[person].retry_at[camera] = moment.time + _RETRY_S
        record_appearance(rows, people, cameras, seen, np.flatnonzero(is_used))

        shows, agrees = np.zeros((2, *is_free.shape), bool)
        shows[people, cameras] = is_used
        places = np.array([track.seen_position for track in tracks])
        agrees[people, cameras] = is_head & evidence.agrees(places[people])
        is_person = np.array([[track.id > 0] for track in tracks])
        is_asked = is_free & (shows.sum(axis=1, keepdims=True) > shows)
        for track, missing in zip(tracks, is_asked & ~agrees, strict=True):
            track.is_missed_by = missing
        if is_person.any():
            is_asked &= is_person
            self.trust.note_strays(cameras[is_head & (is_asked & ~agrees)[people, cameras]])
            self.trust.update(is_asked.sum(axis=0), (is_asked & agrees).sum(axis=0), moment.dt)

    def _look(
        self, tracks: list[Track], bodies: BodyViews, moment: Moment
    ) -> tuple[Ints, Ints, Sightings, Bools]:
        """Describe the heads; the last result says which cameras are free to see which."""
        states = means(tracks)[:, None]
        spots = states[..., :3] + states[..., 3:] * moment.lags[:, None]
        is_free, is_due = np.zeros((2, *spots.shape[:2]), bool)
        for person, track in enumerate(tracks):
            is_held = track.fixed_at > moment.time - moment.dt - _RETRY_S
            for index in moment.views:
                if not is_held:
                    spots[person, index] += self._detour(track, index, moment)
                is_due[person, index] = not is_held or track.retry_at.get(index, 0) <= moment.time
        for index, view in moment.views.items():
            is_free[:, index] = bodies.is_head_clear[index] & view.camera.sees(spots[:, index])
        people, cameras = np.nonzero(is_free & is_due)
        ups = np.array([track.up for track in tracks])[people] + _UPRIGHT_BIAS * UP
        seen = look(self._describer, moment.views, cameras, spots[people, cameras], ups)
        return people, cameras, seen, is_free

    def _detour(self, track: Track, camera: int, moment: Moment) -> Floats | float:
        """Where else a camera might try, for a head that no two views hold in place."""
        if moment.time - track.seen_at > moment.dt + _RETRY_S:
            states = track.particles.states
            return states[self._rng.integers(len(states)), :3] - track.position
        if camera in track.cameras or self._rng.random() < _STAYING_SHARE:
            return 0.0
        # Along the ray that holds it, as a head's size may mislead for as long as it is seen.
        reach = track.position - self._origins[track.cameras[0]]
        doubt = min(_RANGE_DOUBT, _DOUBT_PER_S * (moment.time - track.fixed_at))
        return reach * self._rng.uniform(-doubt, doubt)

    def _observe(self, fixes: dict[Track, Fix], cameras: Ints, moment: Moment) -> None:
        if self._settings.head_fit == "contour":
            centres = [
                fit_sphere([moment.views[index] for index in cameras[fix.rows]], track.position)
                for track, fix in fixes.items()
            ]
            informations = [_CONTOUR_INFORMATION] * len(fixes)
        else:
            centres = [fix.position for fix in fixes.values()]
            informations = [fix.information for fix in fixes.values()]
        clouds = [track.particles for track in fixes]
        particles.observe(clouds, np.array(centres), np.array(informations))


def body_views(moment: Moment, tracks: list[Track], others: list[Track]) -> BodyViews:
    """These tracks' bodies. Candidates may be nobody, so they hide nobody."""
    is_solid = np.array([track.id > 0 for track in tracks + others])
    return BodyViews(moment.views, means(tracks + others)[:, :3], is_solid, len(tracks))


def _stands_hidden(track: Track, bodies: BodyViews, person: int) -> bool:
    """Whether somebody has stepped in front of a person who was standing still."""
    return track.seen_speed < _STILL_SPEED and any(
        not bodies.is_head_clear[index][person]
        for index in track.cameras.tolist()
        if index in bodies.views
    )
