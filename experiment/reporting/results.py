"""Means over dialogues, with their confidence intervals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

from gpdial.simulation.simulator import Outcome
from gpdial.support.statistics import t_quantile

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


@dataclass
class Tally:
    """For each domain: the count, then the sum and the sum of squares of each measure."""

    sums: dict[str, list[float]] = field(default_factory=dict)

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for domain, success, reward, turns, _ in outcomes:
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
