"""OpenCV's Viola-Jones cascades, whose raw windows say how well a face suits each of them."""

import sys
from pathlib import Path

import cv2
import numpy as np

from headwise.arrays import Floats, Image
from headwise.errors import InputError
from headwise.vision.detector import LARGEST_PX, SMALLEST_PX, Detector
from headwise.vision.network import HEAD_WIDTH_M

WINDOW_M = 0.22
"""The mean side of the windows that fire on an average face."""

FRONTAL, MIRRORED_FRONTAL, PROFILE, MIRRORED_PROFILE = range(4)
_FILES = ("haarcascade_frontalface_alt.xml", "haarcascade_profileface.xml")
_SCALE_STEP = 1.1
_SEARCH_WEIGHT = 0.1  # of a window anywhere in the image, against one where a face is expected
_HEAD_SHARE = HEAD_WIDTH_M / WINDOW_M


class Cascades:
    """The frontal and the profile cascade, each on a picture and on its mirror image."""

    def __init__(self) -> None:
        self._cascades = [cv2.CascadeClassifier(str(_find(name))) for name in _FILES]

    def windows(self, picture: Image, smallest_px: int, largest_px: int) -> Floats:
        """Rows of centre column, centre row and side in the unmirrored picture, and the pass."""
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        found = []
        for index in range(4):
            is_mirrored = index in (MIRRORED_FRONTAL, MIRRORED_PROFILE)
            boxes = self._cascades[index >= PROFILE].detectMultiScale(
                cv2.flip(grey, 1) if is_mirrored else grey,
                scaleFactor=_SCALE_STEP,
                minNeighbors=0,
                minSize=(smallest_px, smallest_px),
                maxSize=(largest_px, largest_px),
            )
            # OpenCV's threads return windows in any order.
            for left, top, side, _ in sorted(np.reshape(boxes, (-1, 4)).tolist()):
                column, row = left + (side - 1) / 2, top + (side - 1) / 2
                found.append(
                    (grey.shape[1] - 1 - column if is_mirrored else column, row, side, index)
                )
        return np.reshape(found, (-1, 4)).astype(float)


def presence(window_count: float) -> float:
    """A count of windows on the detector's scale: two make a face likely, and four sure."""
    return float(1 - 0.55**window_count)


class HaarDetector(Detector):
    """The cascades in the detector's place. They need faces `ENLARGEMENT` times as wide."""

    ENLARGEMENT = 2.0

    def __init__(self) -> None:
        self._cascades = Cascades()

    def __call__(self, image: Image, min_score: float) -> Floats:
        sides = (round(self.ENLARGEMENT * head / _HEAD_SHARE) for head in (SMALLEST_PX, LARGEST_PX))
        windows = self._cascades.windows(image, *sides)[:, :3]
        faces = []
        while len(windows):
            gaps = np.abs(windows[:, None] - windows).max(axis=2)
            neighbours = gaps < 0.35 * windows[:, 2]
            cluster = neighbours[np.argmax(neighbours.sum(axis=1))]
            if (score := presence(cluster.sum() * _SEARCH_WEIGHT)) < min_score:
                break
            faces.append([*windows[cluster].mean(axis=0) * (1, 1, _HEAD_SHARE), score])
            windows = windows[~cluster]
        return np.reshape(faces, (-1, 4))


def _find(name: str) -> Path:
    """Wheels bundle the cascades; distributions and conda put them under `share`."""
    bundled = getattr(getattr(cv2, "data", None), "haarcascades", None)
    folders = [Path(bundled)] if bundled else []
    folders += [
        Path(root, "share/opencv4/haarcascades") for root in (sys.prefix, "/usr", "/usr/local")
    ]
    for folder in folders:
        if (folder / name).is_file() and hasattr(cv2, "CascadeClassifier"):
            return folder / name
    raise InputError(
        f"OpenCV's {name} is not available; use OpenCV 4, and on Debian or Ubuntu install "
        "opencv-data"
    )
