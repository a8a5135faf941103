"""The posterior of the structured kernel, Q(b, a) = (v + w_kind(a)) . [g(b), s(b, slot(a))]."""

from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.dialogue.belief import Belief
from gpdial.policy.gp.hierarchical import HierarchicalPosterior
from gpdial.policy.gp.regression import Floats
from gpdial.policy.learner import LearnerSettings

from .prior import prior_deviations

BOLDNESS = 0.6, 1.6  # before and after the warm-up
DRAWS = 64  # joint draws of the weights are made in one block after each refit


class StructuredState(NamedTuple):
    dialogue: Floats
    options: Floats  # a row for each slot, or pair of them, and a row of zeros for no slot
    cells: NDArray[np.int64]  # each action's place in a table of options by kinds
    allowed: list[int]
    belief: Belief | None = None  # with a catalogue, whose learner counts what was wished


def boldness(settings: LearnerSettings, dialogues: int) -> float:
    """The factor on exploration, on sweeps and on the trace's length, 1 / (1 - lambda).

    At first the data are few, so each spoilt dialogue and noisy return matters. Later the posterior
    is narrow, and what limits it is bias.
    """
    return float(np.interp(dialogues, (0, settings.warm_up), BOLDNESS)) if settings.warm_up else 1.0


class StructuredPosterior:
    """Acting on the mean needs only `weights`; all else is worked out when first asked for."""

    def __init__(
        self, gram: Floats, weights: Floats, settings: LearnerSettings, dialogues: int
    ) -> None:
        self.gram, self.weights = gram, weights
        self._settings, self._dialogues = settings, dialogues
        self._discounted: dict[float, Floats] = {}

    def fit(self, moment: Floats, prior: Floats) -> None:
        """w = w0 + (K^-1 + G)^-1 (m - G w0), for the moment m and the prior mean w0."""
        self.weights = prior + self.joint.means(moment - (self.gram @ prior[..., None])[..., 0])

    def scores(self, state: StructuredState, rng: Random, explore: bool) -> Floats:
        weights = self._draws[int(rng.random() * DRAWS)] if explore else self.weights
        return values(weights, state)

    def share_of_draws(self, state: StructuredState, action: int) -> float:
        """Of those that `scores` explores by, under which this action is the best."""
        options, kinds = np.divmod(state.cells.take(state.allowed), len(self.weights))
        shared, local = np.split(self._draws, [len(state.dialogue)], -1)
        scores = (shared @ state.dialogue)[:, kinds] + (local @ state.options.T)[:, kinds, options]
        return float(np.mean(scores.argmax(1) == state.allowed.index(action)))

    def predict(self, state: StructuredState) -> tuple[Floats, Floats]:
        options, kinds = np.divmod(state.cells, len(self.weights))
        shared, local = np.split(self._roots, [len(state.dialogue)], -1)
        spread = (shared @ state.dialogue)[kinds] + (local @ state.options.T)[kinds, :, options]
        return values(self.weights, state), np.vecdot(spread, spread)

    def discounted(self, moment: Floats, deviation: float) -> Floats:
        """(I + deviation^2 G)^-1 [G, moment], which a committee's other members ask for."""
        if deviation not in self._discounted:
            discount = np.eye(self.gram.shape[1]) + deviation**2 * self.gram
            sums = np.concatenate([self.gram, moment[..., None]], axis=2)
            self._discounted[deviation] = np.linalg.solve(discount, sums)
            vars(self).pop("joint", None)  # frees memory: the committee factorises its own sum
        return self._discounted[deviation]

    @cached_property
    def joint(self) -> HierarchicalPosterior:
        return HierarchicalPosterior(
            prior_deviations(self._settings, self.weights.shape), self.gram
        )

    @property
    def exploration(self) -> float:
        return self._settings.exploration * boldness(self._settings, self._dialogues)

    @cached_property
    def _roots(self) -> Floats:
        roots = self.joint.roots()
        del self.joint  # frees memory: a server keeps a posterior for each live user
        return roots

    @cached_property
    def _draws(self) -> Floats:
        deviations = self.joint.deviations(np.random.default_rng(self._dialogues), DRAWS)
        return self.weights + self.exploration * deviations


def values(weights: Floats, state: StructuredState) -> Floats:
    shared = len(state.dialogue)
    table: Floats = state.options @ weights[:, shared:].T
    table += weights[:, :shared] @ state.dialogue
    return table.take(state.cells)
