"""Means over dialogues, with their confidence intervals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import scipy

from ..simulation.simulator import Outcome

MEASURES = ("success", "reward", "turns")


class Result(NamedTuple):
    """A margin is the half-width of a 95% interval."""

    domain: str
    phase: str  # "train", or "test" when not learning
    trained_dialogues: int
    error_rate: float
    seed: int
    dialogues: int
    success: float
    reward: float
    turns: float
    success_margin: float
    reward_margin: float
    turns_margin: float


def t_quantile(count: int) -> float:
    return float(scipy.special.stdtrit(count - 1, 0.975)) if count > 1 else 1.0


def interval(values: Sequence[float]) -> tuple[float, float]:
    """The mean and its margin, from a few independent runs."""
    count, mean = len(values), sum(values) / len(values)
    variance = sum((value - mean) ** 2 for value in values) / max(1, count - 1)
    return mean, t_quantile(count) * sqrt(variance / count)


@dataclass
class Tally:
    """For each domain: the count, then the sum and the sum of squares of each measure."""

    sums: dict[str, list[float]] = field(default_factory=dict)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for domain, success, reward, turns in outcomes:
            row = (1, success, success, reward, reward * reward, turns, turns * turns)
            self.sums[domain] = [a + b for a, b in zip(self.sums.get(domain, (0,) * 7), row)]

    def results(
        self, phase: str, trained: int, error_rates: Mapping[str, float], seed: int
    ) -> list[Result]:
        """As in PyDial, margins use the population's standard deviation."""
        results = []
        for domain, (count, *sums) in sorted(self.sums.items()):
            means = [total / count for total in sums[::2]]
            margins = [
                t_quantile(int(count)) * sqrt(max(0.0, squares / count - mean**2) / count)
                for mean, squares in zip(means, sums[1::2])
            ]
            results.append(
                Result(
                    domain, phase, trained, error_rates[domain], seed, int(count), *means, *margins
                )
            )
        return results
