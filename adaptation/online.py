"""Adapting to one user: choose a representative by UCB1, then learn on top of its dialogues."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.turns import Turns

from .fitting import Fit, Fitter, Played, Source


@dataclass(frozen=True)
class AdaptationSettings:
    """The defaults are the paper's."""

    trial: int = 25  # dialogues in which the representatives are tried
    batch: int = 25  # dialogues between fits after that
    ucb_constant: float = 2.0
    radius: float = 0.3  # of the density filter
    spread: float | None = None  # explore by posterior draws of this scale, not by chance acts


class Behaviour(NamedTuple):
    """How to play one dialogue."""

    fit: Fit | None  # None plays at random
    epsilon: float = 0.0
    arm: int | None = None  # the representative on trial


def epsilon_in_batch(batch: int) -> float:
    """From 0.25 in the first down to 0.01 in the sixth."""
    return 1 / (19.2 * batch - 15.2)


def ucb1(counts: Sequence[int], totals: Sequence[float], constant: float) -> int:
    """The arm with the highest mean + sqrt(constant ln n / n_i) (Auer et al. 2002)."""
    if 0 in counts:
        return counts.index(0)
    bonus = constant * log(sum(counts))
    indices = [total / count + sqrt(bonus / count) for count, total in zip(counts, totals)]
    return indices.index(max(indices))


def far_from(
    points: Floats,
    acts: NDArray[np.int32],
    others: Floats,
    other_acts: NDArray[np.int32],
    radius: float,
) -> NDArray[np.bool_]:
    """The density filter: which points have no other with the same act within `radius`."""
    near = scipy.spatial.distance.cdist(others, points, "sqeuclidean") <= radius**2
    far: NDArray[np.bool_] = ~(near & (other_acts[:, None] == acts)).any(axis=0)
    return far


class Adaptation:
    """One user's progress. It depends only on the dialogues recorded, so it can be rebuilt."""

    def __init__(
        self,
        representatives: Sequence[Source],
        fitter: Fitter,
        settings: AdaptationSettings,
        seed: int = 0,
    ) -> None:
        self._representatives, self._fitter, self._settings = representatives, fitter, settings
        self._seed = seed
        self._counts, self._totals = [0] * len(representatives), [0.0] * len(representatives)
        self._recorded = self._fitted = 0
        self._waiting: list[Played] = []
        self._own: list[Turns] = []
        self._source: Source | None = None

    def record(self, dialogue: Played, score: float, arm: int | None = None) -> None:
        if arm is not None and arm < len(self._counts) and self._recorded < self._settings.trial:
            self._counts[arm] += 1
            self._totals[arm] += score
        self._waiting.append(dialogue)
        self._recorded += 1

    def behaviour(self) -> Behaviour:
        """For the next dialogue."""
        settings = self._settings
        if self._recorded < settings.trial:
            if not self._representatives:
                return Behaviour(None)
            arm = ucb1(self._counts, self._totals, settings.ucb_constant)
            return Behaviour(self._representatives[arm].fit, arm=arm)
        batch, place = divmod(self._recorded - settings.trial, settings.batch)
        fit = self._fit_up_to(self._recorded - place)
        if settings.spread is None:
            return Behaviour(fit, epsilon_in_batch(batch + 1))
        return Behaviour(Fit(self._draws[place], fit.gram) if settings.spread else fit)

    def as_source(self) -> Source:
        """The greedy policy on all the user's dialogues, ready to join the sources."""
        return Source(self._fit_up_to(self._recorded), Turns.joined(self._own))

    def _fit_up_to(self, dialogues: int) -> Fit:
        if dialogues > self._fitted:
            fitter, settings, count = self._fitter, self._settings, dialogues - self._fitted
            new, self._waiting = fitter.pack(self._waiting[:count]), self._waiting[count:]
            self._own.append(new)
            self._fitted = dialogues
            lent = self._filtered_source(new)
            self._fit = fitter.fit(
                Turns.joined([*lent, *self._own]), self._source and self._source.fit
            )
            if settings.spread:
                draws = fitter.draw(
                    self._fit, settings.batch, np.random.default_rng([self._seed, dialogues])
                )
                self._draws = self._fit.weights + settings.spread * draws
        return self._fit

    def _filtered_source(self, new: Turns) -> list[Turns]:
        """The chosen representative's turns, less those that the user's own have replaced."""
        if not self._representatives:
            return []
        if self._source is None:
            means = [t / c if c else -np.inf for c, t in zip(self._counts, self._totals)]
            self._source = self._representatives[means.index(max(means))]
            self._points = self._fitter.situations(self._source.turns)
            self._acts = self._source.turns.groups.copy()
        kept = np.flatnonzero(self._acts >= 0)
        points = self._fitter.situations(new)
        far = far_from(
            self._points[kept], self._acts[kept], points, new.groups, self._settings.radius
        )
        self._acts[kept[~far]] = -1
        return [self._source.turns._replace(groups=self._acts)]


Player = Callable[[Behaviour], tuple[Played, float]]  # plays one dialogue, and gives its score


def adapt(
    adaptation: Adaptation, play: Player, dialogues: int, tests: int, sources: list[Source]
) -> list[float]:
    """The whole loop for a new user, who ends by joining `sources`. Gives each score."""
    scores = []
    for _ in range(dialogues):
        behaviour = adaptation.behaviour()
        played, score = play(behaviour)
        adaptation.record(played, score, behaviour.arm)
        scores.append(score)
    sources.append(adaptation.as_source())
    greedy = Behaviour(sources[-1].fit)
    return scores + [play(greedy)[1] for _ in range(tests)]


def train_source(
    fitter: Fitter, play: Player, batches: int, size: int, first: Fit | None = None
) -> Source:
    """Learn one user in batches, refitting to all the dialogues so far."""
    fit, parts = first, []
    for batch in range(1, batches + 1):
        behaviour = Behaviour(fit, epsilon_in_batch(batch))
        parts.append(fitter.pack([play(behaviour)[0] for _ in range(size)]))
        fit = fitter.fit(Turns.joined(parts), fit)
    assert fit
    return Source(fit, Turns.joined(parts))
