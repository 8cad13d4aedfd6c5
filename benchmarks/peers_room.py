"""The room pipeline beside MediaPipe Pose on each view."""

from functools import partial

import numpy as np
from peers_models import MediaPipePose
from peers_table import compare, timed
from room_scenes import Film

from headwise.evaluation.pose2sim import reference_heads
from headwise.evaluation.tracking import GATE_M
from headwise.formats.room_footage import open_room
from headwise.geometry.angles import circular_mean, pan_and_tilt, separation
from headwise.records import positions
from headwise.room.pipeline import RoomPipeline, warm_up
from headwise.simulation.party import Party
from headwise.training.pan import cached_model


class Ours:
    def __init__(self, rig):
        self.step = RoomPipeline(rig, cached_model(rig)).step
        warm_up(rig)

    def pans_at(self, states, head):
        distances = np.linalg.norm(positions(states.rows) - head, axis=1)
        return states.rows["pan"][distances < GATE_M]


class PoseInEachView:
    """It gives no place in the room, so a head counts as found if any view's ray passes near it."""

    def __init__(self, rig):
        self._rig, self._poses = rig, {name: MediaPipePose() for name in rig.names}

    def step(self, frame_set):
        return {f.camera: self._poses[f.camera](f.image) for f in frame_set.frames}

    def pans_at(self, views, head):
        pans = []
        for name, (pixel, facing) in ((n, seen) for n, seen in views.items() if seen):
            camera = self._rig[name]
            reach_px = GATE_M * camera.focal_px / np.linalg.norm(head - camera.position)
            if np.linalg.norm(camera.project(head[None])[0] - pixel) < reach_px:
                pans.append(pan_and_tilt(facing @ camera.rotation)[0])
        return pans


def side_by_side(title, rig, decoded, truth):
    """`decoded()` yields frame sets, untimed. `truth` has each one's heads and their pans."""

    def measure(contender):
        results, times_ms = timed(contender.step, decoded())
        errors, heads = [], 0
        for result, people in zip(results, truth, strict=True):
            for head, pan in zip(*people, strict=True):
                heads += 1
                if len(pans := contender.pans_at(result, head)):
                    errors.append(np.degrees(separation(circular_mean(pans), pan)))
        error = f", pan error {np.mean(errors):.1f}°" if errors else ""
        return times_ms, f"{len(errors) / heads:.0%} of heads found{error}"

    contenders = {
        "headwise": lambda: Ours(rig),
        "MediaPipe Pose on each view (one person a view)": lambda: PoseInEachView(rig),
    }
    compare(title, contenders, measure)


def room(arguments):
    film = Film(Party(arguments.seed, 6, arguments.seconds))
    truth = [(positions(table.rows), table.rows["pan"]) for table in film.truth]
    title = "Room, simulated: 4 × 720p, 6 people (target: 16 ms, p99 33 ms, 8× the peer)"
    side_by_side(title, film.rig, film.frame_sets, truth)
    title, folder = "Room, real: Pose2Sim's 4 × 1080p, one man", arguments.data / "pose2sim"
    if not folder.is_dir():
        print(f"\n{title}\n  not run: {folder} is absent")
        return
    recording, rig = open_room(folder / "videos", folder / "Calib_qualisys.toml")
    truth = [([head], [pan]) for head, pan in zip(*reference_heads(folder), strict=True)]
    side_by_side(title, rig, partial(iter, list(recording)), truth)
