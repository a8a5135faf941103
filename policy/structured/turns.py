"""Remembered turns, and their targets under the current estimate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from gpdial.policy.gp.regression import Floats

Singles = NDArray[np.float32]


class Turns(NamedTuple):
    """N turns in order. Each has some *options*: rows of local features that it could act on."""

    shared: Singles  # (N, features) that every action sees
    taken: Singles  # (N, local features) of the option that was taken
    groups: NDArray[np.int32]  # (N,) the group of the action taken; -1 leaves the turn out of a fit
    rewards: Singles  # (N,)
    remaining: NDArray[np.int32]  # (N,) turns until the end of the episode
    option_counts: NDArray[np.int32]  # (N,)
    options: Singles  # (all turns' options, local features)
    allowed: NDArray[np.bool_]  # (all turns' options, groups)

    @staticmethod
    def joined(parts: Sequence["Turns"]) -> "Turns":
        return Turns(*map(np.concatenate, zip(*parts)))

    def split(self, count: int) -> tuple["Turns", "Turns"]:
        """The first `count` turns, and the rest."""
        options = int(self.option_counts[:count].sum())
        cuts = [count] * (len(self) - 2) + [options] * 2
        first = Turns._make(array[:cut] for array, cut in zip(self, cuts))
        return first, Turns._make(array[cut:] for array, cut in zip(self, cuts))

    def dialogues(self, chosen: NDArray[np.int64]) -> "Turns":
        """Only the turns of these dialogues, counted from 0."""
        ends = self.remaining == 0
        turns = np.isin(np.cumsum(ends) - ends, chosen)
        masks = [turns] * (len(self) - 2) + [np.repeat(turns, self.option_counts)] * 2
        return Turns._make(array[mask] for array, mask in zip(self, masks))

    def gram(self, groups: int, sigma: float = 1.0) -> Floats:
        """Each group's sum of x x' / sigma^2."""
        features = np.hstack([self.shared, self.taken], dtype=float) / sigma
        gram = np.empty((groups, features.shape[1], features.shape[1]))
        for group, out in enumerate(gram):
            own = features[self.groups == group]
            np.matmul(own.T, own, out=out)
        return gram

    def moment(self, targets: Floats, groups: int) -> Floats:
        """Each group's sum of target times x."""
        weights = (self.groups == np.arange(groups)[:, None]) * targets.astype(np.float32)
        return np.hstack([weights @ self.shared, weights @ self.taken], dtype=float)

    def taken_values(self, weights: Floats) -> Floats:
        """Q(b_t, a_t)."""
        shared, local = _split(weights, self)
        by_group = self.shared @ shared + self.taken @ local
        taken: Floats = by_group[np.arange(len(by_group)), self.groups].astype(float)
        return taken

    def targets(self, values: Floats, gamma: float, decay: float | Floats) -> Floats:
        """y_t = r_t + gamma ((1 - lambda) V_t+1 + lambda y_t+1) (Peng and Williams 1996).

        `decay` is lambda, and may be given for each turn t + 1.
        """
        goes_on = gamma * (self.remaining[:-1] > 0)
        decay = np.broadcast_to(decay, len(values))[1:]
        known = self.rewards.astype(float)
        known[:-1] += goes_on * (1 - decay) * values[1:]
        # Each y_t needs only y_t+1, so this is a triangular system with two diagonals.
        diagonals = np.ones((2, len(values)), order="F")
        diagonals[0, 1:] = -goes_on * decay
        targets: Floats = scipy.linalg.blas.dtbsv(1, diagonals, known, diag=True)
        return targets


class Choices:
    """The allowed actions of some turns, listed once so that many weights can be tried on them."""

    def __init__(self, turns: Turns) -> None:
        self._turns, groups = turns, turns.allowed.shape[1]
        self._by_option = np.flatnonzero(turns.allowed)  # places in a table of options by groups
        first_options = np.cumsum(turns.option_counts) - turns.option_counts
        self._starts = np.searchsorted(self._by_option, first_options * groups)
        self._counts = np.diff(self._starts, append=len(self._by_option))
        self._groups = self._by_option - self._by_option // groups * groups  # quicker than %
        self._by_turn = self._groups + np.repeat(
            np.arange(len(self._starts)) * groups, self._counts
        )

    def best_values(self, weights: Floats) -> Floats:
        """max over allowed a of Q(b_t, a), for (groups, all features) weights."""
        best: Floats = np.maximum.reduceat(self._values(weights), self._starts).astype(float)
        return best

    def best_groups(self, weights: Floats) -> NDArray[np.int64]:
        """The group of each turn's best action."""
        values = self._values(weights)
        best = np.repeat(np.maximum.reduceat(values, self._starts), self._counts)
        places = np.flatnonzero(values == best)
        groups: NDArray[np.int64] = self._groups[places[np.searchsorted(places, self._starts)]]
        return groups

    def _values(self, weights: Floats) -> Singles:
        shared, local = _split(weights, self._turns)
        values: Singles = (self._turns.options @ local).take(self._by_option)
        values += (self._turns.shared @ shared).take(self._by_turn)
        return values


def _split(weights: Floats, turns: Turns) -> list[Singles]:
    """(features, groups) weights for what every action sees, and for an option's own features."""
    return np.vsplit(weights.T.astype(np.float32), [turns.shared.shape[1]])
