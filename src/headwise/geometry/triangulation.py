"""Points from rays."""

import numpy as np

from headwise.arrays import Floats


def ray_information(directions: Floats, spreads: Floats) -> Floats:
    """Inverse covariances (… × 3 × 3) of rays that fix a point to `spreads` metres sideways."""
    across = np.eye(3) - directions[..., :, None] * directions[..., None, :]
    return across / np.square(spreads)[..., None, None]


def triangulate(origins: Floats, directions: Floats) -> Floats:
    """The point nearest to all rays, in the least-squares sense. Directions are unit vectors."""
    information = ray_information(directions, np.ones(len(origins)))
    weighted = np.einsum("nij,nj->i", information, origins)
    return np.linalg.lstsq(information.sum(axis=0), weighted, rcond=None)[0]


def distance_to_rays(point: Floats, origins: Floats, directions: Floats) -> Floats:
    """How far each ray passes from a point; a point behind a ray is measured to its origin."""
    offsets = point - origins
    along = np.maximum(np.sum(offsets * directions, axis=-1, keepdims=True), 0)
    return np.linalg.norm(offsets - along * directions, axis=-1)
