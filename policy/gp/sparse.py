"""The GP with any kernel on states, on a sparse dictionary (Engel, Mannor and Meir 2005).

With L the Cholesky factor of the dictionary's Gram matrix, L^-1 k(x) are features with a unit
prior. So this is linear regression again, over features that grow with the dictionary.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from .regression import Floats, condition, padded, widened
from .subspace import Subspace

# The kernel between x and each y, given the products x.y and the squared lengths x.x and y.y.
StateKernel = Callable[[Floats, float, Floats], Floats]


def gaussian_kernel(height: float, width: float) -> StateKernel:
    """height^2 exp(-|x - y|^2 / width^2)."""
    return lambda products, length, lengths: (
        height**2 * np.exp((2 * products - length - lengths) / width**2)
    )


class _Dictionary:
    """The points of a set of actions that no kernel ties to the rest."""

    def __init__(self, actions: NDArray[np.int64]) -> None:
        self.actions = actions
        self.points = np.zeros(0, dtype=np.int64)  # places in the list of all points
        self.factor = np.zeros((0, 0))
        self.posterior = np.zeros((1, 0))

    def features(self, similarities: Floats) -> Floats:
        """L^-1 k for each row of kernel values against the points."""
        if not len(self.points):
            return similarities
        solved: Floats = scipy.linalg.blas.dtrsm(1.0, self.factor.T, similarities.T, trans_a=1)
        return solved.T


class SparseGP:
    """A pair joins when its squared residual against the dictionary's span exceeds `nu`.

    There is one dictionary for each set of tied actions. Once it holds `cap` points, new
    observations are projected on it.
    """

    def __init__(
        self,
        width: int,
        state_kernel: StateKernel,
        action_kernel: Floats,
        sigma: float,
        nu: float,
        cap: int,
    ) -> None:
        self._state_kernel, self._action_kernel = state_kernel, action_kernel
        self._noise, self._nu, self._cap = sigma**2, nu, cap
        self._subspace = Subspace(width)
        self._states, self._lengths = np.zeros((0, 0)), np.zeros(0)
        self._actions = np.zeros(0, dtype=np.int64)
        count, self._dictionary_of = scipy.sparse.csgraph.connected_components(action_kernel != 0)
        self._dictionaries = [
            _Dictionary(np.flatnonzero(self._dictionary_of == label)) for label in range(count)
        ]

    def __len__(self) -> int:
        return len(self._actions)

    def prior_variance(self, state: Floats) -> float:
        length = np.array([state.dot(state)])
        return float(self._state_kernel(length, length[0], length)[0])

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        products = self._states.dot(self._subspace.basis.dot(state))
        by_state = self._state_kernel(products, state.dot(state), self._lengths)
        similarities = self._action_kernel[:, self._actions] * by_state
        means = np.zeros(len(similarities))
        variances = np.full(len(similarities), self.prior_variance(state))
        for dictionary in self._dictionaries:
            if len(dictionary.points):
                actions = dictionary.actions
                features = dictionary.features(similarities[actions[:, None], dictionary.points])
                moments = features.dot(dictionary.posterior.T)
                spread = moments[:, 1:]
                means[actions] = moments[:, 0]
                variances[actions] += np.vecdot(spread, spread) - np.vecdot(features, features)
        return means, variances.clip(0)

    def observe(self, states: Floats, actions: list[int], targets: list[float]) -> None:
        coordinates = self._subspace.take_in(states)
        while self._states.shape[1] < coordinates.shape[1]:
            self._states = padded(self._states, 1)
        for state, action, target in zip(coordinates, actions, targets):
            dictionary = self._dictionaries[self._dictionary_of[action]]
            points, length = dictionary.points, state.dot(state)
            by_state = self._state_kernel(
                self._states[points] @ state, length, self._lengths[points]
            )
            by_action = self._action_kernel[action, self._actions[points]]
            features = dictionary.features((by_state * by_action)[None])[0]
            residual = self.prior_variance(state) - features.dot(features)
            if residual > self._nu and len(points) < self._cap:
                features = np.append(features, np.sqrt(residual))
                dictionary.factor = padded(dictionary.factor, 2)
                dictionary.factor[-1] = features
                dictionary.posterior = widened(dictionary.posterior)
                dictionary.points = np.append(points, len(self))
                self._states = np.vstack([self._states, state])
                self._lengths = np.append(self._lengths, length)
                self._actions = np.append(self._actions, action)
            condition(dictionary.posterior, features, target, self._noise)

    def arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "basis": self._subspace.basis,
            "states": self._states,
            "lengths": self._lengths,
            "actions": self._actions,
        }
        for label, dictionary in enumerate(self._dictionaries):
            arrays[f"factor{label}"] = dictionary.factor
            arrays[f"posterior{label}"] = dictionary.posterior
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._subspace.basis = arrays["basis"]
        self._states, self._lengths = arrays["states"], arrays["lengths"]
        self._actions = arrays["actions"]
        for label, dictionary in enumerate(self._dictionaries):
            dictionary.points = np.flatnonzero(self._dictionary_of[self._actions] == label)
            dictionary.factor = arrays[f"factor{label}"]
            dictionary.posterior = arrays[f"posterior{label}"].copy()
