"""Random rigs, and the errors that calibrating them would leave."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from headwise.arrays import Floats
from headwise.geometry.camera import Camera, pinhole
from headwise.geometry.rig import Rig
from headwise.simulation.mesh import unit

# On the walls, as shares of the room's half size. Any first few cover the room well.
_MOUNTS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (0, -1), (0, 1), (-1, 0), (1, 0)])


def random_rig(rng: Generator, half_size: Floats, cameras: int = 4) -> Rig:
    """720p cameras with barrel distortion on the walls of a room centred on the origin."""
    placed = []
    for index, mount in enumerate(_MOUNTS[:cameras]):
        lens = pinhole(f"cam{index + 1}", 1280, 720, rng.uniform(77, 85))
        matrix = lens.matrix.copy()
        matrix[:2, 2] += rng.normal(0, 8, 2)
        k1 = rng.uniform(-0.22, -0.03)
        distortion = np.array([k1, 0.6 * k1**2, *rng.normal(0, 0.001, 2), 0])
        position = (*(mount * (half_size - rng.uniform(0.15, 0.4, 2))), rng.uniform(1.8, 2.3))
        target = (*rng.normal(0, 0.3, 2), rng.uniform(0.9, 1.2))
        lens = replace(lens, matrix=matrix, distortion=distortion)
        placed.append(lens.aimed(position, target, roll=rng.normal(0, 0.03)))
    return Rig(tuple(placed))


def miscalibrated(rng: Generator, camera: Camera, angle_deg: float, shift_m: float) -> Camera:
    """The camera turned and moved by exactly these amounts, in random directions."""
    turn = Rotation.from_rotvec(np.radians(angle_deg) * unit(rng.normal(size=3))).as_matrix()
    rotation = turn @ camera.rotation
    position = camera.position + shift_m * unit(rng.normal(size=3))
    return replace(camera, rotation=rotation, translation=-rotation @ position)
