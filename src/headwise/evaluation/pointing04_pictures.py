"""Pointing'04's pictures as a small, poor or busy camera would have taken them."""

import cv2
import numpy as np
from numpy.random import Generator

from headwise.arrays import Image
from headwise.formats.images import encode_jpeg

NATIVE_FACE_PX = 114
_BLUR_PX, _NOISE_LEVELS, _JPEG_QUALITY = 1.0, 4.0, 50


def resized(image: Image, scale: float) -> Image:
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def degraded(image: Image, rng: Generator) -> Image:
    """Blurred, noisy and compressed, as the peers' figures were measured."""
    noisy = cv2.GaussianBlur(image, (0, 0), _BLUR_PX) + rng.normal(0, _NOISE_LEVELS, image.shape)
    packed = encode_jpeg(np.clip(np.rint(noisy), 0, 255).astype(np.uint8), _JPEG_QUALITY)
    return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
