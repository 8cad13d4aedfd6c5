"""One search for every method's parameters, so that none is tuned with more care than another."""

from collections.abc import Callable, Mapping
from functools import cache

Parameters = Mapping[str, float]

_STRIDES = (2, 1)  # long ones first, to cross the noise of a nearly level score


def climb(start: Parameters, score: Callable[[Parameters], float], reach: int) -> Parameters:
    """Scale each parameter by 4, and then by 2, for as long as that raises the score.

    It ends where no single doubling or halving helps, at most `reach` doublings from the start,
    and scores no point twice.
    """

    def parameters(powers: tuple[int, ...]) -> Parameters:
        return {name: start[name] * 2.0**power for name, power in zip(start, powers, strict=True)}

    score_at = cache(lambda powers: score(parameters(powers)))

    def along(best: tuple[int, ...], axis: int, stride: int) -> tuple[int, ...]:
        while abs(best[axis] + stride) <= reach:
            tried = (*best[:axis], best[axis] + stride, *best[axis + 1 :])
            if not score_at(best) < score_at(tried):
                break
            best = tried
        return best

    best = (0,) * len(start)
    for stride in _STRIDES:
        previous = None
        while best != previous:
            previous = best
            for axis in range(len(start)):
                best = along(along(best, axis, stride), axis, -stride)
    return parameters(best)


def describe(parameters: Parameters) -> str:
    return " ".join(f"{name}={value:.3g}" for name, value in parameters.items())
