"""Timing, and the table that sets peers beside headwise."""

import time

import numpy as np
from peers_models import NotRun


def timed(step, inputs):
    """The results, and the milliseconds of CPU that each took in all of this process's threads."""
    results, times_ms = [], []
    for each in inputs:
        started = time.process_time()
        results.append(step(each))
        times_ms.append(1e3 * (time.process_time() - started))
    return results, np.array(times_ms)


def compare(title, contenders, measure):
    """Make each contender, ours first, and print what `measure` gives: times and an accuracy."""
    print(f"\n{title}\n{'':<52}{'mean ms':>8}{'median':>8}{'p99':>8}{'× ours':>8}")
    ours_ms = None
    for name, make in contenders.items():
        try:
            contender = make()
        except (ImportError, NotRun) as cause:
            print(f"  {name:<50}not run: {cause}")
            continue
        times_ms, accuracy = measure(contender)
        mean_ms, p99_ms = times_ms.mean(), np.percentile(times_ms, 99)
        ours_ms = ours_ms or mean_ms
        figures = f"{mean_ms:8.1f}{np.median(times_ms):8.1f}{p99_ms:8.1f}{mean_ms / ours_ms:8.1f}"
        print(f"  {name:<50}{figures}   {accuracy}", flush=True)
