"""The stage that finds, follows and scores the faces in one camera's images."""

import math
from dataclasses import replace

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.face.descriptor_reader import DescriptorReader
from headwise.face.haar_reader import HaarReader
from headwise.face.readings import Reader, Reading, face_boxes, heads_of, score_rows
from headwise.face.regions import distinct, settled_readings
from headwise.face.search import FaceSearch
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tables import FACE_SCORE, upright_axes
from headwise.face.tracks import Track, associate
from headwise.geometry.camera import Camera
from headwise.records import NANOSECONDS, Frame, Table
from headwise.vision.sightings import View

_GLANCING_S = 0.15  # a face is read in full this often, or more if it moves
_PROBATION_S = 0.3  # until a track has been sure this long, its doubtful frames are not reported


def face_reader(features: str, camera_roll: float = 0.0) -> Reader:
    return HaarReader(camera_roll) if features == "haar" else DescriptorReader(camera_roll)


class FaceTracker:
    """Frames in, `face_scores` out: a row for each face that this very frame shows.

    Only the camera's lens counts, not its pose. It starts afresh when time runs backwards.
    """

    def __init__(self, camera: Camera, settings: FaceTrackerSettings | None = None) -> None:
        self._settings = settings or FaceTrackerSettings()
        self._roll = math.radians(self._settings.camera_roll)
        self._axes = upright_axes(self._roll)
        self._calibrated = self._camera = replace(
            camera, rotation=np.eye(3), translation=np.zeros(3)
        )
        self._reader = face_reader(self._settings.features, self._roll)
        self._search = FaceSearch(self._camera, self._settings)
        self.reset()

    def reset(self) -> None:
        """Forget all faces, so that the next frame is searched in full."""
        self._tracks: list[Track] = []
        self._start_ns: int | None = None
        self._time, self._next_id = 0.0, 1
        self._search.reset()

    def step(self, frame: Frame) -> Table:
        view, settings = self._view(frame), self._settings
        followed = sum(track.seen_at == self._time for track in self._tracks)
        dt = self._advance(frame.stamp_ns)

        glances, unread = self._glances(view)
        readings = glances + settled_readings(self._reader, view, unread)
        is_urgent = len(readings) < followed
        proposals = self._search.propose(view, self._time, heads_of(readings), is_urgent)
        found = settled_readings(self._reader, view, proposals)
        readings = distinct(readings + list(filter(self._is_sure, found)))

        pairs, is_jolted = associate(self._tracks, readings)
        for track, reading in pairs.items():
            track.update(reading, is_jolted)
            if reading not in glances:
                track.read_in_full, track.read_at = reading, self._time
            if reading.presence >= settings.min_presence:
                track.sure_at, track.sure_for = self._time, track.sure_for + dt
            if track.sure_at == self._time or track.sure_for >= _PROBATION_S:
                track.seen_at = self._time
        for reading in filter(self._is_sure, readings):
            if reading not in pairs.values() and len(self._tracks) < settings.max_faces:
                self._tracks.append(Track(self._next_id, reading, self._time, self._axes))
                pairs[self._tracks[-1]] = reading
                self._next_id += 1
        return Table(frame.stamp_ns, self._report(pairs))

    def _glances(self, view: View) -> tuple[list[Reading], Floats]:
        """Readings of the tracks for which a glance will do, and where the others should be."""
        glances, unread = [], []
        for track in self._tracks:
            if not view.camera.sees(expected := track.head):
                continue
            is_fresh = 0 < self._time - track.read_at < _GLANCING_S
            glance = self._reader.glance(view, expected, track.read_in_full) if is_fresh else None
            if glance:
                glances.append(glance)
            else:
                unread.append(expected)
        return glances, np.array(unread)

    def _view(self, frame: Frame) -> View:
        image = frame.image
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or min(image.shape[:2]) < 2:
            raise InputError(
                f"an image of {frame.camera} is {image.dtype} of shape {image.shape}; give 8-bit "
                "blue, green and red, at least 2 × 2 px"
            )
        if image.shape[:2] != (self._camera.height, self._camera.width):
            self._camera = self._calibrated.for_stream(image.shape[1], image.shape[0])
            self._search = FaceSearch(self._camera, self._settings)
        return View(self._camera, image)

    def _advance(self, stamp_ns: int) -> float:
        """Drop the tracks that have expired by now, predict the others, and return the step."""
        if self._start_ns is None or (stamp_ns - self._start_ns) / NANOSECONDS < self._time:
            self.reset()
            self._start_ns = stamp_ns
        time = (stamp_ns - self._start_ns) / NANOSECONDS
        oldest = min(time - self._settings.memory_time, self._time)
        self._tracks = [track for track in self._tracks if track.sure_at >= oldest]
        dt, self._time = time - self._time, time
        for track in self._tracks:
            track.predict(dt)
        return dt

    def _is_sure(self, reading: Reading) -> bool:
        return reading.shows_face and reading.presence >= self._settings.min_presence

    def _report(self, pairs: dict[Track, Reading]) -> np.ndarray:
        in_order = sorted(pairs.items(), key=lambda pair: pair[0].id)
        shown = {t: r for t, r in in_order if t.seen_at == self._time and r.shows_face}
        if not shown:
            return np.zeros(0, FACE_SCORE)
        readings = list(shown.values())
        rows = score_rows(readings)
        rows["id"] = [track.id for track in shown]
        rows["age"] = [self._time - track.born_at for track in shown]
        rows["camera_roll"] = self._roll
        camera, facing = self._camera, np.array([reading.facing for reading in readings])
        boxes = face_boxes(camera, heads_of(readings), facing, self._axes[2])
        last_pixel = (camera.width - 1, camera.height - 1)
        rows["u"], rows["v"] = np.minimum(np.maximum(boxes[:, :2], 0), last_pixel).T
        rows["width"] = boxes[:, 2]
        return rows[np.isfinite(boxes[:, 2])]
