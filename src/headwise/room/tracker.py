"""The stage that follows every head through the room."""

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.geometry.rig import MIN_CAMERAS, UP, Rig
from headwise.geometry.triangulation import distance_to_rays
from headwise.records import NANOSECONDS, FrameSet, Table, set_positions
from headwise.room.agreement import Evidence, Fix
from headwise.room.appearance import MIN_PRESENCE, record_appearance
from headwise.room.colours import BodyViews, ColourModel
from headwise.room.contour_fit import fit_sphere
from headwise.room.finder import HeadFinder
from headwise.room.particles import Particles
from headwise.room.settings import TrackerSettings
from headwise.room.tables import head_type
from headwise.room.tracks import Track, Tracks
from headwise.room.views import ViewMatcher, Views
from headwise.vision.describer import Describer
from headwise.vision.sightings import Sightings, look

_MIN_HEAD_SHARE = 0.5
_MIN_LONE_SCORE = 1.0
_CROP_REACH_M = 0.06  # a cloud wider than this may have its head outside the crop at its mean
_UPRIGHT_BIAS = 0.5  # keeps a misread lean from turning the crops over
_TAKEN_M = 0.07
_CONTOUR_INFORMATION = np.eye(3) / 0.03**2
_LONGEST_STEP_S = 2.0


