"""Folders of unrelated pictures."""

from pathlib import Path

import numpy as np

from headwise.arrays import Image
from headwise.errors import InputError
from headwise.formats.bag import is_bag
from headwise.formats.images import decode_picture
from headwise.formats.video_source import is_video

STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
_MAX_BYTES = 1 << 30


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
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path} is over {_MAX_BYTES >> 20} MB; resize it")
        image = decode_picture(np.fromfile(path, np.uint8), str(path))
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}; check the path") from error
    if image is None:
        raise InputError(f"{path} is not a readable picture; copy it again, or remove it")
    return image
