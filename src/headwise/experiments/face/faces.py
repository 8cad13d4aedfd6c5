"""Pointing'04's faces, scored as a drone would have seen them from 1 to 5 m."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from headwise.ardrone.calibration import front_camera_matrix
from headwise.arrays import Bools, Floats, Ints
from headwise.errors import InputError
from headwise.evaluation.pointing04_pictures import NATIVE_FACE_PX, degraded, resized
from headwise.face.readings import FACE_WIDTH_M, score_rows
from headwise.face.regions import settled_readings
from headwise.face.settings import FEATURES
from headwise.face.tables import FACE_SCORE
from headwise.face.tracker import face_reader
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, PointingPicture, read_pointing04
from headwise.formats.stills import read_still
from headwise.geometry.camera import pinhole
from headwise.progress import Progress
from headwise.vision.sightings import View, guess_heads

DISTANCES_M = (1, 2, 3, 4, 5)
VALIDATION_PEOPLE = (2, 9)
FOCAL_PX = float(front_camera_matrix(1280, 720)[0, 0])
_STEEPEST_TILT_DEG = 15
_STRAY_M = 0.25  # from the nominal distance, so that no learner can snap to five values
_FACE_BELOW_HEAD = 0.15  # in face widths
_TRACKING_ERROR = 0.08  # of a face's width, in its position and in its size


@dataclass(frozen=True, eq=False)
class Faces:
    """One kind of `FACE_SCORE` rows, with their truth. A face that was lost has no scores."""

    scores: np.ndarray
    is_found: Bools
    yaws: Floats  # of the markers that people aimed at, in radians
    distances: Floats
    people: Ints

    def __len__(self) -> int:
        return len(self.yaws)

    def __getitem__(self, which: Ints | Bools) -> "Faces":
        return Faces(*(values[which] for values in vars(self).values()))

    def split(self) -> tuple["Faces", "Faces", "Faces"]:
        """Training, validation and test faces. No packaged network has seen the test people."""
        is_validation, is_test = (
            np.isin(self.people, p) for p in (VALIDATION_PEOPLE, HELD_OUT_PEOPLE)
        )
        return self[~is_validation & ~is_test], self[is_validation], self[is_test]


def score_faces(folder: Path, share: float, seed: int, progress: Progress) -> dict[str, Faces]:
    """For each of `FEATURES`, the same shots: a share of all pictures at all distances."""
    rng = np.random.default_rng(seed)
    pictures = [p for p in read_pointing04(folder) if abs(p.tilt_deg) <= _STEEPEST_TILT_DEG]
    _check_people(folder, {picture.person for picture in pictures})
    shots = [
        (picture, nominal + rng.uniform(-_STRAY_M, _STRAY_M))
        for picture in pictures
        for nominal in DISTANCES_M
        if rng.random() < share
    ]
    readers = [face_reader(features) for features in FEATURES]
    scores = np.zeros((len(readers), len(shots)), FACE_SCORE)
    for index, (picture, distance) in enumerate(shots):
        view, guess = shoot(picture, distance, rng)
        for reader, rows in zip(readers, scores, strict=True):
            for reading in settled_readings(reader, view, guess):
                if reading.shows_face:
                    rows[index] = score_rows([reading])[0]
        progress("Scoring real faces", (index + 1) / len(shots))
    truth = (
        np.radians([picture.yaw_deg for picture, _ in shots]),
        np.array([distance for _, distance in shots]),
        np.array([picture.person for picture, _ in shots]),
    )
    return {
        features: Faces(rows, rows["presence"] > 0, *truth)
        for features, rows in zip(FEATURES, scores, strict=True)
    }


def shoot(picture: PointingPicture, distance: float, rng: Generator) -> tuple[View, Floats]:
    """The picture at this distance's scale, degraded, and where a track would expect the head."""
    face_px = FOCAL_PX * FACE_WIDTH_M / distance
    scale = face_px / NATIVE_FACE_PX
    image = degraded(resized(read_still(picture.path), scale), rng)
    height, width = image.shape[:2]
    camera = pinhole("drone", width, height, math.degrees(2 * math.atan(width / 2 / FOCAL_PX)))
    centre = scale * np.array([picture.face_centre]) - (0, _FACE_BELOW_HEAD * face_px)
    centre += face_px * rng.normal(0, _TRACKING_ERROR, 2)
    widths = face_px * rng.lognormal(0, _TRACKING_ERROR, 1)
    return View(camera, image), guess_heads(camera, centre, widths)


def _check_people(folder: Path, people: set[int]) -> None:
    reserved = {*VALIDATION_PEOPLE, *HELD_OUT_PEOPLE}
    if not reserved < people:
        raise InputError(
            f"{folder} lacks people: {', '.join(map(str, sorted(reserved)))} and at least one "
            "more are needed; give the whole of Pointing'04"
        )
