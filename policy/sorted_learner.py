"""Episodic GP-SARSA on sorted beliefs, as PyDial has it (Gasic and Young 2014)."""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..chance import normals
from ..dialogue.belief import Belief
from ..dialogue.summary import SummaryActions
from ..ontology.domain import Domain
from .action_kernels import action_kernel
from .base import Arrays
from .gp.linear import LinearGP
from .gp.regression import Floats, Regressor
from .gp_settings import GPSettings
from .learner import Encoder
from .sorted_features import Layout, SortedFeatures

ABSENT = -1


class SortedState(NamedTuple):
    vector: Floats
    rows: NDArray[np.int64] | None  # another domain's actions as ours, ABSENT where we have none


def action_names(actions: SummaryActions, aliases: Mapping[str, str]) -> list[str]:
    return ["_".join([kind, *(aliases.get(s, s) for s in slots)]) for kind, slots in actions.all]


class SortedLearner:
    """GP-SARSA's noise model comes to independent noise on each return, so learning is regression
    of each turn on its return (Engel, Mannor and Meir 2005, section 3)."""

    def __init__(self, layout: Layout, names: list[str], settings: GPSettings) -> None:
        self._settings = settings
        self._shape(layout, names)

    def _shape(self, layout: Layout, names: list[str]) -> None:
        settings = self._settings
        self._layout, self._names = layout, names
        width, ties = sum(layout.values()), action_kernel(names, settings)
        self.gp: Regressor
        if settings.kernel == "polysort":
            self.gp = LinearGP(width, ties, settings.sigma)
        else:
            from .gp.sparse import SparseGP, gaussian_kernel  # its imports would slow every start

            kernel = gaussian_kernel(*settings.theta)
            self.gp = SparseGP(width, kernel, ties, settings.sigma, settings.nu, settings.max_dictionary)

    def encoder(self, domain: Domain, actions: SummaryActions, aliases: Mapping[str, str]) -> Encoder:
        features = SortedFeatures(domain, aliases, self._layout)
        names, row_of = action_names(actions, aliases), {n: i for i, n in enumerate(self._names)}
        rows = None if names == self._names else np.array([row_of.get(n, ABSENT) for n in names])

        def encode(belief: Belief, allowed: list[int]) -> SortedState:
            return SortedState(features(belief), rows)

        return encode

    def predict(self, state: SortedState) -> tuple[Floats, Floats]:
        vector, rows = state
        means, variances = self.gp.predict(vector)
        if rows is None:
            return means, variances
        return np.append(means, 0.0)[rows], np.append(variances, self.gp.prior_variance(vector))[rows]

    def prior(self, state: SortedState) -> tuple[Floats, Floats]:
        count = len(self._names if state.rows is None else state.rows)
        return np.zeros(count), np.full(count, self.gp.prior_variance(state.vector))

    def scores(self, state: SortedState, rng: Random, explore: bool) -> Floats:
        """An independent draw for each action."""
        means, variances = self.predict(state)
        scale = self._settings.scale if explore else self._settings.test_scale
        if scale <= 0:
            return means
        return means + np.sqrt(variances) * (scale * normals(len(means), rng))

    def learn(self, states: list[SortedState], actions: list[int], rewards: list[float]) -> None:
        rows = states[0].rows
        if rows is not None:
            actions = rows[actions].tolist()
        turns = [turn for turn, action in enumerate(actions) if action != ABSENT]
        if not turns:
            return
        # All of a dialogue's reward is given at its last turn (quirk Q17).
        total, gamma, last = sum(rewards), self._settings.gamma, len(actions) - 1
        self.gp.observe(
            np.array([states[turn].vector for turn in turns]),
            [actions[turn] for turn in turns],
            [total * gamma ** (last - turn) for turn in turns],
        )

    def arrays(self) -> Arrays:
        return self.gp.arrays() | {
            "block_names": np.array(list(self._layout)),
            "block_lengths": np.array(list(self._layout.values())),
            "action_names": np.array(self._names),
        }

    def restore(self, arrays: Arrays) -> None:
        layout = dict(zip(arrays["block_names"].tolist(), arrays["block_lengths"].tolist()))
        self._shape(layout, arrays["action_names"].tolist())
        self.gp.restore(arrays)
