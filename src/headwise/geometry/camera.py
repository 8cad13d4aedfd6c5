"""One calibrated camera."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Bools, Floats
from headwise.errors import InputError
from headwise.geometry.angles import orientation, pan_and_tilt
from headwise.geometry.projection import FISHEYE, FOCAL, MAX_RADIUS_SQUARED, project_points

MAX_SIDE_PX = 8192
ASSUMED_VIEW_DEG = 60  # across the image of a camera with no calibration
CROPPING_TOLERANCE = 0.01
_FURTHEST_OFF_CENTRE = 0.12  # of a principal point, as a share of the image
_LENS_COEFFICIENTS = 8
_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens and its pose, as OpenCV defines them.

    `rotation` and `translation` take world points (metres) to the optical frame: x right,
    y down, z forward. `distortion` is k1, k2, p1, p2[, k3[, k4, k5, k6]], or k1 to k4 of the
    equidistant model for a fisheye. Unless `is_sized`, the calibration gave no size: the one here
    is a guess, which yields to the stream's.
    """

    name: str
    width: int
    height: int
    matrix: Floats
    distortion: Floats = field(default_factory=lambda: np.zeros(5))
    rotation: Floats = field(default_factory=lambda: np.eye(3))
    translation: Floats = field(default_factory=lambda: np.zeros(3))
    fisheye: bool = False
    is_sized: bool = True

    def __post_init__(self) -> None:
        shapes = {"matrix": (3, 3), "distortion": (-1,), "rotation": (3, 3), "translation": (3,)}
        for name, shape in shapes.items():
            try:
                # In one order in memory, so that equal cameras round their products alike.
                values = np.array(getattr(self, name), dtype=float, order="C").reshape(shape)
            except (TypeError, ValueError) as error:
                wanted = "a list of" if -1 in shape else " × ".join(map(str, shape))
                raise self._fault(f"its {name} must be {wanted} numbers") from error
            if not np.isfinite(values).all():
                raise self._fault(f"its {name} holds a value that is not finite")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        if not (0 < self.width <= MAX_SIDE_PX and 0 < self.height <= MAX_SIDE_PX):
            raise self._fault(f"its size {self.width} × {self.height} is not 1 to {MAX_SIDE_PX} px")
        if min(self.matrix[0, 0], self.matrix[1, 1]) <= 0:
            raise self._fault("it is uncalibrated, as its focal length is not positive")
        if self.matrix[2, :2].any():
            raise self._fault("its matrix is transposed, as MATLAB writes it")
        if self.distortion[4 if self.fisheye else _LENS_COEFFICIENTS :].any():
            raise self._fault("its lens model is not plumb-bob, rational or equidistant")
        is_orthonormal = np.allclose(self.rotation @ self.rotation.T, np.eye(3), atol=5e-3)
        if not is_orthonormal or np.linalg.det(self.rotation) < 0:
            raise self._fault("its rotation is not a rotation matrix")

    def _fault(self, cause: str) -> InputError:
        return InputError(f"camera {self.name}: {cause}; correct the calibration")

    @cached_property
    def position(self) -> Floats:
        """The optical centre in the world."""
        return -self.rotation.T @ self.translation

    @property
    def focal_px(self) -> float:
        return float(np.sqrt(self.matrix[0, 0] * self.matrix[1, 1]))

    @cached_property
    def _coefficients(self) -> Floats:
        padded = np.concatenate([self.distortion, np.zeros(_LENS_COEFFICIENTS)])
        return padded[:_LENS_COEFFICIENTS]

    @cached_property
    def packed(self) -> Floats:
        """This camera as the flat array that compiled code takes."""
        pinhole = self.matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
        rest = [self.fisheye, np.inf]
        packed = np.concatenate(
            [self.rotation.ravel(), self.translation, pinhole, self._coefficients, rest]
        )
        packed[MAX_RADIUS_SQUARED] = _fold_radius(packed) ** 2
        return packed

    def project(self, points: ArrayLike) -> Floats:
        """Pixels of world points (… × 3); NaN behind the camera or beyond the lens's field."""
        points = np.asarray(points, dtype=float)
        projected = project_points(self.packed, np.array(points.reshape(-1, 3), order="C"))
        return projected[:, :2].reshape(*points.shape[:-1], 2)

    def sees(self, points: ArrayLike) -> Bools:
        """Whether world points fall inside the image."""
        pixels = self.project(points)
        return np.all((pixels > -0.5) & (pixels < (self.width - 0.5, self.height - 0.5)), axis=-1)

    def rays(self, pixels: ArrayLike) -> Floats:
        """Unit world directions through pixels (… × 2)."""
        pixels = np.asarray(pixels, dtype=float)
        if not pixels.size:
            return np.empty((*pixels.shape[:-1], 3))
        flat = np.ascontiguousarray(pixels.reshape(-1, 1, 2))
        if self.fisheye:
            ideal = cv2.fisheye.undistortPoints(flat, self.matrix, self._coefficients[:4])
        else:
            ideal = cv2.undistortPointsIter(
                flat, self.matrix, self._coefficients, None, None, _UNDISTORT_UNTIL
            )
        rays = np.column_stack([ideal[:, 0], np.ones(len(flat))]) @ self.rotation
        rays /= np.linalg.norm(rays, axis=1, keepdims=True)
        return rays.reshape(*pixels.shape[:-1], 3)

    def is_cropped_to(self, width: int, height: int) -> bool:
        """Whether a stream of this size is the calibrated image less a sliver of its edge."""
        return max(abs(width / self.width - 1), abs(height / self.height - 1)) < CROPPING_TOLERANCE

    def for_stream(self, width: int, height: int) -> "Camera":
        """This camera for a stream that was resized, or cropped by under 1%."""
        if (width, height) == (self.width, self.height):
            return self
        if not self.is_sized:
            if np.abs(self.matrix[:2, 2] / (width, height) - 0.5).max() > _FURTHEST_OFF_CENTRE:
                raise InputError(
                    f"camera {self.name} was calibrated at about {self.width} × {self.height} but "
                    f"its images are {width} × {height}; add the exact size to the calibration"
                )
            return replace(self, width=width, height=height, is_sized=True)
        if self.is_cropped_to(width, height):
            return replace(self, width=width, height=height)
        scale = np.array([width / self.width, height / self.height])
        if abs(scale[0] / scale[1] - 1) > 2 * CROPPING_TOLERANCE:
            raise InputError(
                f"camera {self.name} was calibrated at {self.width} × {self.height} but its "
                f"images are {width} × {height}; calibrate it at the size that it records"
            )
        matrix = self.matrix.copy()
        matrix[:2] *= scale[:, None]
        matrix[:2, 2] += (scale - 1) / 2  # pixel centres, not corners, are whole numbers
        return replace(self, width=width, height=height, matrix=matrix)

    def at(self, axes: Floats, position: ArrayLike) -> "Camera":
        """This lens at `position`; the columns of `axes` are its optical frame's, in the world."""
        return replace(self, rotation=axes.T, translation=-axes.T @ np.asarray(position))

    def aimed(self, position: ArrayLike, target: ArrayLike, roll: float = 0.0) -> "Camera":
        """This lens at `position` in a z-up world, looking at `target`."""
        pan, tilt = pan_and_tilt(np.subtract(target, position))
        forward, left, up = orientation(float(pan), float(tilt), roll).T
        return self.at(np.stack([-left, -up, forward]).T, position)


