"""Bayesian linear regression in G groups whose weights share a part: w_g = v + u_g."""

from typing import NamedTuple

import numpy as np
import scipy

from gpdial.support.errors import InputError

from .regression import Floats


class Deviations(NamedTuple):
    """Of the prior, in which every weight is independent."""

    shared: Floats  # (d,) of v
    own: Floats  # (G, d) of each u_g


class HierarchicalPosterior:
    """`gram` (G, d, d) holds each group's sum of x x', divided by the noise variance.

    The joint precision is an arrow of blocks, so each u_g is eliminated alone, which leaves a
    Schur complement for v (Rasmussen and Williams 2006, eq. 2.8 and A.11). With the weights in
    units of their prior deviations, S for v and D_g for u_g:

        L_g L_g' = I + D_g G_g D_g        H_g = L_g^-1 D_g G_g S
        M M'     = I + sum_g (S G_g S - H_g' H_g)

    That is G + 1 factors of size d, in place of one of size G d.
    """

    def __init__(self, deviations: Deviations, gram: Floats) -> None:
        self._shared, self._own = shared, own = deviations
        scaled = own[:, :, None] * gram
        self._inverses = np.array([_inverse_factor(x) for x in scaled * own[:, None, :]])  # L^-1
        self._coupling = self._inverses @ (scaled * shared)  # H
        flat = self._coupling.reshape(-1, len(shared))
        self._inverse = _inverse_factor(shared[:, None] * gram.sum(0) * shared - flat.T @ flat)

    def means(self, moment: Floats) -> Floats:
        """(G, d) weights, from each group's sum of target times x over the noise variance."""
        own, shared = self._whitened(moment)
        weights: Floats = self._unwhitened(own[..., None], shared[:, None])[0]
        return weights

    def deviations(self, rng: np.random.Generator, count: int) -> Floats:
        """(count, G, d) joint draws about the mean."""
        own = rng.standard_normal((*self._own.shape, count))
        return self._unwhitened(own, rng.standard_normal((len(self._shared), count)))

    def roots(self) -> Floats:
        """(G, d, d): for each group, R with R'R the covariance of its weights."""
        own = self._inverses * self._own[:, None, :]
        through_shared = self._inverse @ (np.diag(self._shared) - self._coupling.mT @ own)
        return np.asarray(np.linalg.qr(np.concatenate([own, through_shared], 1), mode="r"))

    def log_evidence(self, moment: Floats) -> float:
        """The log marginal likelihood (eq. 5.8), less the terms that only the noise decides."""
        own, shared = self._whitened(moment)
        diagonals = np.r_[self._inverses.diagonal(0, 1, 2).ravel(), self._inverse.diagonal()]
        return float((np.sum(own**2) + shared @ shared) / 2 + np.log(diagonals).sum())

    def parts(self, moment: Floats) -> tuple[Deviations, Deviations]:
        """The posterior means of v and of each u_g, and their variances, in prior deviations."""
        own, shared = self._whitened(moment)
        v = self._inverse.T @ shared
        u = np.vecdot(self._inverses.mT, (own - self._coupling @ v)[:, None])
        through_shared = self._inverse @ self._coupling.mT @ self._inverses
        own_variances = (self._inverses**2).sum(1) + (through_shared**2).sum(1)
        return Deviations(v, u), Deviations((self._inverse**2).sum(0), own_variances)

    def _whitened(self, moment: Floats) -> tuple[Floats, Floats]:
        own: Floats = np.vecdot(self._inverses, (self._own * moment)[:, None])
        rest = self._shared * moment.sum(0) - np.tensordot(own, self._coupling)
        return own, self._inverse @ rest

    def _unwhitened(self, own: Floats, shared: Floats) -> Floats:
        """(n, G, d) weights from (G, d, n) and (d, n), by back substitution."""
        v = self._inverse.T @ shared
        u = self._inverses.mT @ (own - self._coupling @ v)
        weights: Floats = self._shared[:, None] * v + self._own[..., None] * u
        return np.ascontiguousarray(weights.transpose(2, 0, 1))


def _inverse_factor(square: Floats) -> Floats:
    """L^-1, where L L' = I + square."""
    square.flat[:: len(square) + 1] += 1.0
    factor, failed = scipy.linalg.lapack.dpotrf(square.T, lower=True, overwrite_a=True)
    if failed:
        raise InputError("The posterior cannot be factorised. Raise sigma, the noise.")
    inverse: Floats = scipy.linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return inverse
