"""Distributions: entropy, and draws that are cheap enough for the turn loop."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from math import log
from random import Random
from statistics import NormalDist
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


def pick(options: Sequence[T], rng: Random) -> T:
    return options[int(rng.random() * len(options))]


class Weighted(Generic[T]):
    """A fixed distribution over options. The weights need not sum to 1."""

    def __init__(self, options: Iterable[T], weights: Iterable[float]) -> None:
        self._options = list(options)
        *self._bounds, self._total = accumulate(weights)

    def draw(self, rng: Random) -> T:
        return self._options[bisect(self._bounds, rng.random() * self._total)]


@cache
def normal_quantiles(bits: int) -> NDArray[np.float64]:
    """2^bits equally likely values of a standard normal: random bits then index a draw."""
    levels = (np.arange(2**bits) + 0.5) / 2**bits
    return np.array(list(map(NormalDist().inv_cdf, levels.tolist())))


def normals(count: int, rng: Random) -> NDArray[np.float64]:
    return normal_quantiles(16).take(np.frombuffer(rng.randbytes(2 * count), "<u2"))


def entropy(counts: Counter[T]) -> float:
    """In nats."""
    total = counts.total()
    return -sum(n / total * log(n / total) for n in counts.values())
