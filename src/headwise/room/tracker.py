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
_MIN_LONE_PRESENCE = 0.75
_CROP_REACH_M = 0.06  # a cloud wider than this may have its head outside the crop at its mean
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
        self._restart(None)

    def step(self, frame_set: FrameSet) -> Table:
        views = self._match(frame_set)
        if self._start_ns is None or frame_set.stamp_ns < self._start_ns + round(
            self._time * NANOSECONDS
        ):
            self._restart(frame_set.stamp_ns)
        time = (frame_set.stamp_ns - (self._start_ns or 0)) / NANOSECONDS
        dt, self._time = min(time - self._time, _LONGEST_STEP_S), time
        lags = np.zeros(len(self._rig.cameras))
        for frame in frame_set.frames:
            lags[self._rig.names.index(frame.camera)] = (
                frame.stamp_ns - frame_set.stamp_ns
            ) / NANOSECONDS

        for track in self._tracks.active:
            track.particles.predict(dt)
        rows = self._follow(self._tracks.active, views, lags, dt)
        if started := self._start(views):
            rows.update(self._follow(started, views, lags, dt))
        self._tracks.retire(time)
        return Table(frame_set.stamp_ns, self._report(rows))

    def rehearse(self, frame_set: FrameSet) -> Table:
        """Follow a made-up head once, to load the compiled code."""
        views, camera = self._match(frame_set), self._rig.cameras[0]
        spot = camera.position + 3 * camera.rotation[2]
        track = Track(
            0,
            *self._acquaint(views, spot, np.eye(3), np.array(list(views)), spot[None]),
            0,
            0,
            spot,
        )
        rows = self._follow([track], views, np.zeros(len(self._rig.cameras)), 0.0)
        if self._settings.head_fit == "contour":
            fit_sphere(list(views.values()), spot)
        return Table(frame_set.stamp_ns, np.array(list(rows.values())))

    def _restart(self, stamp_ns: int | None) -> None:
        self._start_ns, self._time = stamp_ns, 0.0
        self._rng = np.random.default_rng(self._settings.seed)
        self._tracks.clear()
        self._finder.reset()

    def _follow(
        self, tracks: list[Track], views: Views, lags: Floats, dt: float
    ) -> dict[Track, np.ndarray]:
        """Weigh the particles by colour, then fit each head; return its row of `heads`."""
        rows = np.zeros(len(tracks), self._row_type)
        if tracks and views:
            everybody = tracks + [track for track in self._tracks.active if track not in tracks]
            bodies = BodyViews(views, _means(everybody)[:, :3])
            for person, track in enumerate(tracks):
                states = track.particles.states
                track.particles.weigh(track.colours.log_likelihoods(bodies, person, states))
            means = _means(everybody)
            people, cameras, seen = self._look(tracks, means, views, bodies, lags)
            evidence = Evidence(seen, -means[people, 3:] * lags[cameras, None])
            is_usable = evidence.is_plausible & (seen.found.presence > MIN_PRESENCE)
            is_usable &= ~_is_anothers(seen, people, means[:, :3])
            for person, track in enumerate(tracks):
                fix = evidence.fix(
                    np.flatnonzero(is_usable & (people == person)), means[person, :3]
                )
                if fix and (
                    len(fix.rows) > 1 or seen.found.presence[fix.rows[0]] > _MIN_LONE_PRESENCE
                ):
                    self._update(track, fix, {index: views[index] for index in cameras[fix.rows]})
                    record_appearance(rows, people, cameras, seen, fix.rows)
                    for index in cameras[fix.rows].tolist() if len(fix.rows) > 1 else ():
                        track.colours.learn(bodies, person, track.particles.states, index, dt)
        return dict(zip(tracks, rows, strict=True))

    def _look(
        self, tracks: list[Track], means: Floats, views: Views, bodies: BodyViews, lags: Floats
    ) -> tuple[Ints, Ints, Sightings]:
        """Describe each head in each view that is free to see it."""
        count = len(tracks)
        people, cameras, guesses = [], [], []
        vague = [i for i, track in enumerate(tracks) if track.is_vague]
        for index, view in views.items():
            spots = means[:count, :3] + means[:count, 3:] * lags[index]
            for person in vague:
                spots[person] = self._try_elsewhere(
                    tracks[person], spots[person], view.camera.position
                )
            is_free = view.camera.sees(spots) & (bodies.head_share(index)[:count] > _MIN_HEAD_SHARE)
            people.append(np.flatnonzero(is_free))
            cameras.append(np.full(is_free.sum(), index))
            guesses.append(spots[is_free])
        which = np.concatenate(cameras)
        return (
            np.concatenate(people),
            which,
            look(self._describer, views, which, np.vstack(guesses), UP),
        )

    def _try_elsewhere(self, track: Track, spot: Floats, origin: Floats) -> Floats:
        """A random particle, if from here the cloud is too wide for one crop; else the spot."""
        states = track.particles.states[:, :3]
        ray = (spot - origin) / np.linalg.norm(spot - origin)
        if np.mean(distance_to_rays(states, origin, ray)) < _CROP_REACH_M:
            return spot
        return states[self._rng.integers(len(states))]

    def _update(self, track: Track, fix: Fix, views: Views) -> None:
        if self._settings.head_fit == "contour":
            centre = fit_sphere(list(views.values()), track.particles.mean[:3])
            track.particles.observe(centre, _CONTOUR_INFORMATION)
        else:
            track.particles.observe(fix.position, fix.information)
        track.seen_at = self._time
        if len(views) >= MIN_CAMERAS:
            track.fixed_at, track.fixed_position = self._time, fix.position

    def _start(self, views: Views) -> list[Track]:
        """Search for heads; return the tracks that were started or found again."""
        known = _means([t for t in self._tracks.active if t.fixed_at == self._time])[:, :3]
        started = []
        for found in self._finder.find(views, self._time, known):
            fix = found.fix
            models = self._acquaint(views, fix.position, fix.information, found.cameras, known)
            if track := self._tracks.admit(*models, self._time):
                started.append(track)
        return started

    def _acquaint(
        self, views: Views, position: Floats, information: Floats, cameras: Ints, others: Floats
    ) -> tuple[Particles, ColourModel]:
        """A filter for a new head, and its colours from the cameras that saw it."""
        covariance = np.linalg.inv(information)
        particles = Particles(self._rng, self._settings.particles, position, covariance)
        colours = ColourModel(len(self._rig.cameras))
        bodies = BodyViews(views, np.vstack([position, others]))
        for index in cameras.tolist():
            colours.learn(bodies, 0, particles.states, index, 0.0)
        return particles, colours

    def _report(self, rows: dict[Track, np.ndarray]) -> np.ndarray:
        tracks = self._tracks.active
        table, means = np.array([rows[track] for track in tracks], self._row_type), _means(tracks)
        table["id"] = [track.id for track in tracks]
        set_positions(table, means[:, :3])
        table["vx"], table["vy"], table["vz"] = means[:, 3:].T
        table["uncertainty"] = [np.sqrt(np.trace(t.particles.covariance[:3, :3])) for t in tracks]
        return table


def _means(tracks: list[Track]) -> Floats:
    return np.reshape([track.particles.mean for track in tracks], (-1, 6))


def _is_anothers(seen: Sightings, people: Ints, heads: Floats) -> Bools:
    """Whether each sighting has slid onto the head of somebody nearer to the camera."""
    origins, own = seen.origins[:, None], (np.arange(len(people)), people)
    misses = distance_to_rays(heads, origins, seen.rays[:, None])
    ranges = np.linalg.norm(heads - origins, axis=-1)
    is_nearer = ranges < ranges[own][:, None]
    is_better = misses < misses[own][:, None]
    return np.any((misses < _TAKEN_M) & (is_nearer | is_better), axis=1)
