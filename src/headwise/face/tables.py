"""Row types of the face tables. Lengths are in metres and angles in radians.

Positions are in the camera's optical frame: x right, y down, z forward. Yaw and tilt are those of
the face less those of the line from the head to the camera, both measured about the upright
picture's vertical. So they are 0 for a face that looks at the camera, wherever it is in the image.
"""

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats
from headwise.geometry.angles import direction, pan_and_tilt, wrap
from headwise.records import positions
from headwise.vision.describer import DESCRIPTOR_SIZE

DEVIATIONS_90 = 1.645
"""Half the width of a 90% interval, in standard deviations."""

_TRACK = [
    ("id", "<u4"),
    ("u", "<f4"),  # the centre of the face's box, in pixels, inside the image
    ("v", "<f4"),
    ("width", "<f4"),  # of that box, in pixels
    ("x", "<f4"),  # the centre of the head
    ("y", "<f4"),
    ("z", "<f4"),
    ("camera_roll", "<f4"),  # how far "up" leans clockwise in the image; 0 for an upright camera
    ("age", "<f4"),  # seconds since this face was first seen
]

FACE_SCORE = np.dtype(
    [
        *_TRACK,
        ("presence", "<f4"),  # 0 to 1: how sure it is that this is a face
        ("Sc", "<f4"),  # frontal Haar windows, in the region and in its mirror image
        ("Sr", "<f4"),  # profile windows in the region
        ("Sl", "<f4"),  # profile windows in its mirror image
        ("d", "<f4"),  # the face's area over the squared focal length, free of lens distortion
        ("network_yaw", "<f4"),
        ("network_tilt", "<f4"),
        ("network_spread", "<f4"),  # the error that the descriptor expects of its direction
        ("joint_spread", "<f4"),  # that of both networks together, with a real person's own offset
        ("descriptor", "<f4", (DESCRIPTOR_SIZE,)),  # the mean over the region and its mirror image
    ]
)
"""A row of `face_scores`. Its position assumes an average head. Features not in use are NaN."""

FACE_STATE = np.dtype(
    [
        *_TRACK,
        ("yaw", "<f4"),  # positive when the nose turns to the upright picture's right
        ("tilt", "<f4"),  # positive when it turns up
        ("distance", "<f4"),  # from the camera to the centre of the head
        ("yaw_spread", "<f4"),  # standard deviations
        ("tilt_spread", "<f4"),
        ("distance_spread", "<f4"),
        ("confidence", "<f4"),  # the chance that this is a face, with yaw within 15° of the truth
    ]
)
"""A row of `face_states` and of `faces.csv`."""

FACE_LABEL = np.dtype([("id", "<u4"), ("yaw", "<f4"), ("distance", "<f4"), ("tilt", "<f4")])
"""A row of labels to learn from. The tilt column may be left out."""


def face_directions(rows: np.ndarray) -> Floats:
    """Unit vectors out of the faces of `FACE_STATE` rows, in the optical frame (N × 3)."""
    axes = upright_axes(rows["camera_roll"])
    bearing, elevation = _angles(axes, -positions(rows))
    facing = direction(bearing + rows["yaw"], elevation + rows["tilt"])
    return np.einsum("...i,...ij->...j", facing, axes)


def yaw_and_tilt(
    heads: Floats, directions: Floats, camera_roll: ArrayLike = 0.0
) -> tuple[Floats, Floats]:
    """The inverse of `face_directions`, for heads and directions in the optical frame."""
    axes = upright_axes(camera_roll)
    (pan, tilt), (bearing, elevation) = _angles(axes, directions), _angles(axes, -heads)
    return wrap(pan - bearing), tilt - elevation


def upright_axes(camera_roll: ArrayLike) -> Floats:
    """Rows forward, left and up of the upright picture, in the optical frame (… × 3 × 3)."""
    roll = np.asarray(camera_roll, dtype=float)
    axes = np.zeros((*roll.shape, 3, 3))
    axes[..., 0, 2] = 1
    axes[..., 1, 0] = axes[..., 2, 1] = -np.cos(roll)
    axes[..., 1, 1], axes[..., 2, 0] = -np.sin(roll), np.sin(roll)
    return axes


def _angles(axes: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    return pan_and_tilt(np.einsum("...ij,...j->...i", axes, vectors))
