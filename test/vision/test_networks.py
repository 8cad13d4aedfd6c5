"""The packaged networks on simulated people whom they were not trained on."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from headwise.geometry.angles import direction, pan_and_tilt, separation
from headwise.geometry.camera import pinhole
from headwise.geometry.rig import UP
from headwise.simulation.lighting import light_figure, random_light
from headwise.simulation.patterns import clutter
from headwise.simulation.person import random_person
from headwise.simulation.raster import render
from headwise.simulation.skeleton import Posture
from headwise.vision.describer import Describer
from headwise.vision.detector import Detector
from headwise.vision.network import HEAD_WIDTH_M, WEIGHTS, Network
from headwise.vision.sightings import View, look

PANS = np.radians(np.arange(0, 360, 15))


@pytest.fixture(scope="module")
def shots():
    """Views of a person at each pan, with and without them, and where the head is."""
    rng, made = np.random.default_rng(404), []
    for pan in PANS:
        figure = light_figure(
            random_person(rng), Posture(body_pan=pan, head_pan=pan), random_light(rng)
        )
        spot = figure.head_centre + 4 * direction(0.3, 0.2)
        camera = pinhole("a", 240, 240, 20).aimed(spot, figure.head_centre - (0, 0.1, 0.3))
        wall = np.clip(0.6 * clutter(rng, 240, 240, 30) + 70, 0, 255).astype(np.uint8)
        image = wall.copy()
        render(figure, camera).draw_on(image, np.full((240, 240), np.inf, np.float32))
        made.append((View(camera, image), View(camera, wall), figure.head_centre))
    return [*zip(*made, strict=True)]


def describe(views, guesses):
    return look(Describer(), dict(enumerate(views)), np.arange(len(views)), np.array(guesses), UP)


def test_the_describer_centres_sizes_and_orients_heads_from_a_rough_guess(shots):
    views, _, heads = shots
    seen = describe(views, np.array(heads) + np.array([0.3, 0.13, 0.03]))
    sideways = np.linalg.norm(np.cross(heads - seen.origins, seen.rays), axis=1)
    assert np.median(sideways) < 0.01
    assert np.median(np.linalg.norm(seen.heads - heads, axis=1)) < 0.06 * 4  # of the distance
    assert np.degrees(np.median(separation(pan_and_tilt(seen.facing)[0], PANS))) < 8
    assert np.mean(seen.found.presence > 0.9) > 0.9


def test_the_describer_sees_no_head_on_walls_or_chests(shots):
    views, walls, heads = shots
    assert describe(walls, heads).found.presence.max() < 0.5
    assert describe(views, np.array(heads) - 0.4 * UP).found.presence.max() < 0.5


def test_the_detector_finds_heads_from_every_side(shots):
    detector, hits = Detector(), []
    for view, _, head in zip(*shots, strict=True):
        found = detector(np.ascontiguousarray(view.image[::2, ::2]), 0.2)
        expected = (*view.camera.project(head) / 2, view.camera.focal_px * HEAD_WIDTH_M / 8)
        hits.append(np.any(np.abs(found[:, :3] - expected).max(axis=1) < 4))
    assert np.mean(hits) > 0.9


@pytest.mark.parametrize(
    ("name", "shape"), [("describer", (3, 3, 48, 48)), ("detector", (1, 3, 40, 56))]
)
def test_opencv_reads_the_same_from_the_weights(name, shape):
    batch, path = (
        np.random.default_rng(0).normal(1, 1, shape).astype("f4"),
        WEIGHTS / f"{name}.onnx",
    )
    other = cv2.dnn.readNetFromONNX(str(path))
    other.setInput(batch)
    np.testing.assert_allclose(Network(path)(batch), other.forward(), atol=2e-3)


def test_the_runtime_keeps_no_telemetry(tmp_path):
    """With telemetry on, it would leave a device id and a queue of reports in the home folder."""
    script = "from headwise.vision.describer import Describer; Describer()"
    clean = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", script], env={**clean, "HOME": str(tmp_path)}, check=True)
    assert not [*tmp_path.rglob("*onnxruntime*")]