class HeadTracker:
    """Frame sets in, `heads` out. It starts afresh when time runs backwards."""

    def __init__(self, rig: Rig, settings: TrackerSettings | None = None) -> None:
        self._rig, self._settings = rig, settings or TrackerSettings()
        self._match, self._describer = ViewMatcher(rig), Describer()
        self._finder = HeadFinder(self._describer, self._settings)
        self._tracks = Tracks(self._settings)
        self._row_type = head_type(len(rig.cameras))
        self._rng = np.random.default_rng(self._settings.seed)
        self._first_ns: int | None = None
        self._time = self._previous_time = 0.0  # seconds since the first frame set

    def step(self, frame_set: FrameSet) -> Table:
        views = self._match(frame_set)
        lags = np.zeros(len(self._rig.cameras))  # of each image behind the set's stamp, seconds
        for frame in frame_set.frames:
            lag_ns = frame.stamp_ns - frame_set.stamp_ns
            lags[self._rig.names.index(frame.camera)] = lag_ns / NANOSECONDS
        self._advance(frame_set.stamp_ns)
        rows = self._follow(self._tracks.followed, views, lags)
        if found := self._search(views):
            self._tracks.candidates += found
            rows.update(self._follow(found, views, lags))
        self._tracks.review(self._time)
        return Table(frame_set.stamp_ns, self._report(self._tracks.people, rows))

    def rehearse(self, frame_set: FrameSet) -> Table:
        """Follow a made-up head once, which loads all the compiled code."""
        views, camera = self._match(frame_set), self._rig.cameras[0]
        fix = Fix(
            camera.position + 3 * camera.rotation[2], np.eye(3), np.array(list(views)), 0.0, 0.0, UP
        )
        track = self._acquaint(views, fix, fix.rows)
        self._update(track, fix, views)
        rows = self._follow([track], views, np.zeros(len(self._rig.cameras)))
        return Table(frame_set.stamp_ns, self._report([track], rows))

    @property
    def _dt(self) -> float:
        return min(self._time - self._previous_time, _LONGEST_STEP_S)

    def _advance(self, stamp_ns: int) -> None:
        if self._first_ns is None or (stamp_ns - self._first_ns) / NANOSECONDS < self._time:
            self._first_ns, self._time = stamp_ns, 0.0
            self._rng = np.random.default_rng(self._settings.seed)
            self._tracks.clear()
            self._finder.reset()
        self._previous_time, self._time = self._time, (stamp_ns - self._first_ns) / NANOSECONDS
        for track in self._tracks.followed:
            track.particles.predict(self._dt)

    def _follow(self, tracks: list[Track], views: Views, lags: Floats) -> dict[Track, np.ndarray]:
        """Weigh the particles by colour, then fit each head; return its row of `heads`."""
        rows = np.zeros(len(tracks), self._row_type)
        if tracks and views:
            bodies = self._bodies(tracks, views)
            for person, track in enumerate(tracks):
                states = track.particles.states
                track.particles.weigh(track.colours.log_likelihoods(bodies, person, states))
            means = _means(tracks)
            people, cameras, seen = self._look(tracks, views, bodies, lags)
            evidence = Evidence(seen, -means[people, 3:] * lags[cameras, None])
            is_usable = evidence.is_plausible & (seen.found.presence > MIN_PRESENCE)
            is_usable &= ~_is_anothers(seen, people, means[people, :3], bodies.solid)
            is_used = np.zeros_like(is_usable)
            for person, track in enumerate(tracks):
                fix = evidence.fix(np.flatnonzero(is_usable & (people == person)), track.position)
                if fix is None or (len(fix.rows) < MIN_CAMERAS and fix.score < _MIN_LONE_SCORE):
                    continue
                seeing = {index: views[index] for index in cameras[fix.rows].tolist()}
                self._update(track, fix, seeing)
                is_used[fix.rows] = True
                if len(seeing) >= MIN_CAMERAS:
                    track.colours.learn(bodies, person, track.particles.states, seeing, self._dt)
            record_appearance(rows, people, cameras, seen, np.flatnonzero(is_used))
        return dict(zip(tracks, rows, strict=True))

    def _bodies(self, tracks: list[Track], views: Views) -> BodyViews:
        """These tracks' bodies first. Candidates may be nobody, so they hide nobody."""
        everybody = tracks + [person for person in self._tracks.people if person not in tracks]
        is_solid = np.array([track.id > 0 for track in everybody])
        return BodyViews(views, _means(everybody)[:, :3], is_solid)

    def _look(
        self, tracks: list[Track], views: Views, bodies: BodyViews, lags: Floats
    ) -> tuple[Ints, Ints, Sightings]:
        """Describe each head in each view that is free to see it."""
        means, people, cameras, guesses = _means(tracks), [], [], []
        vague = [i for i, track in enumerate(tracks) if track.fixed_at < self._previous_time]
        for index, view in views.items():
            spots = means[:, :3] + means[:, 3:] * lags[index]
            for i in vague:
                spots[i] = self._try_elsewhere(tracks[i], spots[i], view.camera.position)
            is_clear = bodies.head_share(index)[: len(tracks)] > _MIN_HEAD_SHARE
            people.append(np.flatnonzero(is_clear & view.camera.sees(spots)))
            cameras.append(np.full(len(people[-1]), index))
            guesses.append(spots[people[-1]])
        who, which = np.concatenate(people), np.concatenate(cameras)
        ups = np.array([track.up for track in tracks])[who] + _UPRIGHT_BIAS * UP
        return who, which, look(self._describer, views, which, np.concatenate(guesses), ups)

    def _try_elsewhere(self, track: Track, spot: Floats, origin: Floats) -> Floats:
        """A random particle, if from here the cloud is too wide for one crop; else the spot."""
        states = track.particles.states[:, :3]
        ray = (spot - origin) / np.linalg.norm(spot - origin)
        if np.mean(distance_to_rays(states, origin, ray)) < _CROP_REACH_M:
            return spot
        return states[self._rng.integers(len(states))]

    def _update(self, track: Track, fix: Fix, views: Views) -> None:
        if self._settings.head_fit == "contour":
            centre = fit_sphere(list(views.values()), track.position)
            track.particles.observe(centre, _CONTOUR_INFORMATION)
        else:
            track.particles.observe(fix.position, fix.information)
        track.note(fix, self._time)

    def _search(self, views: Views) -> list[Track]:
        """Candidates for the heads that no track is fixed on."""
        known = _means([track for track in self._tracks.followed if track.fixed_at == self._time])
        found = self._finder.find(views, self._time, known[:, :3])
        return [self._acquaint(views, each.fix, each.cameras) for each in found]

    def _acquaint(self, views: Views, fix: Fix, cameras: Ints) -> Track:
        """A track for a new head, with its colours from the cameras that saw it."""
        covariance = np.linalg.inv(fix.information)
        particles = Particles(self._rng, self._settings.particles, fix.position, covariance)
        colours = ColourModel(len(self._rig.cameras))
        track = Track(particles, colours, fix.score, fix.spread, self._time)
        bodies = self._bodies([track], views)
        track.colours.learn(bodies, 0, particles.states, cameras.tolist(), 0.0)
        return track

    def _report(self, tracks: list[Track], rows: dict[Track, np.ndarray]) -> np.ndarray:
        table, means = np.array([rows[track] for track in tracks], self._row_type), _means(tracks)
        table["id"] = [track.id for track in tracks]
        set_positions(table, means[:, :3])
        table["vx"], table["vy"], table["vz"] = means[:, 3:].T
        table["uncertainty"] = [t.particles.covariance[:3, :3].trace() ** 0.5 for t in tracks]
        return table


def _means(tracks: list[Track]) -> Floats:
    return np.reshape([track.particles.mean for track in tracks], (-1, 6))


def _is_anothers(seen: Sightings, people: Ints, expected: Floats, heads: Floats) -> Bools:
    """Whether each sighting has slid onto the head of somebody who is nearer or fits it better."""
    origins = seen.origins[:, None]
    misses = distance_to_rays(heads, origins, seen.rays[:, None])
    misses[np.arange(len(people)), people] = np.inf
    own_miss = distance_to_rays(expected, seen.origins, seen.rays)[:, None]
    own_range = np.linalg.norm(expected - seen.origins, axis=1)[:, None]
    is_nearer = np.linalg.norm(heads - origins, axis=-1) < own_range
    return np.any((misses < _TAKEN_M) & (is_nearer | (misses < own_miss)), axis=1)
