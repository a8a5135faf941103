"""The GP with a dot-product kernel on states, solved exactly in weight space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .regression import Floats, JointPosterior, condition, kernel_features, padded, widened
from .subspace import Subspace

REFIT_GROWTH = 1.25


class LinearGP:
    """k((x, a), (x', a')) = x.x' action_kernel[a, a'], where the latter has a unit diagonal.

    Each observation updates its own action's weights at once. If the action kernel ties actions
    together, the others learn of it at the next joint refit: whenever the data have grown by a
    quarter, so that the cost per observation falls.
    """

    def __init__(self, width: int, action_kernel: Floats, sigma: float) -> None:
        count = len(action_kernel)
        self._noise = sigma**2
        self._subspace = Subspace(width)
        self._posterior = np.zeros((count, 1, 0))
        tied = not np.array_equal(action_kernel, np.eye(count))
        self._ties = kernel_features(action_kernel) if tied else None
        self._gram, self._moment = np.zeros((count * tied, 0, 0)), np.zeros((count * tied, 0))
        self._observed = self._refitted_at = 0

    def prior_variance(self, state: Floats) -> float:
        return float(state.dot(state))

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        count, rows, size = self._posterior.shape
        inside = self._subspace.basis.dot(state)
        products = self._posterior.reshape(count * rows, size).dot(inside).reshape(count, rows)
        spread = products[:, 1:]
        unseen = max(0.0, state.dot(state) - inside.dot(inside))
        return products[:, 0], np.vecdot(spread, spread) + unseen

    def observe(self, states: Floats, actions: list[int], targets: list[float]) -> None:
        coordinates = self._subspace.take_in(states)
        while self._posterior.shape[2] < coordinates.shape[1]:
            self._posterior = widened(self._posterior)
            self._gram, self._moment = padded(self._gram, 2), padded(self._moment, 1)
        for features, action, target in zip(coordinates, actions, targets):
            condition(self._posterior[action], features, target, self._noise)
            if self._ties is not None:
                self._gram[action] += np.outer(features, features / self._noise)
                self._moment[action] += features * (target / self._noise)
        self._observed += len(actions)
        if self._observed >= REFIT_GROWTH * self._refitted_at:
            self.refit()

    def refit(self) -> None:
        """Bring every action up to date with all the others' observations."""
        if self._ties is not None:
            joint = JointPosterior(self._ties, self._gram)
            self._posterior[:, 0] = joint.means(self._moment)
            self._posterior[:, 1:] = joint.roots()
        self._refitted_at = self._observed

    def set_from_dictionary(
        self, states: Floats, actions: list[int], alpha: Floats, curvature: Floats
    ) -> None:
        """Take the posterior whose mean is k.alpha and whose variance is k(x, x) - k'Ck.

        That holds no sums to refit from, so from here on each action learns alone.
        """
        coordinates = self._subspace.take_in(states)
        count, size = len(self._posterior), coordinates.shape[1]
        kernel = np.eye(count) if self._ties is None else self._ties @ self._ties.T
        self._posterior = np.empty((count, 1 + size, size))
        for posterior, weights in zip(self._posterior, kernel[:, actions]):
            near = np.flatnonzero(weights)
            basis = coordinates[near] * weights[near, None]
            values, vectors = np.linalg.eigh(
                np.eye(size) - basis.T @ curvature[np.ix_(near, near)] @ basis
            )
            posterior[0], posterior[1:] = alpha[near] @ basis, (vectors * np.sqrt(values.clip(0))).T
        self._gram, self._moment = (
            np.zeros((len(self._gram), size, size)),
            np.zeros((len(self._gram), size)),
        )
        self._refitted_at = 2**62

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "basis": self._subspace.basis,
            "posterior": self._posterior,
            "gram": self._gram,
            "moment": self._moment,
            "counts": np.array([self._observed, self._refitted_at]),
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._subspace.basis = arrays["basis"].copy()
        self._posterior = arrays["posterior"].copy()
        self._gram, self._moment = arrays["gram"].copy(), arrays["moment"].copy()
        self._observed, self._refitted_at = arrays["counts"].tolist()
