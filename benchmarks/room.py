"""The room pipeline on unseen simulated parties: accuracy, and each stage's time on one core.

python benchmarks/room.py [--seeds 1000 1001 ...] [--seconds 10] [--features F] [--head-fit F]
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
from room_scenes import Film, on_one_core

from headwise.evaluation.attention_scores import score_attention
from headwise.evaluation.room_scores import score_room
from headwise.room.pipeline import RoomPipeline, warm_up
from headwise.room.settings import TrackerSettings
from headwise.simulation.party import Party
from headwise.training.pan import train_from_simulation


def time_calls(owner, method, totals, name):
    call = getattr(owner, method)

    def timed(*arguments):
        started = time.perf_counter()
        result = call(*arguments)
        totals[name] += time.perf_counter() - started
        return result

    setattr(owner, method, timed)


def run(film, model, settings, stage_s):
    """The results, and each frame set's time from decoded images to poses."""
    pipeline, results, steps_s = RoomPipeline(film.rig, model, settings), [], []
    time_calls(pipeline.tracker, "_search", stage_s, "search for new heads")
    time_calls(pipeline.tracker, "_follow", stage_s, "colour filter, descriptor and head fit")
    time_calls(pipeline.extractor, "step", stage_s, "crops, HOG and colour cells")
    time_calls(pipeline.classifier, "step", stage_s, "FEGA-MTL and smoothing")
    for frame_set in film.frame_sets():
        started = time.perf_counter()
        results.append(pipeline.step(frame_set))
        steps_s.append(time.perf_counter() - started)
    return results, steps_s


def figures(film, results):
    scores = score_room(results, film.truth)
    attention = score_attention(results, film.truth, film.party.moments(), film.rig)
    return {
        "hidden": 1 - np.mean([t.rows["views"] for t in film.truth]) / len(film.rig.cameras),
        "MOTA": scores.mota,
        "IDF1": scores.idf1,
        "head cm": 100 * scores.median_head_error_m,
        "8-class": scores.class_accuracy,
        "pan deg": scores.mean_pan_error_deg,
        "tilt deg": scores.mean_tilt_error_deg,
        "covered": scores.interval_coverage,
        "look F1": attention.look_f1,
        "group F1": attention.group_f1,
    }


def error_by_cameras(film, model):
    """Mean pan error when cameras are lost after the first second."""
    errors = []
    for count in range(len(film.rig.cameras), 0, -1):
        pipeline, start = RoomPipeline(film.rig, model), round(film.party.rate_hz)
        results = [
            pipeline.step(s if i < start else replace(s, frames=s.frames[:count]))
            for i, s in enumerate(film.frame_sets(slice(4 * start)))
        ]
        errors.append(score_room(results[start:], film.truth[start : 4 * start]).mean_pan_error_deg)
    return errors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1010))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--people", type=int, default=6)
    parser.add_argument("--features", default="descriptor")
    parser.add_argument("--head-fit", default="descriptor")
    parser.add_argument("--lose-cameras", action="store_true")
    arguments = parser.parse_args()
    on_one_core()

    rows, steps_s, stage_s, training_s, by_cameras = [], [], defaultdict(float), [], []
    for seed in arguments.seeds:
        film = Film(Party(seed, arguments.people, arguments.seconds))
        started = time.perf_counter()
        model = train_from_simulation(film.rig, arguments.features)
        training_s.append(time.perf_counter() - started)
        warm_up(film.rig)
        results, times_s = run(film, model, TrackerSettings(head_fit=arguments.head_fit), stage_s)
        steps_s += times_s
        row = figures(film, results)
        if not rows:
            print("Simulated\nseed  " + "".join(f"{name:>10}" for name in row))
        rows.append(list(row.values()))
        print(f"{seed:<6}" + "".join(f"{value:10.3f}" for value in rows[-1]), flush=True)
        if arguments.lose_cameras:
            by_cameras.append(error_by_cameras(film, model))
    print("mean  " + "".join(f"{value:10.3f}" for value in np.mean(rows, axis=0)))
    if by_cameras:
        print("Pan error from all cameras down to one:", np.mean(by_cameras, axis=0).round(1))

    mean, p99, worst = 1000 * np.array([np.mean(steps_s), np.percentile(steps_s, 99), max(steps_s)])
    print(f"\nA frame set: mean {mean:.1f} ms, p99 {p99:.1f} ms, first or worst {worst:.0f} ms")
    stage_s["the rest"] = sum(steps_s) - sum(stage_s.values())
    for name, spent in stage_s.items():
        print(f"  {1000 * spent / len(steps_s):5.2f} ms {spent / sum(steps_s):4.0%}  {name}")
    print(f"A model for a new rig: {np.median(training_s):.0f} s")


if __name__ == "__main__":
    main()
