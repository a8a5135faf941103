"""The GP with an isotropic kernel on states, times a kernel on actions, on sparse dictionaries."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from .dictionary import Dictionary
from .regression import Floats, padded
from .subspace import Subspace

# The kernel between x and each y, given the products x.y and the squared lengths x.x and y.y.
StateKernel = Callable[[Floats, float, Floats], Floats]


def gaussian_kernel(height: float, width: float) -> StateKernel:
    """height^2 exp(-|x - y|^2 / width^2)."""
    return lambda products, length, lengths: (
        height**2 * np.exp((2 * products - length - lengths) / width**2)
    )


class SparseGP:
    """There is one dictionary for each set of actions that the action kernel ties together."""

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
        self._subspace = Subspace(width)
        self._states, self._lengths = np.zeros((0, 0)), np.zeros(0)
        self._actions = np.zeros(0, dtype=np.int64)
        count, self._dictionary_of = scipy.sparse.csgraph.connected_components(action_kernel != 0)
        self._dictionaries = [Dictionary(sigma, nu, cap) for _ in range(count)]
        self._members = [np.flatnonzero(self._dictionary_of == label) for label in range(count)]
        self._points = [self._actions] * count  # each dictionary's places in the list of all points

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
        for dictionary, actions, points in zip(self._dictionaries, self._members, self._points):
            if len(points):
                means[actions], changes = dictionary.predict(similarities[actions[:, None], points])
                variances[actions] += changes
        return means, variances.clip(0)

    def observe(self, states: Floats, actions: list[int], targets: list[float]) -> None:
        coordinates = self._subspace.take_in(states)
        while self._states.shape[1] < coordinates.shape[1]:
            self._states = padded(self._states, 1)
        for state, action, target in zip(coordinates, actions, targets):
            label, length = self._dictionary_of[action], state.dot(state)
            points = self._points[label]
            by_state = self._state_kernel(
                self._states[points] @ state, length, self._lengths[points]
            )
            covariances = by_state * self._action_kernel[action, self._actions[points]]
            if self._dictionaries[label].observe(covariances, self.prior_variance(state), target):
                self._points[label] = np.append(points, len(self))
                self._states = np.vstack([self._states, state])
                self._lengths = np.append(self._lengths, length)
                self._actions = np.append(self._actions, action)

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
            self._points[label] = np.flatnonzero(self._dictionary_of[self._actions] == label)
            dictionary.factor = arrays[f"factor{label}"]
            dictionary.posterior = arrays[f"posterior{label}"].copy()
