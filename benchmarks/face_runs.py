"""What the face benchmarks share."""

import io
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from headwise.cli.main import app
from headwise.formats.faces import read_faces
from headwise.records import Table

CALISCOPE_HEAD = np.array([0.36, -0.16, 1.01])
"""The head's centre in frame 20 of the Caliscope clip: model-labelled, and good to about 5 cm."""


def run_face(footage: Path, features: str, *options: str) -> dict[str, list[Table]]:
    """Each source's rows, from the `headwise face` command."""
    with tempfile.TemporaryDirectory() as out:
        arguments = ["face", str(footage), "--out", out, "--set", f"features={features}", *options]
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            app(args=arguments, standalone_mode=False)
        return read_faces(Path(out) / "faces.csv")
