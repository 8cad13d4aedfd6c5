"""How fusion's CPU time for a round grows with the swarm, on exact tables and one thread.

python benchmarks/swarm_growth.py
"""

import time

import numpy as np

from headwise.face.swarm import SwarmFusion, warm_up
from headwise.face.swarm_tables import Fix
from headwise.face.tables import FACE_STATE, yaw_and_tilt
from headwise.geometry.angles import direction, orientation
from headwise.geometry.upright import OPTICAL_AXES
from headwise.records import NANOSECONDS, Table, set_positions

HEADS = np.array([(0, 0, 1.6), (-0.8, 1.0, 1.7), (-1.0, -0.9, 1.5)])  # all look along +x
ROUNDS, RATE = 30, 30


def faces_from(axes, position, heads):
    rows, to_optical = np.zeros(len(heads), FACE_STATE), axes @ OPTICAL_AXES
    points = (heads - position) @ to_optical
    set_positions(rows, points)
    rows["id"], rows["distance"] = 1 + np.arange(len(heads)), np.linalg.norm(points, axis=1)
    rows["yaw"], rows["tilt"] = yaw_and_tilt(points, to_optical[0])
    rows["yaw_spread"] = rows["tilt_spread"] = rows["distance_spread"] = 0.1
    return rows


def round_ms(drones, people):
    poses = {
        f"drone{n}": (orientation(bearing + np.pi), HEADS[0] + 2.5 * direction(bearing))
        for n, bearing in enumerate(np.linspace(-1.2, 1.2, drones))
    }
    faces = {name: faces_from(*pose, HEADS[:people]) for name, pose in poses.items()}
    fusion, started = SwarmFusion(), time.thread_time()
    for stamp_ns in range(0, ROUNDS * NANOSECONDS // RATE, NANOSECONDS // RATE):
        for name, pose in poses.items():
            fusion.note(Fix(name, stamp_ns, *pose))
        state = fusion.step({name: Table(stamp_ns, rows) for name, rows in faces.items()})
        assert state.operator.rows["views"].tolist() == [drones]
    return 1000 * (time.thread_time() - started) / ROUNDS


def main():
    warm_up()
    for people in (1, 3):
        times = ", ".join(f"{n} drones {round_ms(n, people):.1f} ms" for n in (2, 4, 8, 16))
        print(f"{people} face(s) in each view: {times}")


if __name__ == "__main__":
    main()
