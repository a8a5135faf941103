"""The posterior of the structured kernel, Q(b, a) = (v + w_kind(a)) . [g(b), s(b, slot(a))]."""

from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.dialogue.belief import Belief
from gpdial.policy.gp.hierarchical import HierarchicalPosterior, inverse_factor, sizes_in_use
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
        self._discounted: dict[float, tuple[Floats, Floats]] = {}
        self._acting: dict[int | None, tuple[Floats, Floats]] = {}  # by draw, or None for the mean

    def fit(self, moment: Floats, prior: Floats) -> None:
        """w = w0 + (K^-1 + G)^-1 (m - G w0), for the moment m and the prior mean w0."""
        self.weights = prior + self.joint.means(moment - (self.gram @ prior[..., None])[..., 0])
        self._acting = {}

    def scores(self, state: StructuredState, rng: Random, explore: bool) -> Floats:
        draw = int(rng.random() * DRAWS) if explore else None
        if draw not in self._acting:
            weights = self.weights if draw is None else self._draws[draw]
            self._acting[draw] = _split(weights, len(state.dialogue))
        return _values(self._acting[draw], state)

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

    def discounted(self, moment: Floats, deviation: float) -> tuple[Floats, Floats]:
        """(I + deviation^2 G)^-1 times G and the moment, which a committee's others ask for."""
        if deviation not in self._discounted:
            gram, kept = np.zeros_like(self.gram), np.zeros_like(moment)
            for kind, size in enumerate(sizes_in_use(self.gram.diagonal(0, 1, 2))):
                if size:
                    own = self.gram[kind, :size, :size]
                    root = inverse_factor(deviation**2 * own)
                    discount = root.T @ root
                    gram[kind, :size, :size] = discount @ own
                    kept[kind, :size] = discount @ moment[kind, :size]
            self._discounted[deviation] = gram, kept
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
        """Each comes with its mirror image about the mean, which halves the work."""
        deviations = self.joint.deviations(np.random.default_rng(self._dialogues), DRAWS // 2)
        deviations *= self.exploration
        return np.concatenate([self.weights + deviations, self.weights - deviations])


def values(weights: Floats, state: StructuredState) -> Floats:
    return _values(_split(weights, len(state.dialogue)), state)


def _split(weights: Floats, shared: int) -> tuple[Floats, Floats]:
    """Those of the dialogue's features and of an option's. Copies multiply twice as fast."""
    return weights[:, :shared].copy(), weights[:, shared:].T.copy()


def _values(weights: tuple[Floats, Floats], state: StructuredState) -> Floats:
    table: Floats = state.options.dot(weights[1])
    table += weights[0].dot(state.dialogue)
    return table.take(state.cells)
