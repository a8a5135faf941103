"""Remembered turns, and their targets under the current estimate."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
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

    def gram(self, groups: int) -> Floats:
        """Each group's sum of x x'."""
        features = np.hstack([self.shared, self.taken], dtype=float)
        return np.array(
            [(own := features[self.groups == group]).T @ own for group in range(groups)]
        )

    def moment(self, targets: Floats, groups: int) -> Floats:
        """Each group's sum of target times x."""
        weights = (self.groups == np.arange(groups)[:, None]) * targets.astype(np.float32)
        return np.hstack([weights @ self.shared, weights @ self.taken], dtype=float)

    def best_values(self, weights: Floats) -> Floats:
        """max over allowed a of Q(b_t, a), for (groups, all features) weights."""
        best: Floats = self._best_by_group(weights).max(axis=0).astype(float)
        return best

    def taken_values(self, weights: Floats) -> Floats:
        """Q(b_t, a_t)."""
        shared, local = np.hsplit(weights.astype(np.float32), [self.shared.shape[1]])
        by_group = self.shared @ shared.T + self.taken @ local.T
        taken: Floats = by_group[np.arange(len(by_group)), self.groups].astype(float)
        return taken

    def best_groups(self, weights: Floats) -> NDArray[np.int64]:
        groups: NDArray[np.int64] = self._best_by_group(weights).argmax(axis=0)
        return groups

    def _best_by_group(self, weights: Floats) -> Singles:
        shared, local = np.hsplit(weights.astype(np.float32), [self.shared.shape[1]])
        by_option = np.where(self.allowed.T, local @ self.options.T, np.float32(-np.inf))
        starts = np.cumsum(self.option_counts) - self.option_counts
        values: Singles = np.maximum.reduceat(by_option, starts, axis=1) + shared @ self.shared.T
        return values

    def targets(self, values: Floats, gamma: float, decay: float | Floats) -> Floats:
        """y_t = r_t + gamma ((1 - lambda) V_t+1 + lambda y_t+1) (Peng and Williams 1996).

        `decay` is lambda, and may be given for each turn t + 1.
        """
        targets, decay = self.rewards.astype(float), np.broadcast_to(decay, len(values))
        for remaining in range(1, self.remaining.max() + 1):
            now = np.flatnonzero(self.remaining == remaining)
            after = now + 1
            own = decay[after]
            targets[now] += gamma * ((1 - own) * values[after] + own * targets[after])
        return targets
