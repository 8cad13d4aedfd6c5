"""The `swarm_recorder` node: the swarm's results in, the files of `headwise swarm` out."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from headwise.errors import InputError
from headwise.face.settings import FacePoseSettings, FaceTrackerSettings
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_pipeline import SwarmSettings
from headwise.face.swarm_rounds import Rounds
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import OPERATOR, SwarmState
from headwise.face.tables import FACE_STATE
from headwise.formats.calibration import read_fixed_cameras
from headwise.formats.camera_rolls import read_camera_rolls
from headwise.formats.face_results import RIG_FILE, SWARM_FILES, write_swarm_results
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import ros_name
from headwise.messages import swarm_topics
from headwise.nodes.base import Shared
from headwise.nodes.graph import check_ros_name
from headwise.nodes.inputs import LOOK_EVERY_S, Input, Route, table_input
from headwise.nodes.joining import Join
from headwise.nodes.parameters import RemoteSettings
from headwise.nodes.recording import Recorder
from headwise.nodes.swarm_messages import drones_from_message
from headwise.records import Table
from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class SwarmRecorderSettings(Settings):
    drones: tuple[str, ...] = parameter((), "The drones' namespaces; required")
    calibration: str = parameter(
        "", "A file with the poses of cameras that stay still", unit="path"
    )
    recording: str = parameter("", "What swarm_player plays, if anything", unit="path")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.drones:
            raise InputError("drones is not set; add -p drones:=[NAME,...] after --ros-args")
        for drone in self.drones:
            check_ros_name(drone)


class SwarmRecorderNode(Recorder):
    """Only a player knows the lenses: it sets `cameras` and `fixed`, for the rig file."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        self._own = own = self.settings(SwarmRecorderSettings)
        self.open_folder(
            [f for f in SWARM_FILES if own.recording or f != RIG_FILE], own.calibration
        )
        self.cameras: Sequence[Camera] = ()
        self.fixed = read_fixed_cameras(Path(own.calibration)) if own.calibration else ()
        self.stages += [
            RemoteSettings(self, "swarm_fusion", FusionSettings),
            RemoteSettings(self, f"{own.drones[0]}/face_tracker", FaceTrackerSettings),
            RemoteSettings(self, f"{own.drones[0]}/face_pose", FacePoseSettings),
        ]
        self._health = self.health("recording")
        self._rounds, self._owed, self.faces_written = Rounds(own.drones), 0, 0
        self._fused: deque[tuple[Table, Table]] = deque()
        self._bests: deque[str] = deque(maxlen=None if self.lossless else 1)
        self.every(LOOK_EVERY_S, self._start)

    @property
    def is_level(self) -> bool:
        """Whether every round that the faces so far complete has been written."""
        return self._owed <= 0

    def expect_last_round(self) -> None:
        self._owed += len(self._rounds.flush())

    def stage_settings(self) -> Sequence[Settings]:
        answers = (asdict(stage.answer) for stage in self.stages if stage.answer)
        return [SwarmSettings(**{name: v for answer in answers for name, v in answer.items()})]

    def _start(self) -> None:
        fusing, own = self.stages[0].answer, self._own
        self._health.fault = "" if fusing else "waiting for swarm_fusion; start it"
        if self.run or not fusing:
            return
        self._names_of = {ros_name(camera.name): camera.name for camera in self.cameras}
        rolls = read_camera_rolls(Path(own.calibration), self.fixed) if own.calibration else {}
        level, bag = SwarmFusion(fusing, self.fixed, rolls).level, self.recording.write_bag
        self._results = self.writers.enter_context(
            write_swarm_results(
                self.drafts, self.cameras, self.fixed, level, fusing.safe_distance, bag
            )
        )
        self.run = self._results.run
        self.run.cameras = self.run.cameras or own.drones
        self.inputs += self._subscribe()

    def _subscribe(self) -> list[Input]:
        join = Join(self._on_round)

        def on_places(message: PointCloud2) -> None:
            places = drones_from_message(message)
            join.first(places.stamp_ns, places)

        places, best = swarm_topics.SWARM_STATES, swarm_topics.BEST_DRONE
        return [
            *(
                table_input(
                    self, f"{d}/{swarm_topics.FACE_STATES}", FACE_STATE, partial(self._on_faces, d)
                )
                for d in self._own.drones
            ),
            Input(self, places, [Route(places, PointCloud2)], on_places),
            table_input(
                self, swarm_topics.OPERATOR_STATE, OPERATOR, lambda t: join.second(t.stamp_ns, t)
            ),
            Input(self, best, [Route(best, String)], self._on_best),
        ]

    def _on_faces(self, drone: str, faces: Table) -> None:
        if not self.is_closed:
            self._results.write_faces(self._original(drone), faces)
            self._owed += len(self._rounds.add(drone, faces))
            self.faces_written += 1
            self._write_rounds()

    def _on_round(self, places: Table, operator: Table) -> None:
        places.rows["drone"] = [self._original(drone) for drone in places.rows["drone"]]
        self._fused.append((places, operator))
        self._write_rounds()

    def _on_best(self, message: String) -> None:
        self._bests.append(self._original(message.data))
        self._write_rounds()

    def _write_rounds(self) -> None:
        """In lock step a round follows its faces, whichever of them DDS delivers first."""
        in_step = self.lossless and self.has_player
        while self._fused and self._bests and (self._owed or not in_step) and not self.is_closed:
            places, operator = self._fused.popleft()
            best = self._bests.popleft() if self.lossless else self._bests[0]
            with self._health.step():
                self._results.write_swarm(SwarmState(places, operator, best))
            self._owed -= 1
        self.on_progress()

    def _original(self, drone: str) -> str:
        """A camera's name, which may be one that no namespace can have."""
        return self._names_of.get(drone, drone)
