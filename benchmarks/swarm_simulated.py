"""The swarm's accuracy on simulated scenes: four drones at 1 to 3 m, and a turning operator.

Prints each view's errors, the places with and without known poses, fusion against the best single
drone, and how soon a new face at 3 m is picked up. `--cache` keeps the rendered bags.

    python benchmarks/swarm_simulated.py [--seeds 6] [--people 1] [--hard] [--cache DIR]
"""

import argparse
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from headwise.evaluation.face_scores import pair_faces, score_poses
from headwise.evaluation.swarm_scores import pair_drones, place_errors, score_swarm
from headwise.face.pipeline import FacePipeline, warm_up
from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_pipeline import fuse_recording
from headwise.face.swarm_settings import FusionSettings
from headwise.formats.fixes import read_fixes
from headwise.formats.recording import open_recording
from headwise.records import Frame
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_footage import write_swarm_bag
from headwise.simulation.swarm_truth import true_face, true_state

FIRST_SEED = 7001  # no model was trained or tuned on these
MODES = {"own view": FusionSettings(use_poses=False), "fused": FusionSettings()}
LONGEST_PICK_UP_S = 3.0


def run_scene(scene, bag, results):
    """Adds this scene's rows to the lists in `results`."""
    pipelines, faces = {lens.name: FacePipeline(lens) for lens in scene.lenses}, []
    shots = (shot for frame in scene for shot in frame)
    for frame, shot in zip(open_recording(bag, scene.lenses).frames(), shots, strict=True):
        started = time.thread_time()
        states = pipelines[frame.camera].step(frame)
        results["step_s"].append([time.thread_time() - started])
        faces.append((frame.camera, states))
        true = true_face(scene, *shot)
        in_truth, in_found = pair_faces(true, states.rows)
        results["true yaw"].append(true["yaw"])
        results["true faces"].append(true[in_truth])
        results["faces"].append(states.rows[in_found])

    truth = np.concatenate([true_state(scene, frame).drones.rows for frame in scene])
    tables = {"truth": truth}
    for mode, settings in MODES.items():
        fixes = read_fixes(bag, scene.lenses)
        states = fuse_recording(SwarmFusion(settings), pipelines, faces, fixes)
        tables[mode] = np.concatenate([state.drones.rows for state in states])
    # Drones of different scenes must not be paired with each other.
    for name, rows in tables.items():
        rows["drone"] = np.char.add(f"{bag.name} ", rows["drone"])
        results[name].append(rows)
    own = tables["own view"]
    by_drone = [own[own["drone"] == drone] for drone in np.unique(own["drone"])]
    steady = [rows for rows in by_drone if len(rows) > len(scene) / 2] or [own]
    results["luckiest"].append(min(steady, key=lambda r: score_swarm(r, truth).angle_error_deg))


def print_views(results):
    found, true = results["faces"], results["true faces"]
    print("Each view            found    yaw   tilt  range   90% intervals: yaw, tilt, range")
    for low, high in ((0, 70), (70, 90), (0, 90)):
        shown, kept = (
            (low <= np.degrees(np.abs(yaw))) & (np.degrees(np.abs(yaw)) <= high)
            for yaw in (results["true yaw"], true["yaw"])
        )
        values = np.column_stack([true[kept][name] for name in ("yaw", "tilt", "distance")])
        s = score_poses(found[kept], values)
        print(
            f"  {low:2} to {high}° {shown.sum():6} {kept.sum() / max(shown.sum(), 1):7.1%} "
            f"{s.yaw_error_deg:5.1f}° {s.tilt_error_deg:5.1f}° {s.distance_error:6.1%}   "
            f"{s.yaw_coverage:.0%}, {s.tilt_coverage:.0%}, {s.distance_coverage:.0%}"
        )
    print(f"  {1000 * results['step_s'].mean():.1f} ms of CPU for a 720p frame, search included")


