"""Gaussian-process classification in weight space, from labels that may be wrong.

    f = w . x,    p(true label is 1) = Phi(f),    p(given label is 1) = floor + slope Phi(f)

The posterior over w is kept Gaussian by matching its moments after each label (Opper 1998).
"""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

import numpy as np

from .regression import Floats

_NORMAL = NormalDist()


@dataclass
class Classifier:
    mean: Floats  # (d,)
    covariance: Floats  # (d, d)

    def predict(self, features: Floats) -> tuple[float, float]:
        """That the true label is 1 (Rasmussen and Williams 2006, eq. 3.82), and its deviation.

        The deviation is half the span of Phi(f) from one deviation of f below to one above.
        """
        mean, variance = float(features @ self.mean), features @ self.covariance @ features
        low, high = (_NORMAL.cdf(mean + side * sqrt(variance)) for side in (-1, 1))
        return _NORMAL.cdf(mean / sqrt(1 + variance)), (high - low) / 2

    def observe(self, features: Floats, label: bool, floor: float = 0, slope: float = 1) -> None:
        """Rasmussen and Williams 2006, eq. 3.58, with Z = floor + slope Phi(z)."""
        if not label:
            floor, slope = 1 - floor, -slope
        gain = self.covariance @ features
        scale = sqrt(1 + features @ gain)
        z = float(features @ self.mean) / scale
        # The first and minus the second derivative of log Z by the mean of f.
        pull = slope * _NORMAL.pdf(z) / (scale * max(floor + slope * _NORMAL.cdf(z), 1e-12))
        narrowing = pull * (pull + z / scale)
        self.mean = self.mean + pull * gain
        self.covariance = self.covariance - narrowing * np.outer(gain, gain)
