"""Model files: named arrays and a JSON header in one `.npz` archive, never a pickle."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from headwise.atomic import atomic_path
from headwise.errors import InputError

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 1 << 30
_HEADER = "header.json"


def write_model(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Save a model atomically. `kind` says which class can read it."""
    text = json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **header})
    members: dict[str, Any] = {**arrays, _HEADER: np.frombuffer(text.encode(), np.uint8)}
    with atomic_path(path) as draft, draft.open("wb") as stream:
        np.savez_compressed(stream, **members)


def read_model(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return the header and the arrays of a model of the given kind."""
    try:
        with zipfile.ZipFile(path) as packed:
            unpacked_bytes = sum(member.file_size for member in packed.infolist())
        if unpacked_bytes > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop(_HEADER).tobytes())
        found_kind, version = (
            " ".join(header.pop("kind").split()),
            int(header.pop("format_version")),
        )
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"cannot open model {path}: {error.strerror}; check the path") from error
    except Exception as error:  # damage raises a dozen kinds, from zipfile, zlib, numpy and json
        cause = " ".join(str(error).split())[:100]
        raise InputError(
            f"{path} is damaged or is not a headwise model ({cause}); copy or train it again"
        ) from error
    if found_kind != kind:
        raise InputError(f"{path} holds a {found_kind} model; give a {kind} model instead")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has the newer format version {version}; upgrade headwise")
    return header, arrays
