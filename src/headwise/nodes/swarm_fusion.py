"""The `swarm_fusion` node: every drone's faces, attitude and pose in; their places out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from sensor_msgs.msg import Imu, PointCloud2
from std_msgs.msg import String, UInt64
from visualization_msgs.msg import MarkerArray

from headwise.errors import InputError
from headwise.face.swarm import SwarmFusion, check_name, warm_up
from headwise.face.swarm_rounds import Round, Rounds
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import MAX_DRONES, SwarmState
from headwise.face.swarm_views import check_faces
from headwise.face.tables import FACE_STATE
from headwise.formats.calibration import read_fixed_cameras
from headwise.formats.camera_rolls import read_camera_rolls
from headwise.formats.fixes import fix_from_message
from headwise.geometry.camera import Camera
from headwise.messages import swarm_topics, topics
from headwise.messages.frames import OPERATOR_FRAME, WORLD_FRAME
from headwise.messages.swarm import operator_pose, swarm_states
from headwise.messages.swarm_markers import SwarmSheet
from headwise.nodes.backlog import Backlog
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.graph import check_ros_name
from headwise.nodes.inputs import Input, Route, table_input
from headwise.nodes.messages import ROS, header, table_message
from headwise.nodes.throttle import DrawSettings, Throttle
from headwise.records import NANOSECONDS, Table
from headwise.settings import Settings, parameter

_DISCOVER_EVERY_S, _FLUSH_AFTER_S = 0.5, 0.1
_ROUNDS_KEPT = 3  # tables come in bursts from busy hosts, and each is some drone's only news


@dataclass(frozen=True)
class SwarmNodeSettings(Settings):
    drones: tuple[str, ...] = parameter(
        (), "The drones' namespaces; otherwise all that come to publish face_states"
    )
    calibration: str = parameter(
        "", "A file with the poses of cameras that stay still", unit="path"
    )
    recording: str = parameter("", "With no such file, a bag whose tf has them", unit="path")
    topics: tuple[str, ...] = parameter((), "CAMERA=TOPIC for each camera, if it is ambiguous")
    world_frame: str = parameter(WORLD_FRAME, "The name of the poses' frame, in headers")
    operator_frame: str = parameter(OPERATOR_FRAME, "The name of the operator's frame, in headers")

    def fixed_cameras(self) -> Sequence[Camera]:
        if self.calibration:
            return read_fixed_cameras(Path(self.calibration))
        if not self.recording:
            return ()
        # A live node has no use for the readers of bags.
        from headwise.nodes.playing import PlayingSettings
        from headwise.nodes.swarm_player import open_footage

        return open_footage(PlayingSettings(self.recording, topics=self.topics)).fixed_cameras()


class SwarmFusionNode(HeadwiseNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._own = own = self.settings(SwarmNodeSettings)
        self._settings = self.settings(FusionSettings)
        self._throttle = Throttle(self.settings(DrawSettings))
        fixed = own.fixed_cameras()
        rolls = read_camera_rolls(Path(own.calibration), fixed) if fixed and own.calibration else {}
        self._fusion = SwarmFusion(self._settings, fixed, rolls)
        warm_up()
        self._states = self.result_publisher(PointCloud2, swarm_topics.SWARM_STATES)
        self._operator = self.result_publisher(PointCloud2, swarm_topics.OPERATOR_STATE)
        self._pose = self.result_publisher(PoseWithCovarianceStamped, swarm_topics.OPERATOR_POSE)
        self._best = self.result_publisher(String, swarm_topics.BEST_DRONE)
        self._markers = self.result_publisher(MarkerArray, topics.MARKERS)
        self._progress = self.result_publisher(UInt64, swarm_topics.FUSION_PROGRESS)
        self._taken = 0
        self._fix_inputs: list[Input] = []
        self._health = self.health("fusing")
        self._backlog = Backlog(self, self._health, self._fuse, keep=_ROUNDS_KEPT)
        self._rounds, self._heard_at = Rounds(own.drones), time.monotonic()
        self._drones: set[str] = set()
        for drone in own.drones:
            self._admit(drone)
        if own.drones:
            self._settings.check_operator(own.drones)
        else:
            self.every(_DISCOVER_EVERY_S, self._discover)
        self.every(_FLUSH_AFTER_S, self._flush)

    def _discover(self) -> None:
        prefix, suffix = self.get_namespace().rstrip("/") + "/", f"/{swarm_topics.FACE_STATES}"
        for topic, _ in self.get_topic_names_and_types():
            if topic.startswith(prefix) and topic.removeprefix(prefix).endswith(suffix):
                with self._health.surviving():
                    self._admit(topic.removeprefix(prefix).removesuffix(suffix))
        waiting = f"waiting for {prefix}NAME{suffix}; start a drone's nodes in that namespace"
        self._health.fault = "" if self._drones else waiting

    def _admit(self, drone: str) -> None:
        if drone in self._drones:
            return
        check_name(drone)
        check_ros_name(drone)
        if len(self._drones) == MAX_DRONES:
            raise InputError(f"{drone} is one more than {MAX_DRONES} drones; split the swarm")
        self._drones.add(drone)
        faces = f"{drone}/{swarm_topics.FACE_STATES}"
        table_input(self, faces, FACE_STATE, partial(self._on_faces, drone))
        for leaf, kind in ((swarm_topics.IMU, Imu), (swarm_topics.POSE, PoseStamped)):
            route = Route(f"{drone}/{leaf}", kind)
            on_fix = partial(self._on_fix, drone)
            self._fix_inputs.append(Input(self, route.topic, [route], on_fix, optional=True))

    def _on_fix(self, drone: str, message: Any) -> None:
        self._acknowledge()
        self._fusion.note(fix_from_message(drone, message))

    def _on_faces(self, drone: str, faces: Table) -> None:
        self._acknowledge()
        check_faces(drone, faces)
        self._heard_at = time.monotonic()
        for tables in self._rounds.add(drone, faces):
            self._backlog.put(tables)

    def _acknowledge(self) -> None:
        """Topics keep no order among themselves, so a player in lock step waits for this count."""
        if self.lossless:
            self._taken += 1
            self._progress.publish(UInt64(data=self._taken))

    def _flush(self) -> None:
        """A player in lock step may be slow, but it never falls silent without leaving."""
        if time.monotonic() - self._heard_at > _FLUSH_AFTER_S and not (
            self.lossless and any(source.has_publisher for source in self._fix_inputs)
        ):
            for tables in self._rounds.flush():
                self._backlog.put(tables)

    def _fuse(self, tables: Round) -> None:
        state, own = self._fusion.step(tables), self._own
        self._states.publish(swarm_states(ROS, state.drones, own.operator_frame))
        self._operator.publish(table_message(state.operator, own.world_frame))
        self._best.publish(String(data=state.best))
        if len(state.operator.rows) and self._pose.get_subscription_count():
            self._pose.publish(
                operator_pose(ROS, state.operator, self._fusion.level, own.world_frame)
            )
        if self._markers.get_subscription_count() and self._throttle.admits(state.drones.stamp_ns):
            sheet = SwarmSheet(ROS, header(state.drones.stamp_ns, own.operator_frame))
            sheet.add_swarm(state, self._settings.safe_distance)
            self._markers.publish(sheet.message())
        self._note_health(tables, state)

    def _note_health(self, tables: Round, state: SwarmState) -> None:
        rows = state.drones.rows
        near = ", ".join(rows["drone"][rows["too_close"] > 0])
        self._health.values |= {"placed": len(rows), "best": state.best, "too_close": near}
        for drone, table in tables.items():
            lag_s = (state.drones.stamp_ns - table.stamp_ns) / NANOSECONDS
            if abs(lag_s) > self._settings.max_age:
                self._health.trouble(
                    "mistimed",
                    f"{drone}'s pictures are {-lag_s:+.1f} s off the others'; synchronise the "
                    "clocks, or lighten its host's load",
                )
