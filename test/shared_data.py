"""Real recordings, which live outside the repository (see docs/development.md)."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("HEADWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def real_data(name):
    """The folder of a real data set; skips the calling test where it is absent."""
    folder = ROOT / name
    if not folder.is_dir():
        pytest.skip(f"real data set {name} is absent; set HEADWISE_DATA to the folder holding it")
    return folder
