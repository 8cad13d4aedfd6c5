"""How well "up" is found when a z-up recording is given in a random frame, with turned cameras.

python benchmarks/levelling.py INPUT CALIBRATION [TRIALS]
"""

import sys
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from headwise.formats.room_footage import open_room
from headwise.room.levelling import level_rig, sample_moments
from headwise.simulation.remounting import reframed, remounted


def main(footage, calibration, trials="8"):
    recording, rig = open_room(Path(footage), Path(calibration))
    frame_sets, rng = list(sample_moments(recording)), np.random.default_rng(0)
    mountings = {
        "upright": lambda count: [0] * count,
        "all turned alike": lambda count: [rng.integers(1, 4)] * count,
        "each turned at random": lambda count: rng.integers(0, 4, count),
    }
    for label, mounting in mountings.items():
        errors = []
        for _ in range(int(trials)):
            names = rng.permutation(rig.names)[: rng.integers(2, len(rig.names) + 1)].tolist()
            turns = dict(zip(names, mounting(len(names)), strict=True))
            mounted, seen = remounted(rig, frame_sets, turns)
            turn = Rotation.random(random_state=rng).as_matrix()
            level = level_rig(reframed(mounted, turn, rng.normal(0, 3, 3)), seen).level
            errors.append(np.degrees(np.arccos(min(turn[:, 2] @ level.up, 1))))
        print(f"{label}: median {np.median(errors):.1f}°, each {np.round(np.sort(errors))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
