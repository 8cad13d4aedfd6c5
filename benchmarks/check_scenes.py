"""Random rigs and parties for the benchmark of `headwise check`, each surveyed once."""

import pickle
from dataclasses import replace

import cv2
import numpy as np

from headwise.checking.survey import Surveyor
from headwise.formats.images import encode_jpeg
from headwise.geometry.rig import Rig
from headwise.simulation.party import Party
from headwise.simulation.rigs import random_rig
from headwise.vision.describer import Describer
from headwise.vision.detector import Detector

SECONDS, SAMPLED_HZ, CAMERA_HZ = 8, 6.0, 30.0  # only the frames that a check samples are rendered


def has_no_baseline(seed):
    return seed % 10 == 9


def surveyed(seed, cache):
    """A scene's calibrated cameras, and their surveys."""
    path = cache / f"{seed}.pickle"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(_survey(_party(seed))))
    return pickle.loads(path.read_bytes())


def _party(seed):
    """2 to 8 cameras and 1 to 12 people; every other scene is `--hard`."""
    rng = np.random.default_rng([seed, 9])
    people = int(rng.choice([1, 2, 3, 4, 6, 8, 12]))
    half_size = rng.uniform(3.1, 3.6, 2) * max(people / 8, 1) ** 0.3
    rig = random_rig(rng, half_size, int(rng.choice([2, 3, 3, 4, 4, 4, 5, 6, 8])))
    if has_no_baseline(seed):
        first, second = rig.cameras[:2]
        beside = first.position + rng.uniform(0.03, 0.2) * first.rotation[0]
        rig = Rig((first, second.at(first.rotation.T, beside)))
    return Party(seed, people, SECONDS, seed % 2 == 0, rig, SAMPLED_HZ)


def _survey(party):
    networks = Detector(), Describer()
    surveyors = {c.name: Surveyor(c, (c.width, c.height), *networks) for c in party.rig.cameras}
    for frame_set, _ in party:
        for frame in frame_set.frames:
            image = cv2.imdecode(encode_jpeg(frame.image, party.jpeg_quality), cv2.IMREAD_COLOR)
            surveyors[frame.camera].add(replace(frame, image=image))
    return party.rig.cameras, [surveyor.survey(1 / CAMERA_HZ) for surveyor in surveyors.values()]
