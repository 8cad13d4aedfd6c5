"""Following known heads from one frame set to the next."""

import numpy as np
from numpy.random import Generator

from headwise.arrays import Bools, Floats, Ints
from headwise.geometry.rig import UP, Rig
from headwise.room import particles
from headwise.room.agreement import Fix
from headwise.room.appearance import record_appearance
from headwise.room.claims import Claims
from headwise.room.colours import BodyViews
from headwise.room.contour_fit import fit_sphere
from headwise.room.moment import Moment
from headwise.room.settings import TrackerSettings
from headwise.room.track import Track, means
from headwise.room.trust import CameraTrust
from headwise.vision.describer import Describer
from headwise.vision.sightings import Sightings, look

_COLOUR_RESOLUTION_M = 0.05  # the coarse body shape cannot tell nearer particles apart
_STAYING_SHARE, _RANGE_DOUBT, _DOUBT_PER_S = 0.3, 0.11, 0.15  # shares of the distance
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
        bodies = body_views(moment, tracks, others)
        self._weigh(tracks, bodies, moment)
        people, cameras, seen, is_free = self._look(tracks, bodies, moment)
        claims = Claims(tracks + others, people, cameras, seen, moment.lags)
        is_usable = claims.is_head & self.trust.is_trusted[cameras]
        fixes: dict[int, Fix] = {}
        for person, track in enumerate(tracks):
            if fix := claims.fix(person, is_usable, may_leap=_is_astray(track, moment)):
                fixes[person] = fix
            else:
                is_waiting = _stands_hidden(track, bodies, person)
                track.unexplained_s += moment.dt / (_HIDDEN_PATIENCE if is_waiting else 1)
        self._observe({tracks[person]: fix for person, fix in fixes.items()}, cameras, moment)

        is_used = np.zeros_like(is_usable)
        for person, fix in fixes.items():
            track, undisputed = tracks[person], claims.undisputed_cameras(fix)
            track.note(fix, cameras[fix.rows], moment.time, len(undisputed))
            track.rival_ids = claims.rival_ids(fix)
            track.colours.learn(bodies, person, track.particles.states, undisputed, moment.time)
            is_used[fix.rows] = True
        for person, camera in np.column_stack([people, cameras])[claims.is_absent].tolist():
            tracks[person].retry_at[camera] = moment.time + _RETRY_S
        record_appearance(rows, people, cameras, seen, np.flatnonzero(is_used))
        self._judge_cameras(tracks, claims, is_free, is_used, moment.dt)

    def _weigh(self, tracks: list[Track], bodies: BodyViews, moment: Moment) -> None:
        for person, track in enumerate(tracks):
            cloud = track.particles
            if cloud.spread_m > _COLOUR_RESOLUTION_M or self._settings.head_fit == "contour":
                views = moment.views.keys() & track.cameras.tolist()
                cloud.weigh(track.colours.log_likelihoods(bodies, person, cloud.states, views))

    def _judge_cameras(
        self, tracks: list[Track], claims: Claims, is_free: Bools, is_used: Bools, dt: float
    ) -> None:
        """A camera is asked about each head that it is free to see and another has just seen."""
        at = claims.people, claims.cameras
        shows, agrees = np.zeros((2, *is_free.shape), bool)
        shows[at] = is_used
        agrees[at] = claims.agree_with(np.array([track.seen_position for track in tracks]))
        is_asked = is_free & (shows.sum(axis=1, keepdims=True) > shows)
        for track, missing in zip(tracks, is_asked & ~agrees, strict=True):
            track.is_missed_by = missing
        is_asked &= np.array([[track.id > 0] for track in tracks])
        if is_asked.any():
            self.trust.note_strays(claims.cameras[claims.is_head & (is_asked & ~agrees)[at]])
            self.trust.update(is_asked.sum(axis=0), (is_asked & agrees).sum(axis=0), dt)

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
        if _is_astray(track, moment):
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
            informations: list[Floats] = [_CONTOUR_INFORMATION] * len(fixes)
        else:
            centres = [fix.position for fix in fixes.values()]
            informations = [fix.information for fix in fixes.values()]
        clouds = [track.particles for track in fixes]
        particles.observe(clouds, np.array(centres), np.array(informations))


def body_views(moment: Moment, tracks: list[Track], others: list[Track]) -> BodyViews:
    """These tracks' bodies. Candidates may be nobody, so they hide nobody."""
    is_solid = np.array([track.id > 0 for track in tracks + others])
    return BodyViews(moment.views, means(tracks + others)[:, :3], is_solid, len(tracks))


def _is_astray(track: Track, moment: Moment) -> bool:
    """Whether it has been out of sight for longer than a lost frame explains."""
    return moment.time - track.seen_at > moment.dt + _RETRY_S


def _stands_hidden(track: Track, bodies: BodyViews, person: int) -> bool:
    """Whether somebody has stepped in front of a person who was standing still."""
    return track.seen_speed < _STILL_SPEED and any(
        not bodies.is_head_clear[index][person]
        for index in track.cameras.tolist()
        if index in bodies.views
    )
