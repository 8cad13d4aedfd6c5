"""Surveys of made-up walkers, projected by OpenCV, and a way to run `headwise check`."""

import cv2
import numpy as np
import pytest

from headwise.checking.spotter import SPOT
from headwise.checking.survey import Survey
from headwise.cli.main import main
from headwise.simulation.rigs import random_rig

TIMES = np.arange(24) / 6


def room(count=4):
    return random_rig(np.random.default_rng(count), np.array([3.5, 3.2]), count).cameras


def surveys_of(cameras, people=2):
    rng = np.random.default_rng(0)
    return [_survey(rng, camera, people) for camera in cameras]


def _survey(rng, camera, people):
    pictures = []
    for time in TIMES:
        ids = np.arange(people)
        turns, radii = (0.7 - 1.3 * ids) * time + 2 * ids, 1.2 - 0.5 * ids
        heads = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), 1.7 - 0.2 * ids])
        spots = np.zeros(people, SPOT)
        if people:
            pose = cv2.Rodrigues(camera.rotation)[0], camera.translation
            pixels = cv2.projectPoints(heads, *pose, camera.matrix, camera.distortion)[0][:, 0]
            spots["pixel"] = pixels + rng.normal(0, 0.7, pixels.shape)
        depths = (heads @ camera.rotation.T + camera.translation)[:, 2]
        spots["track"], spots["odds"], spots["width_px"] = ids, 8, camera.focal_px * 0.155 / depths
        spots["facing"] = np.c_[-np.sin(turns), np.cos(turns), 0 * turns] @ camera.rotation.T
        pictures.append(spots)
    noise = rng.integers(0, 256, (len(TIMES), 8, 8), np.uint8)
    return Survey(camera.name, (camera.width, camera.height), 1 / 30, TIMES, tuple(pictures), noise)


def run_check(capsys, *arguments):
    """The exit status, and the lines of standard output."""
    with pytest.raises(SystemExit) as ending:
        main(["check", *map(str, arguments)])
    return ending.value.code, capsys.readouterr().out.splitlines()


def faults(lines):
    return [line for line in lines if line.startswith("fault: ")]
