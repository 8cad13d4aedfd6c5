"""The room pipeline on Pose2Sim's real four-camera clip, as recorded and disguised.

python benchmarks/room_real.py DATA [FEATURES]
"""

import sys
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from headwise.evaluation.pose2sim import disguised, reference_heads, score_reference
from headwise.formats.room_footage import open_room
from headwise.records import positions
from headwise.room.pipeline import RoomPipeline, warm_up
from headwise.training.pan import train_from_simulation


def report(title, frame_sets, rig, centres, pans):
    pipeline = RoomPipeline(rig, train_from_simulation(rig, *sys.argv[2:]))
    warm_up(rig)
    results, steps_s = [], []
    for frame_set in frame_sets:
        started = time.perf_counter()
        results.append(pipeline.step(frame_set))
        steps_s.append(time.perf_counter() - started)
    scores = score_reference(results, centres, pans)
    print(f"Real, {title}: {1000 * np.mean(steps_s):.1f} ms a frame set")
    for name, value in vars(scores).items():
        print(f"  {name:<22}{value:.3f}")
    rows = np.concatenate([table.rows for table in results])
    for id, frames in Counter(rows["id"].tolist()).items():
        place = np.median(positions(rows[rows["id"] == id]), axis=0).round(2)
        print(f"  track {id}: {frames} frames around {place}")


def main():
    cv2.setNumThreads(1)
    threadpool_limits(1)
    folder = Path(sys.argv[1], "pose2sim")
    clip = *open_room(folder / "videos", folder / "Calib_qualisys.toml"), *reference_heads(folder)
    report("as recorded", *clip)
    report("at 40%, backwards, in another frame", *disguised(*clip))


if __name__ == "__main__":
    main()
