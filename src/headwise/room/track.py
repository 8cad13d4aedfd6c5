"""What is known of one head, and whether that is enough to believe in it."""

import math

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.geometry.rig import MAX_CAMERAS, MIN_CAMERAS, UP
from headwise.room.agreement import Fix
from headwise.room.colours import ColourModel
from headwise.room.particles import Particles

# Support, clarity and spread are running means of a `Fix`'s. A candidate is believed at once on
# overwhelming support. Otherwise it must face some clear way, or move: a lamp does neither. One
# that a single camera sees must be very clear, and stir: a portrait on the wall does not.
_OVERWHELMING, _GOOD, _FAIR, _FEEBLE = 14.0, 9.0, 6.0, 2.0
LONE_CLARITY = 7.0
_LEGIBLE_SPREAD, LONE_SPREAD = math.radians(17), math.radians(25)
_SUPPORT_MEMORY_S, _LEAN_MEMORY_S, _SIZE_MEMORY_S = 0.7, 0.1, 1.0
_TRIAL_S, _LONE_TRIAL_S, _LONGEST_LONE_TRIAL_S = 0.1, 0.25, 2.5
_MOVED_M, _STIRRED_DEVIATIONS, _STIRRED_TURN = 0.25, 0.8, math.radians(9)
_LIFELESS_S = 2.0
_LARGEST_LOG_SIZE, _SHARED_SIZE, _SIZE_PRIOR_S = 0.2, 0.7, 0.3