def print_places(results):
    truth, own, fused = results["truth"], results["own view"], results["fused"]
    blind = truth[truth["face_id"] == 0]
    print("Places              placed  angle  range  height  90% intervals of these; 2 m flag")
    for label, rows, true in (
        ("own view", own, truth),
        ("fused", fused, truth),
        ("fused, no face", fused, blind),
    ):
        s = score_swarm(rows, true)
        print(
            f"  {label:16} {s.placed:7.1%} {s.angle_error_deg:5.1f}° {s.range_error:6.1%} "
            f"{100 * s.height_error_m:4.1f} cm  {s.angle_coverage:.0%}, {s.range_coverage:.0%}, "
            f"{s.height_coverage:.0%}; {s.too_close_agreement:.1%} right"
        )
    print("One drone's own view against fusion, on the same pictures")
    for label, rows in (
        ("the drone named best", own[own["best"] > 0]),
        ("each scene's best, in hindsight", results["luckiest"]),
    ):
        pairs = [pair_drones(side, truth) for side in pair_drones(rows, fused)]
        angles = [np.degrees(place_errors(*pair)[:, 0].mean()) for pair in pairs]
        ranges = [np.mean(place_errors(*pair)[:, 1] / pair[1]["range"]) for pair in pairs]
        print(
            f"  {label:32} angle {angles[0]:.1f}° against {angles[1]:.1f}°, "
            f"range {ranges[0]:.1%} against {ranges[1]:.1%}"
        )


def pick_up_times(seed, hard):
    """The operator appears in a room that was empty, at any phase of the search."""
    empty, scene = (Swarm(seed, n, 5.0, hard, drones=3, ranges_m=(3.0, 3.0)) for n in (0, 1))
    rng = np.random.default_rng(seed)
    for vacant, drone in zip(empty.drones, scene.drones, strict=True):
        pipeline, first = FacePipeline(drone.lens), int(rng.integers(3, 15))
        for index in range(first + round(LONGEST_PICK_UP_S * scene.rate_hz)):
            now = index / scene.rate_hz
            image = empty.picture(vacant, now) if index < first else scene.picture(drone, now)
            found = pipeline.step(Frame(drone.name, scene.stamp_ns(now), image)).rows
            true = true_face(scene, drone, now)
            if index >= first and not np.any(np.abs(true["yaw"]) <= np.pi / 2):
                break  # there is no face to pick up
            if index >= first and len(pair_faces(true, found)[0]):
                yield (index - first) / scene.rate_hz
                break
        else:
            yield np.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=6, help="how many scenes")
    parser.add_argument("--seconds", type=float, default=4.0)
    parser.add_argument("--people", type=int, default=1, help="the operator, then bystanders")
    parser.add_argument("--hard", action="store_true")
    parser.add_argument("--cache", type=Path, help="a folder for the rendered bags")
    parser.add_argument("--no-pick-up", action="store_true", help="leave out the pick-up times")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    warm_up()

    seeds, results = range(FIRST_SEED, FIRST_SEED + arguments.seeds), defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        for seed in seeds:
            recipe = seed, arguments.people, arguments.seconds, arguments.hard
            scene, bag = (
                Swarm(*recipe),
                (arguments.cache or Path(scratch)) / "-".join(map(str, recipe)),
            )
            if not bag.exists():
                write_swarm_bag(bag, scene)
            run_scene(scene, bag, results)
    results = {name: np.concatenate(parts) for name, parts in results.items()}
    print(f"Simulated: {len(seeds)} scenes, {len(results['truth'])} pictures; mean absolute errors")
    print_views(results)
    print_places(results)
    if not arguments.no_pick_up:
        times = [seconds for seed in seeds for seconds in pick_up_times(seed, arguments.hard)]
        print(
            f"A new face at 3 m is picked up in {np.median(times):.2f} s (median of {len(times)}); "
            f"at worst {max(times):.2f} s"
        )


if __name__ == "__main__":
    main()
