"""Small results and truths as text, with geometry that can be worked out by hand."""

import csv
import json

import numpy as np

from headwise.report import evaluate

HEADS = ("time", "id", "x", "y", "z", "pan_deg")


def save(path, header, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, **dialect).writerows([header, *rows])
    return path


def walker(id, times, y=0.0, pan_off=0.0, start_s=0.0):
    """Walks along +x at 1 m/s, and turns at 90° a second from 150°, so through ±180°."""
    return [
        (f"{start_s + t:.6f}", id, round(t, 6), y, 1.6, round(150 + 90 * t + pan_off, 6))
        for t in times
    ]


def ticks(rate_hz, seconds=2.0, start=0.0):
    return np.arange(round(start * rate_hz), round(seconds * rate_hz) + 1) / rate_hz


def room(folder, rows):
    save(folder / "heads.csv", HEADS, sorted(rows, key=lambda row: float(row[0])))
    return folder


def scored(folder, truth=None, **options):
    """The metrics, as read back from their file."""
    document = evaluate(folder, truth, overwrite=True, **options)
    assert json.loads((folder / "metrics.json").read_text()) == document
    return document
