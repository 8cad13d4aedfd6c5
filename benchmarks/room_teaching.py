"""Self-teaching in a simulated room whose pictures look unlike anything in training.

The room teaches itself on 40 unlabelled seconds, and is scored on the 15 that follow.

    python benchmarks/room_teaching.py [SEED]
"""

import sys

import cv2
import numpy as np
from room_scenes import Film, changed

from headwise.evaluation.room_scores import score_room
from headwise.room.pipeline import RoomPipeline
from headwise.simulation.party import Party
from headwise.training.pan import train_from_simulation
from headwise.training.self_teaching import teach

RATE_HZ, TEACHING_S, TEST_S = 8, 40, 15
STAGE_LIGHT = np.array([(0.15, 0.1, 0.9), (0.1, 0.25, 0.0), (0.9, 0.3, 0.0)])
LOOKS = {
    "unchanged": lambda image: image,
    "out of focus": lambda image: cv2.GaussianBlur(image, (0, 0), 2.2),
    "red and blue swapped": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2RGB),
    "stage light": lambda image: cv2.transform(image, STAGE_LIGHT),
}


def main():
    cv2.setNumThreads(1)
    seed = int(sys.argv[1]) if sys.argv[1:] else 3000
    film = Film(Party(seed, people=6, seconds=TEACHING_S + TEST_S, rate_hz=RATE_HZ))
    start = train_from_simulation(film.rig)
    early, late = slice(RATE_HZ * TEACHING_S), slice(RATE_HZ * TEACHING_S, None)
    print("Simulated             pan error before   after  removed  adapted model kept")
    for name, look in LOOKS.items():
        lesson = teach(film.rig, start, (changed(s, look) for s in film.frame_sets(early)))
        errors = []
        for model in (start, lesson.model):
            pipeline = RoomPipeline(film.rig, model)
            results = (pipeline.step(changed(s, look)) for s in film.frame_sets(late))
            errors.append(score_room(results, film.truth[late]).mean_pan_error_deg)
        before, after = errors
        print(f"{name:<22}{before:15.1f}°{after:7.1f}°{1 - after / before:9.0%}  {lesson.is_kept}")


if __name__ == "__main__":
    main()
