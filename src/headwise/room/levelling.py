"""Turning a rig z-up, whatever frame it was calibrated in.

The mounts suggest a few directions, as cameras stand upright, on their sides or upside down.
Heads are searched for about each, and the one that shows them best is taken. Their crowns, and
the plane that they move in, then settle what the mounts leave open.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from headwise.arrays import Floats
from headwise.geometry import upright
from headwise.geometry.camera import Camera
from headwise.geometry.level import ASSUMED, BY_MODEL, BY_MOUNTS, BY_PEOPLE, GIVEN, Level, parse_up
from headwise.geometry.rig import MIN_CAMERAS, UP, Rig
from headwise.records import NANOSECONDS, FrameSet
from headwise.room.finder import HeadFinder
from headwise.room.pan_model import PanModel
from headwise.room.settings import TrackerSettings
from headwise.room.views import ViewMatcher
from headwise.vision.describer import Describer
from headwise.vision.sightings import look

_MOMENTS_S = (0.0, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 20.0)
_MOST_CANDIDATES, _ENOUGH_MOMENTS = 6, 3
_SAME_CANDIDATE = np.radians(25)
_CLEAR_LEAD = 15.0  # in the summed log odds of heads
_LEAST_ROLL_ERROR, _HEAD_LEAN, _SEARCHED_LEAN = np.radians([3.0, 20.0, 45.0])
_PITCH_SPREAD, _HEAD_HEIGHT_SPREAD_M = np.radians(15), 0.25
_NEAR_AXIS, _NEAR_Z = np.radians(6), np.radians([10.0, 30.0])


def needs_people(rig: Rig, up: str = "auto") -> bool:
    """Whether `level_rig` would look at footage."""
    is_open = _is_auto(up) and rig.level.source == ASSUMED
    return is_open and not upright.is_plainly_z_up(rig.cameras, rig.rolls_deg)


def level_rig(
    rig: Rig,
    frame_sets: Iterable[FrameSet] | None = None,
    up: str = "auto",
    model: PanModel | None = None,
) -> Rig:
    """The rig in a z-up frame; `rig.level` says what was decided, and leads back.

    `up` is `auto`, an axis such as `-y`, or three numbers. A rig that is plainly z-up, or already
    levelled, comes back as it is. With a `model`, it is levelled as it was for training.
    """
    own = rig.unlevelled()
    if not _is_auto(up):
        return own.levelled(upright.level_about(parse_up(up), own.cameras, GIVEN))
    if not needs_people(rig):
        return rig
    if model and model.camera_names == own.names:
        return own.levelled(_as_trained(own, model))
    candidates = _candidates(own)
    if found := _by_people(own, candidates, frame_sets or ()):
        return own.levelled(upright.level_about(_refined(own, found), own.cameras, BY_PEOPLE))
    upward = _tidied(candidates[0], _NEAR_AXIS) if upright.look_up_along_z(own.cameras) else UP
    return own.levelled(upright.level_about(upward, own.cameras, BY_MOUNTS))


def _is_auto(up: str) -> bool:
    return up.strip().lower() in ("auto", "")


def _as_trained(own: Rig, model: PanModel) -> Level:
    rotations = np.stack([camera.rotation for camera in own.cameras])
    upward = np.einsum("ni,nij->j", model.camera_poses[:, :3, 2], rotations)
    upward = _tidied(upward / np.linalg.norm(upward), _NEAR_AXIS / 2)
    x, y, z = upward.tolist()
    floor = np.mean(own.positions @ upward - model.camera_poses[:, 3, 2])
    return Level((x, y, z), 0.0 if z == 1 else round(float(floor), 2), BY_MODEL)


def _candidates(rig: Rig) -> list[Floats]:
    """Distinct directions that may be up, the one that the calibration suggests first."""
    cameras = rig.cameras
    rolls = upright.known_rolls(cameras, rig.rolls_deg)
    stated = upright.mounted_up(cameras, rolls)
    turned = [upright.mounted_up(cameras, rolls + k * np.pi / 2) for k in (2, 1, 3)]
    edges = [sign * c.rotation[row] for c in cameras for row in (0, 1) for sign in (1, -1)]
    mixed = [upright.mounted_up(cameras, _quarter_turns(edge, cameras)) for edge in edges]
    backwards = -upright.forwards(cameras).sum(axis=0) + 1e-9  # for cameras on the ceiling
    others = sorted([*turned, *mixed], key=lambda up: round(_roll_error(up, cameras), 3))
    others = [UP, *others, backwards / np.linalg.norm(backwards)]
    kept = [stated]
    for up in others:
        if upright.could_be_up(up, cameras) and np.max(kept @ up) < np.cos(_SAME_CANDIDATE):
            kept.append(up)
    return kept[:_MOST_CANDIDATES]


def _quarter_turns(up: Floats, cameras: Sequence[Camera]) -> Floats:
    return np.round(upright.rolls_about(up, cameras) / (np.pi / 2)) * np.pi / 2


def _roll_error(up: Floats, cameras: Sequence[Camera]) -> float:
    """How far the horizons are from level, if each camera is mounted at some quarter turn."""
    slopes = upright.horizons(cameras, _quarter_turns(up, cameras)) @ up
    return float(np.sqrt(np.mean(np.square(slopes))))


class _Trial:
    """The heads that show if one direction is taken for up, in the calibration's frame."""

    def __init__(self, rig: Rig, up: Floats, describer: Describer) -> None:
        self.up, self.score, self.moments = up, 0.0, 0
        self.heads: list[Floats] = []
        self.level_lines: list[Floats] = []  # across each crown, and so level if it is upright
        self._level = upright.level_about(up, rig.cameras, ASSUMED)
        self._match, self._describer = ViewMatcher(rig.levelled(self._level)), describer

    def search(self, finder: HeadFinder, frame_set: FrameSet) -> None:
        views = self._match(frame_set)
        finder.reset()
        discoveries = finder.find(views, 0.0, np.empty((0, 3)))
        self.moments += bool(discoveries)
        for found in discoveries:
            spots = np.tile(found.fix.position, (len(found.cameras), 1))
            seen = look(self._describer, views, found.cameras, spots, UP)
            self.score += found.fix.score
            self.heads.append(self._level.points_out(found.fix.position))
            self.level_lines.extend(np.cross(seen.crowns, seen.rays) @ self._level.axes)


