"""The stage that follows every head through the room."""

from collections.abc import Mapping

import numpy as np

from headwise.geometry.rig import MIN_CAMERAS, UP, Rig
from headwise.records import NANOSECONDS, FrameSet, Table, set_positions
from headwise.room import particles
from headwise.room.agreement import Evidence
from headwise.room.colours import ColourModel
from headwise.room.finder import Discovery, HeadFinder
from headwise.room.follower import Follower, body_views
from headwise.room.lone_heads import LoneHeads, is_displaced
from headwise.room.moment import Moment
from headwise.room.settings import TrackerSettings
from headwise.room.tables import head_type
from headwise.room.track import Track, means
from headwise.room.tracks import Tracks
from headwise.room.views import ViewMatcher
from headwise.vision.describer import Describer
from headwise.vision.retouch import Retouch
from headwise.vision.sightings import look

_LONGEST_STEP_S = 2.0
_CALM_PACE = 0.5  # a newcomer shows in several cameras, so one of them soon looks


class HeadTracker:
    """Frame sets in, `heads` out. It starts afresh when time runs backwards."""

    def __init__(
        self,
        rig: Rig,
        settings: TrackerSettings | None = None,
        retouches: Mapping[str, Retouch] | None = None,
    ) -> None:
        self._rig, self._settings = rig, settings or TrackerSettings()
        self._match, self._describer = ViewMatcher(rig, retouches), Describer()
        self._finder = HeadFinder(self._describer, self._settings)
        self._tracks = Tracks(self._settings)
        self._row_type = head_type(len(rig.cameras))
        self._lone = LoneHeads(rig)
        self._restart(None)

    @property
    def distrusted(self) -> dict[str, str]:
        """The cameras that disagree with the rest and are not in use, each with the reason."""
        return self._trust.distrusted

    def step(self, frame_set: FrameSet) -> Table:
        moment = self._advance(frame_set)
        rows = self._follow(self._tracks.followed, moment)
        if found := self._search(moment):
            self._tracks.candidates += found
            rows.update(self._follow(found, moment))
        self._tracks.review(moment.time, self._may_stand_alone)
        return Table(frame_set.stamp_ns, self._report(self._tracks.people, rows))

    def rehearse(self, frame_set: FrameSet) -> Table:
        """Follow a made-up head once, which loads all the compiled code."""
        moment, camera = self._advance(frame_set), self._rig.cameras[0]
        cameras = np.zeros(1, int)
        spot = camera.position + 3 * camera.rotation[2]
        seen = look(self._describer, moment.views, cameras, spot[None], UP)
        fix = Evidence(seen).fix(np.zeros(1, int))
        assert fix is not None
        track = self._acquaint(Discovery(fix, cameras, seen.origins), moment)
        rows = self._follow([track], moment)
        self._restart(None)
        return Table(frame_set.stamp_ns, self._report([track], rows))

    def _restart(self, first_ns: int | None) -> None:
        self._first_ns, self._time = first_ns, 0.0
        self._rng = np.random.default_rng(self._settings.seed)
        self._follower = Follower(self._rig, self._describer, self._settings, self._rng)
        self._trust = self._follower.trust
        self._tracks.clear()
        self._finder.reset()

    def _advance(self, frame_set: FrameSet) -> Moment:
        views, stamp_ns = self._match(frame_set), frame_set.stamp_ns
        if self._first_ns is None or (stamp_ns - self._first_ns) / NANOSECONDS < self._time:
            self._restart(stamp_ns)
        before, self._time = self._time, (stamp_ns - (self._first_ns or 0)) / NANOSECONDS
        lags = np.zeros(len(self._rig.cameras))
        for frame in frame_set.frames:
            lags[self._rig.names.index(frame.camera)] = (frame.stamp_ns - stamp_ns) / NANOSECONDS
        clouds = [track.particles for track in self._tracks.followed]
        particles.predict(clouds, min(self._time - before, _LONGEST_STEP_S))
        return Moment(views, lags, self._time, self._time - before)

    def _follow(self, tracks: list[Track], moment: Moment) -> dict[Track, np.ndarray]:
        """Each track's row of `heads`."""
        rows = np.zeros(len(tracks), self._row_type)
        if tracks:
            others = [person for person in self._tracks.people if person not in tracks]
            self._follower.follow(tracks, others, moment, rows)
        return dict(zip(tracks, rows, strict=True))

    def _search(self, moment: Moment) -> list[Track]:
        """Candidates for the heads that no track is fixed on."""
        tracks = self._tracks
        views = {i: view for i, view in moment.views.items() if self._trust.is_trusted[i]}
        known = means([track for track in tracks.followed if track.fixed_at == moment.time])
        pace = _CALM_PACE if tracks.are_calm(moment.time) else 1.0
        found = self._finder.find(views, moment.time, known[:, :3], pace)
        strays = self._finder.strays(means(tracks.followed)[:, :3])
        displaced = [t for t in tracks.candidates if is_displaced(t, tracks.people)]
        self._trust.note_strays([stray.cameras[0] for stray in strays])
        self._trust.note_strays([track.cameras[0] for track in displaced])
        if self._settings.min_views < MIN_CAMERAS:
            found += [stray for stray in strays if self._lone.is_in_room(stray.fix.position)]
        return [self._acquaint(each, moment) for each in found]

    def _may_stand_alone(self, track: Track) -> bool:
        return (
            self._settings.min_views < MIN_CAMERAS
            and self._trust.is_vouched_for(track.cameras[0])
            and self._lone.is_somebody_new(track, self._tracks.followed)
        )

    def _acquaint(self, found: Discovery, moment: Moment) -> Track:
        """A track for a new head, with its colours from the cameras that saw it."""
        fix, covariance = found.fix, np.linalg.inv(found.fix.information)
        cloud = particles.Particles(self._rng, self._settings.particles, fix.position, covariance)
        track = Track(cloud, ColourModel(len(self._rig.cameras)), fix, found.cameras, moment.time)
        bodies = body_views(moment, [track], self._tracks.people)
        track.colours.learn(bodies, 0, cloud.states, found.cameras.tolist(), moment.time)
        return track

    def _report(self, tracks: list[Track], rows: dict[Track, np.ndarray]) -> np.ndarray:
        table, states = np.zeros(len(tracks), self._row_type), means(tracks)
        for index, track in enumerate(tracks):
            table[index] = rows[track]
        table["id"] = [track.id for track in tracks]
        set_positions(table, states[:, :3])
        table["vx"], table["vy"], table["vz"] = states[:, 3:].T
        table["uncertainty"] = [track.particles.spread_m for track in tracks]
        return table
