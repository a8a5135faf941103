"""A sparse dictionary of points (Engel, Mannor and Meir 2005).

With L the Cholesky factor of the points' Gram matrix, L^-1 k(x) are features with a unit prior.
So any kernel comes to linear regression again, over features that grow with the dictionary.
"""

import numpy as np
import scipy

from .regression import Floats, condition, padded, widened


class Dictionary:
    """The algebra alone: its owner keeps the points, and gives kernel values against them.

    A point joins when its squared residual against the dictionary's span exceeds `nu`. Once
    there are `cap` points, new observations are projected on them.
    """

    def __init__(self, sigma: float, nu: float, cap: int) -> None:
        self._noise, self._nu, self._cap = sigma**2, nu, cap
        self.factor = np.zeros((0, 0))
        self.posterior = np.zeros((1, 0))

    def predict(self, covariances: Floats) -> tuple[Floats, Floats]:
        """From (n, points) kernel values: n means, and what is added to each prior variance."""
        features = self._features(covariances)
        moments = features.dot(self.posterior.T)
        spread = moments[:, 1:]
        return moments[:, 0], np.vecdot(spread, spread) - np.vecdot(features, features)

    def observe(self, covariances: Floats, variance: float, target: float) -> bool:
        """Take in a point by its (points,) kernel values and its own. True if it joins."""
        features = self._features(covariances[None])[0]
        residual = variance - features.dot(features)
        joins = bool(residual > self._nu) and len(self.factor) < self._cap
        if joins:
            features = np.append(features, np.sqrt(residual))
            self.factor = padded(self.factor, 2)
            self.factor[-1] = features
            self.posterior = widened(self.posterior)
        condition(self.posterior, features, target, self._noise)
        return joins

    def _features(self, covariances: Floats) -> Floats:
        if not len(self.factor):
            return covariances
        solved: Floats = scipy.linalg.blas.dtrsm(1.0, self.factor.T, covariances.T, trans_a=1)
        return solved.T