def _by_people(rig: Rig, candidates: list[Floats], frame_sets: Iterable[FrameSet]) -> _Trial | None:
    describer = Describer()
    finder = HeadFinder(describer, TrackerSettings())
    trials = [_Trial(rig, up, describer) for up in candidates]
    for frame_set in sample_moments(frame_sets):
        for trial in trials:
            trial.search(finder, frame_set)
        best = max(trial.score for trial in trials)
        trials = [trial for trial in trials if trial.score > best - _CLEAR_LEAD]
        if max(trial.moments for trial in trials) >= _ENOUGH_MOMENTS:
            break
    chosen = max(trials, key=lambda trial: trial.score)
    return chosen if chosen.heads else None


def sample_moments(frame_sets: Iterable[FrameSet]) -> Iterator[FrameSet]:
    """The frame sets that levelling looks at: ever further apart, as a room may start empty."""
    due, start_ns = list(_MOMENTS_S), None
    for frame_set in frame_sets:
        start_ns = frame_set.stamp_ns if start_ns is None else start_ns
        elapsed_s = abs(frame_set.stamp_ns - start_ns) / NANOSECONDS
        if elapsed_s >= due[0] and len(frame_set.frames) >= MIN_CAMERAS:
            yield frame_set
            due.pop(0)
        if not due or elapsed_s > 2 * _MOMENTS_S[-1]:
            return


def _refined(rig: Rig, trial: _Trial) -> Floats:
    """The direction most nearly square to all that should be level, each weighed by its error."""
    lines, strides = np.array(trial.level_lines), trial.heads - np.mean(trial.heads, axis=0)
    # Sightings of one person share that person's lean, so moments add nothing and people do.
    people = len(trial.heads) / trial.moments
    information = 2 * people * lines.T @ lines / len(lines) / _HEAD_LEAN**2
    information += strides.T @ strides / trial.moments / _HEAD_HEIGHT_SPREAD_M**2
    information += (np.eye(3) - np.outer(trial.up, trial.up)) / _SEARCHED_LEAN**2
    forwards = upright.forwards(rig.cameras)
    swings = forwards - forwards.mean(axis=0)  # cameras are pitched about alike
    information += swings.T @ swings / _PITCH_SPREAD**2
    rough, _ = _squarest(information, trial.up)
    rolls = _quarter_turns(rough, rig.cameras)
    horizons, mounted = upright.horizons(rig.cameras, rolls), upright.mounted_up(rig.cameras, rolls)
    # Any two horizons fit some direction exactly, so the people judge how level they are too.
    squares = np.sum(np.square(horizons @ mounted)) + np.mean(np.square(horizons @ rough))
    roll_error = max(np.sqrt(squares / (len(horizons) - 1)), _LEAST_ROLL_ERROR)
    up, error = _squarest(information + horizons.T @ horizons / roll_error**2, rough)
    if up[2] > np.cos(np.clip(3 * error, *_NEAR_Z)):  # far more calibrations are z-up than near it
        return UP
    # The mounts alone give one answer for every recording, so that one pan model serves them all.
    up = mounted if mounted @ up > np.cos(_NEAR_AXIS) else up
    return _tidied(up, max(error, _NEAR_AXIS))


def _squarest(information: Floats, near: Floats) -> tuple[Floats, float]:
    """Least squares among directions `near` one, and the standard error.

    The free minimum would slide to the line of sight, which is square to all that a view shows.
    """
    up = np.linalg.solve(information + 1e-6 * np.eye(3), near)
    return up / np.linalg.norm(up), float(np.linalg.eigvalsh(information)[1] ** -0.5)


def _tidied(up: Floats, tolerance: float) -> Floats:
    """An axis of the calibration, if one is as near as the estimate's error."""
    nearest = np.argmax(np.abs(up))
    if abs(up[nearest]) < np.cos(tolerance):
        return up
    return np.eye(3)[nearest] * np.sign(up[nearest]) + 0.0
