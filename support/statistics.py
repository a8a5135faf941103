"""Means with their confidence intervals."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import scipy


class Interval(NamedTuple):
    """A mean, and the half-width of its 95% interval."""

    mean: float
    margin: float


def t_quantile(count: int) -> float:
    return float(scipy.special.stdtrit(count - 1, 0.975)) if count > 1 else 1.0


def interval(values: Sequence[float]) -> Interval:
    """The mean and its margin, from a few independent runs."""
    count, mean = len(values), sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / max(1, count - 1)
    return Interval(mean, t_quantile(count) * sqrt(variance / count))


def wilson(successes: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share (Wilson 1927), which is sound near 0 and 1 too."""
    z = 1.96
    centre = (successes + z**2 / 2) / (count + z**2)
    margin = z * sqrt(max(0, successes * (count - successes)) / count + z**2 / 4) / (count + z**2)
    return max(0.0, centre - margin), min(1.0, centre + margin)