class Track:
    """Times are in seconds. A candidate has no id until it is believed."""

    def __init__(
        self, particles: Particles, colours: ColourModel, fix: Fix, cameras: Ints, time: float
    ) -> None:
        self.id = 0
        self.particles, self.colours = particles, colours
        self.support, self.clarity, self.spread = fix.score, fix.clarity, fix.spread
        self.log_sizes = np.zeros(MAX_CAMERAS)  # in each camera, over an average head's
        self.standing = 0.0  # a running mean of the views, up to two, that no rival could claim
        self.rival_ids: set[int] = set()  # of the people who could claim its last sightings
        self.up = UP  # for crops: the descriptor reads a leaning head best if it stands upright
        self.cameras = cameras  # that last saw it
        self.retry_at: dict[int, float] = {}  # for cameras that looked in vain
        self.started_at = self.seen_at = self._stirred_at = time
        self.fixed_at = time if len(cameras) >= MIN_CAMERAS else -math.inf  # two views agreed
        self.against_body_at = -math.inf  # when its lone camera last saw it on somebody's trunk
        self.unexplained_s = 0.0  # unseen, with nobody in the way
        self.is_missed_by = np.zeros(MAX_CAMERAS, bool)  # though other cameras see it
        self.seen_speed = 0.0
        self.first_position = self.seen_position = self.fixed_position = self.position
        self._rest, self._sized_s, self._began_alone = fix, 0.0, self.is_lone

    @property
    def position(self) -> Floats:
        return self.particles.mean[:3]

    @property
    def is_weak(self) -> bool:
        return self.support < _FAIR

    @property
    def is_lone(self) -> bool:
        """Whether only one camera at a time has ever seen it."""
        return self.fixed_at < self.started_at

    def note(self, fix: Fix, cameras: Ints, time: float, undisputed: int) -> None:
        """`undisputed` counts the sightings that could be nobody else's."""
        elapsed_s = time - self.seen_at
        rate = -math.expm1(-elapsed_s / min(time - self.started_at + _TRIAL_S, _SUPPORT_MEMORY_S))
        self.support += rate * (fix.score - self.support)
        self.clarity += rate * (fix.clarity - self.clarity)
        self.spread += rate * (fix.spread - self.spread)
        self.standing -= math.expm1(-elapsed_s / _SUPPORT_MEMORY_S) * (
            min(undisputed, MIN_CAMERAS) - self.standing
        )
        self.up = self.up - math.expm1(-elapsed_s / _LEAN_MEMORY_S) * (fix.crown - self.up)
        self.seen_at, self.seen_position, self.cameras = time, fix.position, cameras
        self.unexplained_s, self.seen_speed = 0.0, math.hypot(*self.particles.mean[3:])
        if len(cameras) >= MIN_CAMERAS:
            self.fixed_at, self.fixed_position = time, fix.position
        if undisputed >= MIN_CAMERAS:
            self._learn_size(fix, min(elapsed_s, _TRIAL_S))
        if time - self.started_at < _TRIAL_S:  # its crops are still settling
            self._rest = fix
        elif _has_stirred(self._rest, fix):
            self._rest, self._stirred_at = fix, time

    def succeed(self, known: "Track") -> None:
        """Take over from an earlier track of the same person."""
        self.id = known.id
        self.log_sizes, self._sized_s = known.log_sizes, known._sized_s
        self.colours.fill_from(known.colours)

    def is_borne_out(self, time: float) -> bool:
        """Whether several cameras make it a person."""
        if self.support >= _OVERWHELMING:
            return True
        if self.fixed_at < time or time - self.started_at < _TRIAL_S:
            return False
        has_moved = math.dist(self.position, self.first_position) > _MOVED_M
        if self.support >= _GOOD:
            return has_moved or self.spread < _LEGIBLE_SPREAD
        # One camera alone gives fair support, and a moment's second view then proves nothing.
        return has_moved and self.support >= _FAIR and not self._began_alone

    def is_lifelike(self, time: float) -> bool:
        """Whether one camera could."""
        is_alive = self.seen_at == time and self._stirred_at > self.started_at
        is_clear = self.clarity >= LONE_CLARITY and self.spread < LONE_SPREAD
        return is_alive and is_clear and time - self.started_at >= _LONE_TRIAL_S

    def has_failed_trial(self, time: float) -> bool:
        if time - self.fixed_at <= _TRIAL_S:
            return False
        return (
            time - self.seen_at > _LONE_TRIAL_S
            or time - self.started_at > _LONGEST_LONE_TRIAL_S
            or self.clarity < LONE_CLARITY
        )

    def is_ghost(self, time: float) -> bool:
        """Whether it has slid onto something that is only a little like a head."""
        is_lifeless = time - self._stirred_at > _LIFELESS_S
        if self.is_lone and self.clarity < LONE_CLARITY - 2:
            return True
        return self.support < _FEEBLE or (is_lifeless and self.support < _FAIR - 1)

    def _learn_size(self, fix: Fix, elapsed_s: float) -> None:
        """Its own size gives a lone camera its distance far better than an average one does.

        Hair and hats look larger from some sides, so each camera has its own.
        """
        self._sized_s = min(self._sized_s + elapsed_s, _SIZE_MEMORY_S)
        seen = np.minimum(np.maximum(fix.log_sizes, -_LARGEST_LOG_SIZE), _LARGEST_LOG_SIZE)
        sizes = np.full(MAX_CAMERAS, _SHARED_SIZE * seen.sum() / len(seen))
        sizes[self.cameras] = (sizes[0] + seen) / 2
        self.log_sizes += elapsed_s / (self._sized_s + _SIZE_PRIOR_S) * (sizes - self.log_sizes)


def means(tracks: list[Track]) -> Floats:
    """Rows of position and velocity."""
    return np.array([track.particles.mean for track in tracks]).reshape(-1, 6)


def _has_stirred(rest: Fix, fix: Fix) -> bool:
    # Weighing twice leaves only what is sharply measured: a lone camera's distances wander.
    pull = fix.information @ (fix.position - rest.position)
    return bool(
        pull @ pull > _STIRRED_DEVIATIONS**2 * fix.information.trace() / 2
        or np.dot(rest.facing, fix.facing) < math.cos(max(_STIRRED_TURN, fix.spread))
    )
