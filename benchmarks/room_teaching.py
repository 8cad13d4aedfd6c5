"""Self-teaching in simulated rooms that look unlike anything in training.

Each room teaches itself on 40 unlabelled seconds, and is scored on 15 later ones with other people.

    python benchmarks/room_teaching.py [SEED] [--looks NAME ...]
"""

import argparse
from functools import cache, partial
from itertools import islice

import cv2
import numpy as np
from room_scenes import Film, changed

from headwise.evaluation.room_scores import score_room
from headwise.geometry.rig import Rig
from headwise.room.pipeline import RoomPipeline
from headwise.simulation.party import Party
from headwise.simulation.person import random_person
from headwise.simulation.sensor import Grain, Sensor
from headwise.training.pan import train_from_simulation
from headwise.training.self_teaching import teach

PEOPLE, RATE_HZ, TEACHING_S, TEST_S = 6, 8, 40, 15
CEILING_M = 4.5
# These mix blue, green and red.
STAGE_LIGHT = np.array([(0.15, 0.1, 0.9), (0.1, 0.25, 0.0), (0.9, 0.3, 0.0)])
BLUE_LIGHT = np.diag([1.0, 0.3, 0.15])
INFRARED = np.array([(0.0, 0.1, 0.9)] * 3)
SENSOR_CROSSTALK = np.array([(0.45, 0.2, 0.03), (0.15, 0.7, 0.15), (0.03, 0.2, 0.4)])
LINEAR_LEVELS = np.rint(255 * np.linspace(0, 1, 256) ** 2.2).astype(np.uint8)


def noisy(image, noise, gamma=1.0):
    rng, grain = noise_source()
    return Sensor(0.3, noise, (1, 1, 1), gamma).capture(image, 1.0, grain.like(image, rng))


@cache
def noise_source():
    rng = np.random.default_rng(0)
    return rng, Grain(rng, 1280 * 720)


PICTURES = {
    "unchanged": lambda image: image,
    "out of focus": lambda image: cv2.GaussianBlur(image, (0, 0), 2.2),
    "red and blue swapped": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2RGB),
    "stage light": lambda image: cv2.transform(image, STAGE_LIGHT),
    "blue light": lambda image: cv2.transform(image, BLUE_LIGHT),
    "raw sensor": lambda image: cv2.transform(cv2.LUT(image, LINEAR_LEVELS), SENSOR_CROSSTALK),
    "infrared": lambda image: cv2.transform(noisy(image, 6, gamma=0.5), INFRARED),
    "heavy noise": partial(noisy, noise=30),
}
SCENES = {
    "masks and scarves": {"mask": True, "hat": "scarf"},
    "ceiling cameras": {"height": CEILING_M},
}


class LaterParty(Party):
    """The same room once the teaching is over, with other guests."""

    def __init__(self, seed, rig, **traits):
        super().__init__(seed, PEOPLE, TEACHING_S + TEST_S, rig=rig, rate_hz=RATE_HZ)
        rng = np.random.default_rng([seed, 99])
        self.people = [random_person(rng, **traits) for _ in range(PEOPLE)]

    def moments(self):
        return islice(super().moments(), RATE_HZ * TEACHING_S, None)


@cache
def scene(seed, height=None, **traits):
    """The film to learn from, the film to score on, and the model that the rig starts with."""
    rig = None
    if height:
        cameras = Party(seed, 0, 1).rig.cameras
        rig = Rig(tuple(c.aimed((*0.7 * c.position[:2], height), (0, 0, 1.2)) for c in cameras))
    early = Film(Party(seed, PEOPLE, TEACHING_S, rig=rig, rate_hz=RATE_HZ, **traits))
    return early, Film(LaterParty(seed, rig, **traits)), train_from_simulation(early.rig)


def report(name, seed):
    early, late, start = scene(seed, **SCENES.get(name, {}))
    look = PICTURES.get(name, PICTURES["unchanged"])
    noise_source.cache_clear()  # so that a row does not depend on those before it
    lesson = teach(early.rig, start, (changed(s, look) for s in early.frame_sets()))
    models = (start, lesson.model) if lesson.is_kept else (start,)
    pipelines = [RoomPipeline(late.rig, model) for model in models]
    footage = (changed(s, look) for s in late.frame_sets())
    results = [[pipeline.step(s) for pipeline in pipelines] for s in footage]
    scores = [score_room(each, late.truth) for each in zip(*results, strict=True)]
    old, new = scores[0], scores[-1]
    print(
        f"{name:<22}{old.mean_pan_error_deg:5.2f}° {new.mean_pan_error_deg:5.2f}°"
        f"{1 - new.mean_pan_error_deg / old.mean_pan_error_deg:8.0%}"
        f"{old.mean_tilt_error_deg:7.1f}°{new.mean_tilt_error_deg:5.1f}°"
        f"{old.mota:7.2f}{new.mota:5.2f}{old.interval_coverage:7.2f}{new.interval_coverage:5.2f}"
        f"{lesson.error_before_deg:7.1f}°{lesson.error_after_deg:5.1f}°  {lesson.is_kept}",
        flush=True,
    )


def main():
    names = [*PICTURES, *SCENES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int, nargs="?", default=3000)
    parser.add_argument("--looks", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print("Simulated; each pair is before and after teaching")
    print(f"{'':<22}    pan error removed   tilt error        MOTA     covered    validation  kept")
    for name in arguments.looks:
        report(name, arguments.seed)


if __name__ == "__main__":
    main()