def pinhole(name: str, width: int, height: int, horizontal_view_deg: float) -> Camera:
    """An ideal camera at the origin."""
    focal = width / 2 / np.tan(np.radians(horizontal_view_deg) / 2)
    matrix = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    return Camera(name, width, height, matrix)


def unsized(name: str, matrix: Floats, distortion: Floats, fisheye: bool = False) -> Camera:
    """A lens whose images are taken to be centred on its principal point, until one is seen."""
    width, height = (2 * round(centre) for centre in matrix.reshape(3, 3)[:2, 2].tolist())
    return Camera(name, width, height, matrix, distortion, fisheye=fisheye, is_sized=False)


def _fold_radius(packed: Floats) -> float:
    """Where the lens polynomial turns back, and would put far-off points inside the image."""
    radii = np.tan(np.radians(np.arange(0.0, 88.0, 0.25)))
    unposed = packed.copy()
    unposed[:FOCAL] = [*np.eye(3).ravel(), 0, 0, 0]
    if not unposed[FISHEYE]:
        unposed[18:20] = 0  # the tangential terms have no one direction
    points = np.column_stack([radii, np.zeros_like(radii), np.ones_like(radii)])
    folds = np.flatnonzero(np.diff(project_points(unposed, points)[:, 0]) <= 0)
    return float(radii[folds[0] if len(folds) else -1])
