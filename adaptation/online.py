"""Adapting to one user: choose a starter by UCB1, then learn on top of its dialogues."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log, sqrt
from typing import Annotated, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.turns import Turns
from gpdial.support.settings import Count, Settings, Whole, real

from .fitting import Fit, Fitter, Played, UserPolicy


@dataclass(frozen=True)
class AdaptationSettings(Settings):
    """The defaults are the paper's."""

    trial: Whole = 25  # dialogues in which the starters are tried
    batch: Count = 25  # dialogues between fits after that
    ucb_constant: Annotated[float, real(0)] = 2.0
    radius: Annotated[float, real(0)] = 0.3  # of the density filter
    spread: Annotated[float, real(0)] | None = None  # of posterior draws, in place of random acts


class Behaviour(NamedTuple):
    """How to play one dialogue."""

    fit: Fit | None  # None plays at random
    epsilon: float = 0.0
    starter: int | None = None  # the starter on trial


def epsilon_in_batch(batch: int) -> float:
    """From 0.25 in the first down to 0.01 in the sixth."""
    return 1 / (19.2 * batch - 15.2)


def ucb1(counts: Sequence[int], totals: Sequence[float], constant: float) -> int:
    """The starter with the highest mean + sqrt(constant ln n / n_i) (Auer et al. 2002)."""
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
        starters: Sequence[UserPolicy],
        fitter: Fitter,
        settings: AdaptationSettings,
        seed: int = 0,
    ) -> None:
        self._starters, self._fitter, self._settings = starters, fitter, settings
        self._seed = seed
        self._counts, self._totals = [0] * len(starters), [0.0] * len(starters)
        self._recorded = self._fitted = 0
        self._waiting: list[Played] = []
        self._own: list[Turns] = []
        self._chosen: UserPolicy | None = None

    def record(self, dialogue: Played, score: float, starter: int | None = None) -> None:
        on_trial = self._recorded < self._settings.trial
        if on_trial and starter is not None and starter < len(self._counts):
            self._counts[starter] += 1
            self._totals[starter] += score
        self._waiting.append(dialogue)
        self._recorded += 1

    def behaviour(self) -> Behaviour:
        """For the next dialogue."""
        settings = self._settings
        if self._recorded < settings.trial:
            if not self._starters:
                return Behaviour(None)
            starter = ucb1(self._counts, self._totals, settings.ucb_constant)
            return Behaviour(self._starters[starter].fit, starter=starter)
        batch, place = divmod(self._recorded - settings.trial, settings.batch)
        fit = self._fit_up_to(self._recorded - place)
        if settings.spread is None:
            return Behaviour(fit, epsilon_in_batch(batch + 1))
        return Behaviour(Fit(self._draws[place], fit.gram) if settings.spread else fit)

    def as_policy(self) -> UserPolicy:
        """The greedy policy on all the user's dialogues, as a known user's."""
        return UserPolicy(self._fit_up_to(self._recorded), Turns.joined(self._own))

    def _fit_up_to(self, dialogues: int) -> Fit:
        if dialogues > self._fitted:
            fitter, settings, count = self._fitter, self._settings, dialogues - self._fitted
            new, self._waiting = fitter.pack(self._waiting[:count]), self._waiting[count:]
            self._own.append(new)
            self._fitted = dialogues
            transferred = self._transferred_turns(new)
            self._fit = fitter.fit(
                Turns.joined([*transferred, *self._own]), self._chosen and self._chosen.fit
            )
            if settings.spread:
                draws = fitter.draw(
                    self._fit, settings.batch, np.random.default_rng([self._seed, dialogues])
                )
                self._draws = self._fit.weights + settings.spread * draws
        return self._fit

    def _transferred_turns(self, new: Turns) -> list[Turns]:
        """The chosen starter's turns, less those that the user's own have replaced."""
        if not self._starters:
            return []
        if self._chosen is None:
            means = [t / c if c else -np.inf for c, t in zip(self._counts, self._totals)]
            self._chosen = self._starters[means.index(max(means))]
            self._points = self._fitter.situations(self._chosen.turns)
            self._acts = self._chosen.turns.groups.copy()
        kept = np.flatnonzero(self._acts >= 0)
        points = self._fitter.situations(new)
        far = far_from(
            self._points[kept], self._acts[kept], points, new.groups, self._settings.radius
        )
        self._acts[kept[~far]] = -1
        return [self._chosen.turns._replace(groups=self._acts)]


Player = Callable[[Behaviour], tuple[Played, float]]  # plays one dialogue, and gives its score


def adapt(
    adaptation: Adaptation, play: Player, dialogues: int, tests: int, known: list[UserPolicy]
) -> list[float]:
    """The whole loop for a new user, who ends by joining `known`. Gives each score."""
    scores = []
    for _ in range(dialogues):
        behaviour = adaptation.behaviour()
        played, score = play(behaviour)
        adaptation.record(played, score, behaviour.starter)
        scores.append(score)
    known.append(adaptation.as_policy())
    greedy = Behaviour(known[-1].fit)
    return scores + [play(greedy)[1] for _ in range(tests)]


def learn_user_policy(
    fitter: Fitter, play: Player, batches: int, size: int, first: Fit | None = None
) -> UserPolicy:
    """Learn one user in batches, refitting to all the dialogues so far."""
    fit, parts = first, []
    for batch in range(1, batches + 1):
        behaviour = Behaviour(fit, epsilon_in_batch(batch))
        parts.append(fitter.pack([play(behaviour)[0] for _ in range(size)]))
        fit = fitter.fit(Turns.joined(parts), fit)
    assert fit
    return UserPolicy(fit, Turns.joined(parts))
