"""GP-SARSA on a kernel's own named features: each turn is regressed on the return that followed."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple, Self

import numpy as np

from gpdial.dialogue.actions.base import SummaryAction
from gpdial.dialogue.belief import Belief
from gpdial.support.archive import Arrays, nested, under
from gpdial.support.errors import InputError

from .gp.plain import CovarianceGP, WeightGP
from .gp.regression import Floats
from .learner import Encoder, LearnerSettings, View, independent_draws

Features = Mapping[str, float]


class NamedState(NamedTuple):
    features: dict[int, Features]  # by allowed action
    actions: int  # how many there are in all


class NamedLearner:
    """A feature gets its column when it is first learnt from. Until then it has its prior."""

    def __init__(
        self,
        features: Callable[[Belief, SummaryAction], Features],
        gp: WeightGP | CovarianceGP,
        settings: LearnerSettings,
    ) -> None:
        self._features, self._gp, self._settings = features, gp, settings
        self._columns: dict[str, int] = {}

    def encoder(self, view: View) -> Encoder:
        features, actions = self._features, view.actions.all
        return lambda belief, allowed: NamedState(
            {action: features(belief, actions[action]) for action in allowed}, len(actions)
        )

    def predict(self, state: NamedState) -> tuple[Floats, Floats]:
        rows = feature_rows(list(state.features.values()), dict(self._columns))
        return _by_action(state, *self._gp.predict(rows))

    def prior(self, state: NamedState) -> tuple[Floats, Floats]:
        variances = self._gp.prior_variances(feature_rows(list(state.features.values()), {}))
        return _by_action(state, np.zeros(len(variances)), variances)

    def spread(self, explore: bool) -> float:
        return self._settings.scale if explore else self._settings.test_scale

    def scores(self, state: NamedState, rng: Random, explore: bool) -> Floats:
        return independent_draws(*self.predict(state), self.spread(explore), rng)

    def learn(self, states: list[NamedState], actions: list[int], rewards: list[float]) -> None:
        returns = list(rewards)
        for turn in reversed(range(len(returns) - 1)):
            returns[turn] += self._settings.gamma * returns[turn + 1]
        # A dialogue that was stored under another mask may hold an action that this one forbids.
        turns = [turn for turn, state in enumerate(states) if actions[turn] in state.features]
        if turns:
            taken = [states[turn].features[actions[turn]] for turn in turns]
            self._gp.observe(feature_rows(taken, self._columns), [returns[turn] for turn in turns])

    def adopt_prior(self, teacher: Self) -> None:
        raise InputError(
            "A prior needs one of the built-in kernels. Remove numprior and priorfile."
        )

    def arrays(self) -> Arrays:
        return nested("gp", self._gp.arrays()) | {"names": np.array(list(self._columns), str)}

    def restore(self, arrays: Arrays) -> None:
        self._columns = {name: column for column, name in enumerate(arrays["names"].tolist())}
        self._gp.restore(under("gp", arrays))


def feature_rows(features: Sequence[Features], columns: dict[str, int]) -> Floats:
    """A row for each mapping. Names that `columns` lacks are added to it."""
    try:
        places = [[columns.setdefault(name, len(columns)) for name in x] for x in features]
        rows = np.zeros((len(features), len(columns)))
        for row, at, named in zip(rows, places, features):
            row[at] = list(named.values())
    except (AttributeError, TypeError, ValueError):
        rows = np.array([np.nan])
    if not np.isfinite(rows).all():
        raise InputError(f"A kernel's features must map names to finite numbers: {features!r:.200}")
    return rows


def _by_action(state: NamedState, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
    allowed = list(state.features)
    all_means, all_variances = np.zeros(state.actions), np.ones(state.actions)
    all_means[allowed], all_variances[allowed] = means, variances
    return all_means, all_variances
