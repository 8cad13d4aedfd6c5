"""Folders of unrelated pictures."""

from pathlib import Path

import cv2
import numpy as np

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.bag_source import is_bag
from headwise.formats.video_source import is_video
from headwise.geometry.camera import MAX_SIDE_PX

STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def list_stills(path: Path) -> list[Path]:
    """One picture, or those in a folder, by name. A bag or a folder with videos has none."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    if is_bag(path) or any(map(is_video, files)):
        return []
    return [
        file
        for file in files
        if file.suffix.lower() in STILL_SUFFIXES
        and not file.name.startswith(".")
        and file.is_file()
    ]


def read_still(path: Path) -> Image:
    """In 8-bit colour, and turned as its EXIF data ask."""
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}; check the path") from error
    except cv2.error:  # an empty file, or one that claims a vast size
        image = None
    if image is None:
        raise InputError(f"{path} is not a readable picture; copy it again, or remove it")
    if not 2 <= min(image.shape[:2]) <= max(image.shape[:2]) <= MAX_SIDE_PX:
        size = f"{image.shape[1]} × {image.shape[0]}"
        raise InputError(f"{path} is {size} px; resize it to between 2 and {MAX_SIDE_PX} px a side")
    return image
