"""Clock offsets that show in the streams' stamps alone."""

from collections.abc import Mapping
from statistics import median_low

_LEAST_OFFSET_S = 0.3  # less is within the jitter of starting to record


def stamp_lags(spans: Mapping[str, tuple[float, float]]) -> dict[str, float]:
    """Seconds by which clocks run ahead, from each stream's first stamp and length.

    A stream that starts late and is as much shorter has merely joined late.
    """
    start_s, length_s = median_low(spans.values())
    return {
        name: own_start_s - start_s
        for name, (own_start_s, own_length_s) in spans.items()
        if abs(own_start_s - start_s) > max(_LEAST_OFFSET_S, 2 * abs(own_length_s - length_s))
    }
