"""The files of face and swarm results, written alike by the commands and by a replay."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from headwise.arrays import Floats
from headwise.face.swarm_tables import SwarmState
from headwise.formats.bag_writer import BagRecorder, record_bag
from headwise.formats.calibration import write_lenses, write_rig
from headwise.formats.faces import FACE_COLUMNS
from headwise.formats.results import RESULT_BAG
from headwise.formats.run_file import RIG_FILES, RUN_FILES, RunLog
from headwise.formats.swarm_table import write_swarm
from headwise.formats.tables import write_tables
from headwise.geometry.camera import Camera
from headwise.geometry.rig import MAX_CAMERAS, MIN_CAMERAS, Rig
from headwise.messages import swarm, swarm_topics
from headwise.messages.frames import (
    OPERATOR_FRAME,
    WORLD_FRAME,
    face_transforms,
    operator_transforms,
    optical_frame,
)
from headwise.messages.swarm_markers import SwarmSheet
from headwise.messages.topics import MARKERS, camera_topic
from headwise.records import Table

FACES_FILE, SWARM_FILE, RIG_FILE = "faces.csv", "swarm.csv", RIG_FILES["face"]
FACE_FILES = (FACES_FILE, RIG_FILE, RUN_FILES["face"])
SWARM_FILES = (SWARM_FILE, *FACE_FILES)


class FaceResults:
    """Takes each source's `face_states`. `run.write` then adds the run file."""

    def __init__(
        self,
        stack: ExitStack,
        folder: Path,
        cameras: Sequence[Camera],
        fixed: Sequence[Camera],
        bag: bool,
    ) -> None:
        names = [camera.name for camera in cameras]
        self.run = RunLog(folder, "face", names, np.eye(3))
        self._fixed = [camera for camera in fixed if camera.name in names]
        self._faces = stack.enter_context(write_tables(folder / FACES_FILE, FACE_COLUMNS))
        self.bag = stack.enter_context(record_bag(folder / RESULT_BAG)) if bag else None
        if MIN_CAMERAS <= len(self._fixed) == len(cameras) <= MAX_CAMERAS:
            poses = {camera.name: (camera.rotation.T, camera.position) for camera in fixed}
            write_rig(folder / RIG_FILE, Rig(tuple(c.at(*poses[c.name]) for c in cameras)))
        elif cameras:
            write_lenses(folder / RIG_FILE, cameras)

    def write_faces(self, source: str, states: Table) -> None:
        self._faces.write(states, source=source)
        self.run.note(states.stamp_ns)
        if self.bag:
            self._record(self.bag, source, states)

    def _record(self, bag: BagRecorder, source: str, states: Table) -> None:
        build, stamp_ns, frame_id = bag.build, states.stamp_ns, optical_frame(source)
        bag.place_cameras(stamp_ns, self._fixed)
        poses = swarm.face_poses(build, states, frame_id)
        bag.write_transforms(stamp_ns, face_transforms(build, poses, states.rows["id"], source))
        sheet = SwarmSheet(build, poses.header)
        sheet.add_faces(states.rows)
        for leaf, message in (
            (swarm_topics.FACE_STATES, build.table(states, frame_id)),
            (swarm_topics.FACE_POSES, poses),
            (MARKERS, sheet.message()),
        ):
            bag.write(camera_topic(source, leaf), stamp_ns, message)


class SwarmResults:
    """Takes each drone's `face_states`, and each round. `run.write` then adds the run file."""

    def __init__(
        self, stack: ExitStack, folder: Path, faces: FaceResults, level: Floats, safe_m: float
    ) -> None:
        self.run = RunLog(folder, "swarm", faces.run.cameras, level)
        self.write_faces = faces.write_faces
        self._bag, self._level, self._safe_distance_m = faces.bag, level, safe_m
        self._swarm = stack.enter_context(write_swarm(folder / SWARM_FILE))

    def write_swarm(self, state: SwarmState) -> None:
        self._swarm.write(state)
        self.run.note(state.drones.stamp_ns)
        if self._bag:
            self._record(self._bag, state)

    def _record(self, bag: BagRecorder, state: SwarmState) -> None:
        build, stamp_ns = bag.build, state.drones.stamp_ns
        if len(state.operator.rows):
            pose = swarm.operator_pose(build, state.operator, self._level, WORLD_FRAME)
            bag.write_transforms(stamp_ns, operator_transforms(build, pose, self._level[2]))
            bag.write(swarm_topics.OPERATOR_POSE, stamp_ns, pose)
        sheet = SwarmSheet(build, build.header(stamp_ns, OPERATOR_FRAME))
        sheet.add_swarm(state, self._safe_distance_m)
        for topic, message in (
            (swarm_topics.SWARM_STATES, swarm.swarm_states(build, state.drones, OPERATOR_FRAME)),
            (swarm_topics.OPERATOR_STATE, build.table(state.operator, WORLD_FRAME)),
            (swarm_topics.BEST_DRONE, build.new("std_msgs/String", data=state.best)),
            (MARKERS, sheet.message()),
        ):
            bag.write(topic, stamp_ns, message)


@contextmanager
def write_face_results(
    folder: Path, cameras: Sequence[Camera], fixed: Sequence[Camera] = (), bag: bool = False
) -> Iterator[FaceResults]:
    """`FACE_FILES`, and `RESULT_BAG` if asked. Stills have no cameras, and so no rig file."""
    with ExitStack() as stack:
        yield FaceResults(stack, folder, cameras, fixed, bag)


@contextmanager
def write_swarm_results(
    folder: Path,
    cameras: Sequence[Camera],
    fixed: Sequence[Camera],
    level: Floats,
    safe_distance_m: float,
    bag: bool = False,
) -> Iterator[SwarmResults]:
    """`SWARM_FILES`, and `RESULT_BAG` if asked. `level` is that of the `SwarmFusion`."""
    with write_face_results(folder, cameras, fixed, bag) as faces, ExitStack() as stack:
        yield SwarmResults(stack, folder, faces, level, safe_distance_m)
