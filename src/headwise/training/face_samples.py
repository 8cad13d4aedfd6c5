"""Face scores with their truth, from simulation and from Pointing'04."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.evaluation.pointing04_pictures import degraded, resized
from headwise.face.haar_reader import HaarReader
from headwise.face.readings import Reading, heads_of, score_rows
from headwise.face.regions import settled_readings
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tracker import FaceTracker, face_reader
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, read_pointing04
from headwise.formats.stills import read_still
from headwise.geometry.camera import pinhole
from headwise.progress import Progress
from headwise.records import Frame, positions
from headwise.training.face_portraits import PORTRAITS_PER_PERSON, simulated_portraits
from headwise.vision.sightings import View

_WIDEST_YAW = math.radians(95)
_TRACKING_ERROR_M, _TRACKING_RANGE_ERROR = 0.012, 0.1
_STEEPEST_TILT_DEG = 30
_POINTING_VIEW_DEG, _SMALLEST_POINTING_SCALE = 30, 0.25


@dataclass(frozen=True, eq=False)
class Samples:
    """`FACE_SCORE` rows, with their yaw, tilt and log distance (NaN if unknown)."""

    scores: np.ndarray
    truth: Floats
    groups: Ints  # samples of one group, such as a person, are left out together

    @classmethod
    def joined(cls, parts: Iterable["Samples"]) -> "Samples":
        columns = zip(*((part.scores, part.truth, part.groups) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))


def simulated_samples(features: str, people: int, rng: Generator, progress: Progress) -> Samples:
    """Each portrait is read as a track would read it, from a slightly wrong guess."""
    reader, found = face_reader(features), []
    for count, portrait in enumerate(simulated_portraits(rng, people, _WIDEST_YAW), start=1):
        guess = portrait.head * rng.lognormal(0, _TRACKING_RANGE_ERROR)
        guess += rng.normal(0, _TRACKING_ERROR_M, 3)
        view = View(portrait.camera, portrait.image)
        # A reading leans towards its guess, so the second one is the freer of the truth.
        readings = settled_readings(
            reader, view, heads_of(settled_readings(reader, view, guess[None]))
        )
        found += [(r, portrait.truth, portrait.person) for r in readings if r.shows_face]
        progress("Scoring simulated faces", count / (people * PORTRAITS_PER_PERSON))
    return _samples(found)


def pointing_samples(folder: Path, rng: Generator, progress: Progress) -> Samples:
    """Haar scores of the people who are not held out, at random sizes.

    People turned less than the labels say, and their distance is not given. So the descriptor
    sets the scale of the angles, and the distances are model-labelled by it.
    """
    pictures = [
        picture
        for picture in read_pointing04(folder)
        if picture.person not in HELD_OUT_PEOPLE and abs(picture.tilt_deg) <= _STEEPEST_TILT_DEG
    ]
    camera = pinhole("pointing04", 384, 288, _POINTING_VIEW_DEG)
    tracker = FaceTracker(camera, FaceTrackerSettings(smallest_face=80))
    reader, found, described = HaarReader(0.0), [], []
    for count, picture in enumerate(pictures, start=1):
        image = read_still(picture.path)
        tracker.reset()
        face = tracker.step(Frame(camera.name, 0, image)).rows[:1]
        image = resized(image, _SMALLEST_POINTING_SCALE ** rng.random())
        if rng.random() < 0.3:
            image = degraded(image, rng)
        view = View(camera.for_stream(*image.shape[1::-1]), image)
        for reading in settled_readings(reader, view, positions(face)):
            marked = np.radians([picture.yaw_deg, picture.tilt_deg])
            log_distance = np.log(np.linalg.norm(positions(face)))
            found.append((reading, np.append(marked, log_distance), picture.person))
            described.append([face["network_yaw"][0], face["network_tilt"][0]])
        progress("Scoring real faces", count / len(pictures))
    if not found:
        raise InputError(f"found no faces to train on in {folder}; give the whole of Pointing'04")
    samples = _samples(found)
    angles = samples.truth[:, :2]
    angles *= np.sum(angles * described, axis=0) / (np.sum(angles**2, axis=0) + 1e-9)
    return samples


def _samples(found: list[tuple[Reading, Floats, int]]) -> Samples:
    readings, truth, people = zip(*found, strict=True)
    return Samples(score_rows(list(readings)), np.array(truth), np.array(people))
