"""Simulated faces of new people: errors, interval coverage and detection, by angle and by looks.

Run it as `python benchmarks/face_simulated.py [descriptor|haar] [PEOPLE]`. Each portrait is
searched in full and estimated alone. Every group has the same people, but for the named trait.
"""

import math
import sys
from typing import Any

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.evaluation.face_scores import score_poses
from headwise.face.model import FaceModel
from headwise.face.pipeline import FacePipeline
from headwise.face.readings import covers
from headwise.face.settings import FaceSettings
from headwise.face.tables import FACE_STATE
from headwise.records import Frame, positions
from headwise.training.face_portraits import simulated_portraits

SEED = 1_000_003  # far from any that trains a packaged model
LOOKS: dict[str, dict[str, Any]] = {
    "lightest skin": {"skin_tone": 0.0},
    "darkest skin": {"skin_tone": 1.0},
    "bald": {"hair_style": "bald", "hat": "none"},
    "caps": {"hat": "cap"},
    "glasses": {"glasses": True},
    "masks": {"mask": True},
}


def estimate(model: FaceModel, people: int, **looks: Any) -> tuple[np.ndarray, Floats]:
    """A row for each portrait, with id 0 for a missed face; true yaw, tilt and distance."""
    states, truth = [], []
    for portrait in simulated_portraits(np.random.default_rng(SEED), people, math.pi / 2, **looks):
        pipeline = FacePipeline(portrait.camera, model, FaceSettings())
        rows = pipeline.step(Frame("portrait", 0, portrait.image)).rows
        own = rows[covers(portrait.head[None], positions(rows))[0]]
        states.append(own[0] if len(own) else np.zeros(1, FACE_STATE)[0])
        truth.append([*portrait.truth[:2], math.exp(portrait.truth[2])])
    return np.array(states), np.array(truth)


def report(
    name: str, states: np.ndarray, truth: Floats, chosen: Bools | slice = slice(None)
) -> None:
    states, truth = states[chosen], truth[chosen]
    is_found = states["id"] > 0
    s = score_poses(states[is_found], truth[is_found])
    print(
        f"{name:20}{len(states):6}{is_found.mean():8.1%}{s.yaw_error_deg:7.1f}°{s.tilt_error_deg:7.1f}°"
        f"{s.distance_error:10.1%}    "
        f"{s.yaw_coverage:.0%}, {s.tilt_coverage:.0%}, {s.distance_coverage:.0%}",
        flush=True,
    )


def main(features: str = "descriptor", people: str = "30") -> None:
    model = FaceModel.packaged(features)
    print(f"Simulated faces, {features}, heads 18 to 93 px wide at 0.8 to 5 m")
    print(f"{'':20} faces   found     yaw    tilt  distance    90% intervals cover")
    states, truth = estimate(model, 3 * int(people))
    turn, is_near = np.degrees(np.abs(truth[:, 0])), (truth[:, 2] >= 1) & (truth[:, 2] <= 3)
    report("all, to ±90°", states, truth)
    report("1 to 3 m, to ±70°", states, truth, is_near & (turn <= 70))
    for low in (0, 30, 60):
        report(f"yaw {low} to {low + 30}°", states, truth, (turn >= low) & (turn < low + 30))
    for name, looks in LOOKS.items():
        report(name, *estimate(model, int(people), **looks))


if __name__ == "__main__":
    main(*sys.argv[1:3])
