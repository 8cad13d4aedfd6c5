"""How often `headwise check` names an injected fault, and how often it blames a sound rig.

Each scene is rendered and surveyed once. Faults then go into its calibration and its surveys.
"""

import argparse
import os
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from check_scenes import has_no_baseline, surveyed

from headwise.checking.findings import Cause
from headwise.checking.sampling import Sampler
from headwise.evaluation.faults import INJECTIONS, Case
from headwise.formats.calibration import read_cameras
from headwise.formats.recording import open_source

DATA = Path(os.environ.get("HEADWISE_DATA", Path(__file__).parents[2] / "shared" / "data"))
CLIPS = {
    "pose2sim": ("pose2sim/videos", "pose2sim/Calib_qualisys.toml"),
    "caliscope": ("caliscope_4cam", "caliscope_4cam/camera_array.toml"),
}


def cases(seed, sound, index):
    rng = np.random.default_rng([seed, 1])
    return [(kind, inject(rng, sound, index)) for kind, inject in INJECTIONS.items()]


def simulated(seeds, cache):
    for seed in seeds:
        sound = Case(*surveyed(seed, cache))
        if has_no_baseline(seed):
            names = tuple(camera.name for camera in sound.cameras)
            yield seed, "cameras side by side", replace(sound, cause=Cause.BASELINE, culprits=names)
        else:
            for kind, case in [("sound", sound), *cases(seed, sound, seed % len(sound.cameras))]:
                yield seed, kind, case


def real(seeds, clip):
    cameras = read_cameras(DATA / CLIPS[clip][1])
    sound = Case(cameras, Sampler(open_source(DATA / CLIPS[clip][0]), cameras).sample().surveys)
    yield "-", "sound", sound
    for seed in seeds:
        for kind, case in cases(seed, sound, seed % len(cameras)):
            yield seed, kind, case


def score(trials):
    counts, errors = defaultdict(Counter), defaultdict(list)
    for seed, kind, case in trials:
        diagnosis = case.diagnosis()
        is_named, faults = case.is_named_by(diagnosis), diagnosis.faults
        hedges = is_named and bool(faults) and len(faults[0].cameras) > len(case.culprits)
        for row in (kind, "all faults") if case.cause else (kind,):
            counts[row].update(cases=1, right=+is_named, hedged=+hedges, failed=+bool(faults))
        if not is_named:
            amount = "" if case.amount is None else f"{case.amount:.3g}"
            print(f"seed {seed}, {len(case.cameras)} cameras, {kind}", *case.culprits, amount)
            print(
                *(
                    f"    {finding}"
                    for finding in diagnosis.findings
                    if finding.cause is not Cause.RESIZED
                ),
                sep="\n",
                flush=True,
            )
        elif case.amount is not None and faults[0].amount is not None:
            errors[kind].append(abs(abs(faults[0].amount / case.amount) - 1))
    print("| Case | Count | Right | With an alternative | Check fails | Median error of amount |")
    print("|---|---|---|---|---|---|")
    for kind, count in sorted(counts.items(), key=lambda item: item[0] == "all faults"):
        error = f"{np.median(errors[kind]):.0%}" if errors[kind] else ""
        numbers = (count[key] for key in ("cases", "right", "hedged", "failed"))
        print("|", " | ".join(map(str, (kind, *numbers, error))), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 120), metavar=("FIRST", "END"))
    parser.add_argument("--clip", choices=CLIPS, help="real footage, in place of simulated")
    parser.add_argument("--cache", type=Path, default=Path("build/check"), help="keeps the surveys")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    seeds = range(*options.seeds)
    score(real(seeds, options.clip) if options.clip else simulated(seeds, options.cache))
