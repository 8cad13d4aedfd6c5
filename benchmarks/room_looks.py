"""Tracking and pan by skin tone and headwear: the same simulated parties, one trait changed.

python benchmarks/room_looks.py
"""

import cv2
import numpy as np
from face_simulated import LOOKS
from room_scenes import Film

from headwise.evaluation.room_scores import score_room
from headwise.room.pipeline import RoomPipeline
from headwise.simulation.party import Party
from headwise.training.pan import train_from_simulation

SEEDS = range(2000, 2005)


def main():
    cv2.setNumThreads(1)
    scores = {name: [] for name in LOOKS}
    for seed in SEEDS:
        model = None
        for name, traits in LOOKS.items():
            film = Film(Party(seed, people=6, seconds=3, rate_hz=10, **traits))
            model = model or train_from_simulation(film.rig, samples_per_class=2)
            results = map(RoomPipeline(film.rig, model).step, film.frame_sets())
            scores[name].append(score_room(results, film.truth))
    print("Simulated      heads found  pan error")
    for name, runs in scores.items():
        found = 1 - sum(s.misses for s in runs) / sum(s.truths for s in runs)
        print(f"{name:<15}{found:11.1%}{np.mean([s.mean_pan_error_deg for s in runs]):10.1f}°")


if __name__ == "__main__":
    main()
