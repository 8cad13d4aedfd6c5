"""Sprites cut from Pointing'04, model-labelled by a describer that has seen only simulation.

The data set gives face boxes rather than head centres, and the angles of the markers that people
aimed at, which they turned less than. So the describer places each head, and its readings set
the scale of the angles.
"""

from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from headwise.arrays import Floats, Image
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, PointingPicture, read_pointing04
from headwise.geometry.angles import direction, pan_and_tilt
from headwise.geometry.camera import pinhole
from headwise.training.networks.pasting import paste
from headwise.training.networks.sprites import LABEL, Sprites
from headwise.vision.describer import CROP_M, CROP_PX, Describer
from headwise.vision.sightings import View, guess_heads, look

_CAMERA = pinhole("pointing04", 384, 288, 14)
_TYPICAL_HEAD_PX = 125.0
_SHRINK = 4
_STEEPEST_TILT_DEG, _RELIABLE_TILT_DEG = 60, 30
_UP = np.array([0.0, -1.0, 0.0])


def real_sprites(folder: Path, describer: Describer, portraits: Sprites) -> Sprites:
    """Each training picture twice with its wall cut away, and once whole."""
    pictures = [
        picture
        for picture in read_pointing04(folder)
        if picture.person not in HELD_OUT_PEOPLE and abs(picture.tilt_deg) <= _STEEPEST_TILT_DEG
    ]
    images = [cv2.imread(str(picture.path)) for picture in pictures]
    for image in images:
        image[:, :6], image[:, -6:] = image[:, 6:7], image[:, -7:-6]  # they have dark side edges
    labels = _label(pictures, images, describer, _own_gains(describer, portraits))
    cut = np.stack([_sprite(image, matte(image)) for image in images])
    whole = np.stack([_sprite(image, np.ones(image.shape[:2], np.float32)) for image in images])
    return Sprites(np.concatenate([cut, cut, whole]), np.tile(labels, 3))


def _label(
    pictures: list[PointingPicture], images: list[Image], describer: Describer, own_gains: Floats
) -> np.ndarray:
    views, every = (
        {i: View(_CAMERA, image) for i, image in enumerate(images)},
        np.arange(len(images)),
    )
    marked = np.radians([(picture.yaw_deg, picture.tilt_deg) for picture in pictures])
    # The face lies ahead of and below the head's centre.
    shifts = _TYPICAL_HEAD_PX * (np.sin(marked) * (-0.25, 0.2) + (0, -0.15))
    faces = np.array([picture.face_centre for picture in pictures])
    heads = guess_heads(_CAMERA, faces + shifts, np.full(len(faces), _TYPICAL_HEAD_PX))
    sittings = np.unique([(p.person, p.series) for p in pictures], axis=0, return_inverse=True)[1]
    for _ in range(4):
        seen = look(describer, views, every, heads, _UP)
        ranges = np.linalg.norm(seen.heads, axis=1)
        typical = np.array(ndimage.median(ranges, sittings.ravel() + 1, np.unique(sittings) + 1))
        heads = seen.rays * np.sqrt(ranges * typical[sittings.ravel()])[:, None]
    is_level = np.abs(marked[:, 1]) <= np.radians(_RELIABLE_TILT_DEG + 1)
    gains = _slopes(_angles(seen.found.facing[is_level]), marked[is_level]) / own_gains
    labels = np.zeros(len(images), LABEL)
    labels["centre"] = (_CAMERA.project(heads) + 0.5) / _SHRINK - 0.5
    labels["pixels_per_m"] = _CAMERA.focal_px / heads[:, 2] / _SHRINK
    labels["facing"] = np.roll(direction(*(marked * gains).T), -1, axis=1)
    labels["facing"][~is_level] = labels["crown"] = np.nan
    return labels


def _own_gains(describer: Describer, portraits: Sprites) -> Floats:
    """How much of a simulated head's yaw and tilt the describer reads: it hedges towards zero."""
    angles = _angles(portraits.labels["facing"])
    chosen = np.flatnonzero(np.all(np.abs(angles) < np.radians((80, 25)), axis=1))[:2000]
    crops = np.full((len(chosen), CROP_PX, CROP_PX, 3), 200, np.uint8)
    for crop, index in zip(crops, chosen, strict=True):
        label, middle = portraits.labels[index], (CROP_PX - 1) / 2
        scale = CROP_PX / CROP_M / label["pixels_per_m"]
        paste(crop, portraits.pixels[index], label["centre"].tolist(), (middle, middle), scale)
    return _slopes(_angles(describer(crops).facing), angles[chosen])


def _angles(facing: Floats) -> Floats:
    """Yaw and tilt, N × 2, of vectors in a crop's axes."""
    return np.column_stack(pan_and_tilt(np.roll(facing, 1, axis=1)))


def _slopes(read: Floats, given: Floats) -> Floats:
    return np.sum(read * given, axis=0) / np.sum(given**2, axis=0)


def matte(image: Image) -> Floats:
    """1 on the person: whatever is darker or more coloured than the smooth, grey wall."""
    lab = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2LAB), (3, 3), 0).astype(np.float32)
    rows, columns = np.indices(image.shape[:2], np.float32) / len(image)
    terms = np.dstack([rows**0, rows, columns, rows**2, columns**2, rows * columns])
    margins = np.concatenate([lab[5:200, 8:30], lab[5:200, -30:-8]]).reshape(-1, 3)
    wall = np.broadcast_to(np.percentile(margins, (70, 50, 50), axis=0).diagonal(), lab.shape)
    for tolerance in (2.0, 1.2, 1.0):
        difference = np.linalg.norm((lab - wall) / (22, 4.5, 5.5), axis=-1)
        is_wall = (difference < tolerance) & (rows < 0.8)
        wall = terms @ np.linalg.lstsq(terms[is_wall][::9], lab[is_wall][::9], rcond=None)[0]
    # Opening with a tall kernel removes the rail that runs along the wall.
    solid = cv2.morphologyEx(np.uint8(difference > 1.2), cv2.MORPH_OPEN, np.ones((23, 3), np.uint8))
    parts, _ = ndimage.label(cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)))
    person = parts == 1 + np.argmax(np.bincount(parts.ravel(), minlength=2)[1:])
    filled = np.float32(ndimage.binary_fill_holes(person))
    return cv2.erode(filled, np.ones((3, 3), np.uint8))


def _sprite(image: Image, alpha: Floats) -> Image:
    premultiplied = np.dstack([image * alpha[..., None], 255 * alpha])
    small = cv2.resize(
        premultiplied, None, fx=1 / _SHRINK, fy=1 / _SHRINK, interpolation=cv2.INTER_AREA
    )
    return np.rint(small).astype(np.uint8)
