"""Episodic GP-SARSA on sorted beliefs, as PyDial has it (Gasic and Young 2014)."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpdial.dialogue.belief import Belief
from gpdial.policy.gp.regression import Floats, Regressor
from gpdial.policy.gp.residual import ResidualGP
from gpdial.policy.learner import Encoder, LearnerSettings, View, independent_draws
from gpdial.support.archive import Arrays, nested, under

from .action_kernels import action_kernel
from .features import Layout, SortedFeatures, layout_of

ABSENT = -1
# A new GP, from the vector's width, the action kernel, and whether it learns on top of a prior.
Solver = Callable[[int, Floats, bool], Regressor]


class SortedState(NamedTuple):
    vector: Floats
    rows: NDArray[np.int64] | None  # another domain's actions as ours, ABSENT where we have none


class SortedLearner:
    """GP-SARSA's noise model comes to independent noise on each return, so learning is regression
    of each turn on its return (Engel, Mannor and Meir 2005)."""

    def __init__(
        self, view: View, settings: LearnerSettings, solver: Solver, unit_length_on_prior: bool
    ) -> None:
        self._settings, self._solver = settings, solver
        self._unit_length_on_prior = unit_length_on_prior
        self._shape(layout_of(view.domain, view.aliases), view.action_names)

    def _shape(self, layout: Layout, names: list[str]) -> None:
        self._layout, self._names, self._priors = layout, names, 0
        self._encoders = cache(self._make_encoder)
        self.gp = self._new_gp()

    def _new_gp(self) -> Regressor:
        ties = action_kernel(self._names, self._settings)
        return self._solver(sum(self._layout.values()), ties, self._priors > 0)

    def _stack_on_prior(self) -> None:
        self._priors += 1
        self.gp = ResidualGP(self.gp, self._new_gp(), self._unit_length_on_prior)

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
        # The committee subtracts this, and must not subtract a prior adopted from a saved policy.
        count = len(self._names if state.rows is None else state.rows)
        return np.zeros(count), np.full(count, self.gp.prior_variance(state.vector))

    def spread(self, explore: bool) -> float:
        return self._settings.scale if explore else self._settings.test_scale

    def scores(self, state: SortedState, rng: Random, explore: bool) -> Floats:
        return independent_draws(*self.predict(state), self.spread(explore), rng)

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
