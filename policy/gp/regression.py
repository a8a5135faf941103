"""Bayesian linear regression, which every solver here comes down to.

A posterior over d weights is one (1 + d, d) array: the mean, then a root R of the covariance R'R.
So a single product with the features gives both a prediction's mean and its deviation.
"""

from collections.abc import Mapping
from math import sqrt
from typing import Any, Protocol

import numpy as np
import scipy  # its parts load on first use, so a policy that only acts never waits for them
from numpy.typing import NDArray

from gpdial.support.errors import InputError

Floats = NDArray[np.float64]


class Regressor(Protocol):
    """A GP over pairs of a state vector and an action."""

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of every action."""

    def prior_variance(self, state: Floats) -> float: ...

    def observe(self, states: Floats, actions: list[int], targets: list[float]) -> None: ...

    def arrays(self) -> dict[str, NDArray[Any]]: ...

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None: ...


def condition(posterior: Floats, features: Floats, target: float, noise: float) -> None:
    """Take in one observation, in place, by Potter's square-root update (Bierman 1977, ch. II)."""
    step = posterior.dot(features)
    surprise, spread = target - step[0], step[1:]
    variance = spread.dot(spread) + noise
    gain = spread.dot(posterior[1:])
    step *= -1 / (variance + sqrt(noise * variance))
    step[0] = surprise / variance
    # posterior += outer(step, gain)
    scipy.linalg.blas.dger(1.0, gain, step, 1, 1, posterior.T, 1, 1, 1)


def widened(posterior: Floats) -> Floats:
    """With one more weight, at its unit prior. Leading axes are kept."""
    wider = padded(posterior, 2)
    wider[..., -1, -1] = 1.0
    return wider


def padded(array: Floats, axes: int) -> Floats:
    """With a zero at the end of each of the last `axes` axes."""
    shape = array.shape[:-axes] + tuple(size + 1 for size in array.shape[-axes:])
    wider = np.zeros(shape)
    wider[tuple(map(slice, array.shape))] = array
    return wider


def kernel_features(kernel: Floats) -> Floats:
    """F with F F' = kernel, and no more columns than its rank."""
    values, vectors = np.linalg.eigh(kernel)
    keep = values > 1e-10 * values[-1]
    features: Floats = vectors[:, keep] * np.sqrt(values[keep])
    return features


class JointPosterior:
    """The weights of G groups, tied by the kernel k(g, g') x.x' (Rasmussen and Williams, eq. 2.8).

    `features` (G, r) factors the kernel between groups. `gram` (G, d, d) holds each group's sum
    of x x', divided by the noise variance.
    """

    def __init__(self, features: Floats, gram: Floats) -> None:
        self._features = features
        rank, size = features.shape[1], gram.shape[1]
        self._shape = rank, size
        precision = np.zeros((rank, size, rank, size))
        for row in range(rank):  # the upper blocks only, which are all that LAPACK reads
            weights = features[:, row, None] * features[:, row:]
            precision[row, :, row:] = np.tensordot(weights, gram, (0, 0)).transpose(1, 0, 2)
        square = precision.reshape(rank * size, -1)
        square.flat[:: rank * size + 1] += 1.0
        self._factor, failed = scipy.linalg.lapack.dpotrf(
            square.T, lower=True, clean=False, overwrite_a=True
        )
        if failed:
            raise InputError("The posterior cannot be factorised. Raise sigma, the noise.")

    def means(self, moment: Floats) -> Floats:
        """(G, d) weights, from each group's sum of target times x over the noise variance."""
        projected = (self._features.T @ moment).ravel()
        half = scipy.linalg.blas.dtrsv(self._factor, projected, lower=True)
        weights: Floats = scipy.linalg.blas.dtrsv(self._factor, half, lower=True, trans=True)
        return self._features @ weights.reshape(self._shape)

    def roots(self) -> Floats:
        """(G, d, d): a root of each group's own covariance."""
        size = self._shape[1]
        roots = np.empty((len(self._features), size, size))
        for group, features in enumerate(self._features):
            picker = np.kron(features[:, None], np.eye(size))
            half = scipy.linalg.solve_triangular(
                self._factor, picker, lower=True, check_finite=False
            )
            roots[group] = scipy.linalg.cholesky(half.T @ half, check_finite=False)
        return roots
