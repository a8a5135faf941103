"""Coordinates in the span of the states seen so far."""

import numpy as np

from .regression import Floats

_NEGLIGIBLE = 1e-9  # as a squared length


class Subspace:
    """An orthonormal basis that grows. Of a state's hundreds of features few may vary freely,
    and dot products between the states in the span are the same in its coordinates."""

    def __init__(self, width: int) -> None:
        self.basis = np.zeros((0, width))

    def take_in(self, states: Floats) -> Floats:
        """Grow to hold `states` (n, width), and give their coordinates."""
        coordinates: Floats = states.dot(self.basis.T)
        if np.vdot(states, states) - np.vdot(coordinates, coordinates) < _NEGLIGIBLE:
            return coordinates
        for state in states:
            outside = state - self.basis.dot(state).dot(self.basis)
            if outside.dot(outside) > _NEGLIGIBLE:
                outside -= self.basis.dot(outside).dot(self.basis)  # Gram-Schmidt, twice
                self.basis = np.vstack([self.basis, outside / np.linalg.norm(outside)])
        return states @ self.basis.T
