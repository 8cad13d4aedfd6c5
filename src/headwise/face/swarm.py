"""The stage that places every drone around the operator."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import median_high

import numpy as np

from headwise.errors import InputError
from headwise.face.swarm_heads import Head, find_heads
from headwise.face.swarm_operator import OperatorChoice
from headwise.face.swarm_places import drone_row, view_cost
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import DRONE_STATE, MAX_NAME_BYTES, OPERATOR, Fix, SwarmState
from headwise.face.swarm_timeline import Timeline
from headwise.face.swarm_views import DroneView, Vantage, check_faces, sightings_of
from headwise.face.tables import FACE_STATE
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import find_camera
from headwise.geometry.upright import OPTICAL_AXES, level_axes
from headwise.records import NANOSECONDS, Table, set_positions

_WORLD = ""  # the frame that drones of known pose share; each other drone has one by its name
_UNKNOWN_PITCH_SPREAD = math.radians(10)
_BEST_VIEW_MARGIN = math.radians(5)  # or two like views would trade the title at every frame


class SwarmFusion:
    """Each drone's `FACE_STATE` table in, its place around the operator out.

    Drones of known pose pool their views into one head, which places them all. Each other drone
    is placed by its own view, levelled by its own roll and pitch. `fixed` are cameras whose poses
    are known from calibration, and `rolls_deg` names those on their sides. `level` has rows pan's
    zero, left and up, in the frame of the poses.
    """

    def __init__(
        self,
        settings: FusionSettings | None = None,
        fixed: Sequence[Camera] = (),
        rolls_deg: Mapping[str, float] | None = None,
    ) -> None:
        self._settings = settings = settings or FusionSettings()
        self._fixed, self._named = fixed, settings.named_faces()
        self.level = level_axes(settings.up, fixed, rolls_deg or {})
        self._max_age_ns = round(settings.max_age * NANOSECONDS)
        self._attitudes: dict[str, Timeline] = defaultdict(lambda: Timeline(settings.max_age))
        self._poses: dict[str, Timeline] = defaultdict(lambda: Timeline(settings.max_age))
        self._choices: dict[str, OperatorChoice] = defaultdict(
            lambda: OperatorChoice(settings.operator_memory)
        )
        self._views: dict[str, DroneView] = {}
        self._costs: dict[str, float] = {}  # of the views that show the operator
        self._best = ""

    def note(self, fix: Fix) -> None:
        """Take an attitude or a pose, before the pictures of its time."""
        (self._attitudes if fix.position is None else self._poses)[fix.drone].add(fix)

    def step(self, faces: Mapping[str, Table]) -> SwarmState:
        """Take the new tables of one or more drones. No other drone gets a row."""
        for drone, table in faces.items():
            check_name(drone)
            check_faces(drone, table)
        now_ns = self._now([table.stamp_ns for table in faces.values()])
        for drone, view in list(self._views.items()):
            if drone in faces or abs(view.stamp_ns - now_ns) > self._max_age_ns:
                del self._views[drone]
                self._costs.pop(drone, None)
        self._views.update({drone: self._view(drone, table) for drone, table in faces.items()})

        teams: dict[str, list[DroneView]] = defaultdict(list)
        for drone, view in sorted(self._views.items()):
            teams[_WORLD if view.vantage.is_shared else drone].append(view)
        placed, operator = [], np.zeros(0, OPERATOR)
        for frame, views in teams.items():
            news = [view for view in views if view.drone in faces]
            if news and (head := self._operator(frame, views, [view.drone for view in news])):
                angles, spreads = head.direction()
                placed += [drone_row(view, head, angles[0], spreads[0]) for view in news]
                if frame == _WORLD:
                    operator = self._operator_row(head, angles, spreads)

        rows = np.array(placed, DRONE_STATE)
        rows = rows[np.argsort(rows["drone"])]
        self._choose_best(rows[rows["face_id"] > 0])
        rows["best"] = rows["drone"] == self._best
        rows["too_close"] = rows["range"] < self._settings.safe_distance
        return SwarmState(Table(now_ns, rows), Table(now_ns, operator), self._best)

    def _vantage(self, drone: str, stamp_ns: int) -> Vantage:
        """The most that is known of where a drone's camera was."""
        settings = self._settings
        spread = math.radians(settings.attitude_spread)
        axes = position = None
        if (pose := self._poses[drone].at(stamp_ns)) and pose.position is not None:
            axes = self.level @ pose.axes @ OPTICAL_AXES
            position = self.level @ (pose.position + settings.camera_ahead * pose.axes[:, 0])
        elif camera := find_camera(drone, self._fixed):
            axes, position = self.level @ camera.rotation.T, self.level @ camera.position
        if position is not None and settings.use_poses:
            return Vantage(axes, position, True, spread, spread, settings.position_spread)
        if attitude := self._attitudes[drone].at(stamp_ns):
            axes = attitude.axes @ OPTICAL_AXES
        pitch_spread = _UNKNOWN_PITCH_SPREAD if axes is None else spread
        return Vantage(axes, np.zeros(3), False, 0.0, pitch_spread, 0.0)

    def _now(self, stamps_ns: Sequence[int]) -> int:
        """The newest stamp, but not that of one clock which is far ahead of the rest."""
        latest_ns = median_high(stamps_ns) + self._max_age_ns
        return max(stamp_ns for stamp_ns in stamps_ns if stamp_ns <= latest_ns)

    def _view(self, drone: str, faces: Table) -> DroneView:
        vantage = self._vantage(drone, faces.stamp_ns)
        near = faces.rows[faces.rows["distance"] <= self._settings.operator_range]
        return DroneView(drone, faces.stamp_ns, vantage, sightings_of(drone, near, vantage))

    def _operator(self, frame: str, views: list[DroneView], news: Collection[str]) -> Head | None:
        """The operator's head, if a new picture shows it: old views only lend their weight."""
        now_ns = self._now([view.stamp_ns for view in views if view.drone in news])
        sightings = [
            sighting.after(min(abs(view.stamp_ns - now_ns), self._max_age_ns) / NANOSECONDS)
            for view in views
            for sighting in view.sightings
        ]
        drones = {view.drone for view in views}
        named = {key for key in self._named if key[0] in drones}
        head = self._choices[frame].choose(now_ns / NANOSECONDS, find_heads(sightings), named)
        return head if head and any(s.drone in news for s in head.sightings) else None

    def _operator_row(self, head: Head, angles: np.ndarray, spreads: np.ndarray) -> np.ndarray:
        rows = np.zeros(1, OPERATOR)
        set_positions(rows, head.position @ self.level)
        rows["covariance"] = self.level.T @ head.covariance @ self.level
        (rows["pan"], rows["tilt"]), (rows["pan_spread"], rows["tilt_spread"]) = angles, spreads
        rows["views"] = len(head.sightings)
        return rows

    def _choose_best(self, seeing: np.ndarray) -> None:
        costs = view_cost(seeing["angle"], seeing["range"])
        self._costs.update(zip(seeing["drone"].tolist(), costs.tolist(), strict=True))
        self._best = min(
            self._costs,
            key=lambda drone: self._costs[drone] - _BEST_VIEW_MARGIN * (drone == self._best),
            default="",
        )


def warm_up() -> None:
    """Load all compiled code, so that the first face does not stall a live node."""
    SwarmFusion().step({"warm-up": Table(0, np.ones(1, FACE_STATE))})


def check_name(drone: str) -> None:
    if not 0 < len(drone.encode()) <= MAX_NAME_BYTES:
        raise InputError(f"a drone is named {drone!r}; use 1 to {MAX_NAME_BYTES} bytes")
