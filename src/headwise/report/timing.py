"""The section on how steadily and how quickly results came."""

from collections.abc import Mapping

import numpy as np

from headwise.arrays import Ints
from headwise.evaluation.alignment import GAP_PERIODS, period_ns
from headwise.evaluation.result import Result
from headwise.evaluation.rows import binned_peaks, mean, percentile, ratio
from headwise.records import NANOSECONDS
from headwise.report.content import LOWER, Metric, Section, Timeline, histogram, round_step

_MOST_CURVES = 10


def timing_section(result: Result, frames_ns: Mapping[str, Ints], timeline: Timeline) -> Section:
    """`frames_ns` has each source's distinct stamps, in order; it is empty for stills."""
    about = "A gap is where a frame or more is missing from the output."
    if not frames_ns:
        about = "Stills have no rate. --timing records processing times."
    elif result.timing is None:
        about += " Frames with nobody in them count as missing. --timing records processing times."
    section = Section("timing", "Timing", about)
    steps_ns = {name: np.diff(stamps) for name, stamps in frames_ns.items() if len(stamps) > 1}
    if frames_ns:
        steps_s = np.concatenate([np.zeros(0), *steps_ns.values()]) / NANOSECONDS
        gaps = sum(np.sum(steps_ns[n] > GAP_PERIODS * period_ns(frames_ns[n])) for n in steps_ns)
        rate = ratio(len(steps_s), steps_s.sum())
        section.metrics = [
            Metric("frames", "frames", sum(map(len, frames_ns.values())), "count"),
            Metric("rate_hz", "output rate" + " of a camera" * (len(frames_ns) > 1), rate, "hz"),
            Metric("gaps", "gaps", int(gaps), "count", LOWER),
            Metric("longest_step_s", "longest wait", percentile(steps_s, 100), "s", LOWER),
        ]
    if steps_ns:
        series = {n: (frames_ns[n][1:], steps_ns[n] / 1e6) for n in list(steps_ns)[:_MOST_CURVES]}
        section.figures.append(
            timeline.curves("Longest wait for a result (ms)", series, binned_peaks)
        )
    if result.run:
        skipped = sum(result.run.skipped.values())
        section.metrics.append(Metric("skipped", "images skipped", skipped, "count", LOWER))
    if result.timing is not None and len(result.timing):
        spent_ms = result.timing["processing_ms"]
        p99_ms = percentile(spent_ms, 99)
        section.metrics += [
            Metric("mean_processing_ms", "mean processing time", mean(spent_ms), "ms", LOWER),
            Metric("p99_processing_ms", "its 99th percentile", p99_ms, "ms", LOWER),
        ]
        edges = np.arange(1, 11) * round_step(np.nan_to_num(2 * percentile(spent_ms, 50)), 10)
        title = "Processing time (% of frames)"
        section.figures.append(histogram(title, "up to (ms)", spent_ms, edges))
    return section
