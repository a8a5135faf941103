"""Episodic GP-SARSA on sorted beliefs, as PyDial has it (Gasic and Young 2014)."""

from functools import cache
from random import Random
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpdial.dialogue.belief import Belief
from gpdial.policy.gp.linear import LinearGP
from gpdial.policy.gp.regression import Floats, Regressor
from gpdial.policy.gp.residual import ResidualGP
from gpdial.policy.gp.sparse import SparseGP, gaussian_kernel
from gpdial.policy.gp_settings import GPSettings
from gpdial.policy.learner import Encoder, View, independent_draws
from gpdial.support.archive import Arrays, nested, under

from .action_kernels import action_kernel
from .features import Layout, SortedFeatures

ABSENT = -1


class SortedState(NamedTuple):
    vector: Floats
    rows: NDArray[np.int64] | None  # another domain's actions as ours, ABSENT where we have none


class SortedLearner:
    """GP-SARSA's noise model comes to independent noise on each return, so learning is regression
    of each turn on its return (Engel, Mannor and Meir 2005)."""

    def __init__(self, layout: Layout, names: list[str], settings: GPSettings) -> None:
        self._settings = settings
        self._shape(layout, names)

    def _shape(self, layout: Layout, names: list[str]) -> None:
        self._layout, self._names, self._priors = layout, names, 0
        self._encoders = cache(self._make_encoder)
        self.gp = self._new_gp()

    def _new_gp(self) -> Regressor:
        settings = self._settings
        width, ties = sum(self._layout.values()), action_kernel(self._names, settings)
        if settings.kernel == "polysort":
            return LinearGP(width, ties, settings.sigma)
        # On a prior the kernel is normalised, as in PyDial, which sets this one's height to 1.
        height, length = settings.theta
        kernel = gaussian_kernel(1.0 if self._priors else height, length)
        return SparseGP(width, kernel, ties, settings.sigma, settings.nu, settings.max_dictionary)

    def _stack_on_prior(self) -> None:
        self._priors += 1
        self.gp = ResidualGP(self.gp, self._new_gp(), self._settings.kernel == "polysort")

    def encoder(self, view: View) -> Encoder:
        return self._encoders(view)

    def _make_encoder(self, view: View) -> Encoder:
        features = SortedFeatures(view.domain, view.aliases, self._layout)
        names, row_of = view.action_names, {name: row for row, name in enumerate(self._names)}
        rows = None if names == self._names else np.array([row_of.get(n, ABSENT) for n in names])

        def encode(belief: Belief, allowed: list[int]) -> SortedState:
            return SortedState(features(belief), rows)

        return encode

    def predict(self, state: SortedState) -> tuple[Floats, Floats]:
        vector, rows = state
        means, variances = self.gp.predict(vector)
        if rows is None:
            return means, variances
        absent = rows == ABSENT
        means, variances = means[rows], variances[rows]
        means[absent], variances[absent] = 0.0, self.gp.prior_variance(vector)
        return means, variances

    def prior(self, state: SortedState) -> tuple[Floats, Floats]:
        # A prior mean adopted from a saved policy is this member's own knowledge, so it stays in.
        count = len(self._names if state.rows is None else state.rows)
        return np.zeros(count), np.full(count, self.gp.prior_variance(state.vector))

    def scores(self, state: SortedState, rng: Random, explore: bool) -> Floats:
        return independent_draws(*self.predict(state), self._settings.spread(explore), rng)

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

    def adopt_prior(self, teacher: Self) -> None:
        self.restore(teacher.arrays())
        self._stack_on_prior()

    def arrays(self) -> Arrays:
        return nested("gp", self.gp.arrays()) | {
            "block_names": np.array(list(self._layout)),
            "block_lengths": np.array(list(self._layout.values())),
            "action_names": np.array(self._names),
            "priors": np.array(self._priors),
        }

    def restore(self, arrays: Arrays) -> None:
        layout = dict(zip(arrays["block_names"].tolist(), arrays["block_lengths"].tolist()))
        self._shape(layout, arrays["action_names"].tolist())
        for _ in range(int(arrays["priors"])):
            self._stack_on_prior()
        self.gp.restore(under("gp", arrays))
