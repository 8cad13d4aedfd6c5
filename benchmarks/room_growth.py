"""How the room's time grows with cameras, people, pixels and regions, on one core.

python benchmarks/room_growth.py [--seconds 2]

Times are means after the first second, in which everybody is found.
"""

import argparse
import time

import numpy as np
from room_scenes import Film, on_one_core

from headwise.geometry.rig import Rig
from headwise.progress import silent
from headwise.room.pipeline import RoomPipeline, warm_up
from headwise.simulation.party import Party
from headwise.simulation.rigs import random_rig
from headwise.training.pan import train_on
from headwise.training.pan_samples import simulated_samples

SEED = 1000
# Cameras, people, image height, and regions along each side of the floor.
CASES = [
    (4, 6, 720, 5),
    (8, 6, 720, 5),
    (4, 15, 720, 5),
    (4, 30, 720, 5),
    (4, 6, 2160, 5),
    (4, 6, 720, 10),
]


def party_of(cameras, people, height, seconds):
    half_size = np.full(2, 3.3 * max(people / 8, 1) ** 0.3)
    lenses = random_rig(np.random.default_rng(SEED), half_size, cameras).cameras
    rig = Rig(tuple(lens.for_stream(height * 16 // 9, height) for lens in lenses))
    return Party(SEED, people, seconds, rig=rig)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2)
    seconds = parser.parse_args().seconds
    on_one_core()
    print("Simulated")
    print("cameras  people  height  regions  tracked  heads in view  ms a set  ms a head in view")
    for cameras, people, height, side in CASES:
        film = Film(party_of(cameras, people, height, seconds))
        model = train_on(
            film.rig, simulated_samples(film.rig, 1, SEED, silent), "descriptor", grid_side=side
        )
        pipeline, steps = RoomPipeline(film.rig, model), []
        warm_up(film.rig)
        for frame_set in film.frame_sets():
            started = time.perf_counter()
            rows = pipeline.step(frame_set).rows
            steps.append((len(rows), rows["views"].sum(), 1000 * (time.perf_counter() - started)))
        tracked, views, ms = np.mean(steps[round(film.party.rate_hz) :], axis=0)
        case = f"{cameras:7}{people:8}{height:8}{side**2:9}"
        print(f"{case}{tracked:9.1f}{views:15.1f}{ms:10.1f}{ms / views:19.2f}", flush=True)


if __name__ == "__main__":
    main()
