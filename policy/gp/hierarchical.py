"""Bayesian linear regression in G groups whose weights share a part: w_g = v + u_g."""

from typing import NamedTuple

import numpy as np
import scipy

from gpdial.support.errors import InputError

from .regression import Floats

_LEAST_OWN = 1e-4  # of the shared deviation, which is divided by it. Less would make no difference


class Deviations(NamedTuple):
    """Of the prior, in which every weight is independent."""

    shared: Floats  # (d,) of v
    own: Floats  # (G, d) of each u_g


class HierarchicalPosterior:
    """`gram` (G, d, d) holds each group's sum of x x', divided by the noise variance.

    The joint precision is an arrow of blocks, so each group is eliminated alone, which leaves a
    Schur complement for v (Rasmussen and Williams 2006, eq. 2.8 and A.11). With the prior
    deviations S of v and D_g of u_g on diagonals, R_g = S / D_g, and m_g the group's moment:

        L_g L_g' = I + D_g G_g D_g        B_g = L_g^-1 R_g        z_g = L_g^-1 D_g m_g
        M M'     = I + sum_g (R_g^2 - B_g' B_g)
        v / S    = M'^-1 M^-1 sum_g B_g' z_g
        w_g      = D_g L_g'^-1 (z_g + B_g v / S)

    That is G + 1 factors of size d, in place of one of size G d.
    """

    def __init__(self, deviations: Deviations, gram: Floats) -> None:
        shared, own = deviations
        self._own = own = np.maximum(own, _LEAST_OWN * shared)
        self._ratios = np.divide(shared, own, out=np.zeros_like(own), where=own > 0)  # R
        width = len(shared)
        self._inverses = np.tile(np.eye(width), (len(own), 1, 1))  # L^-1
        complement = np.zeros((width, width))
        for group, size in enumerate(sizes_in_use(gram.diagonal(0, 1, 2) * own)):
            if size:  # past it, the factor is the identity
                scale, ratios = own[group, :size], self._ratios[group, :size]
                inverse = inverse_factor(scale[:, None] * gram[group, :size, :size] * scale)
                self._inverses[group, :size, :size] = inverse
                coupling = inverse * ratios
                complement[:size, :size] += np.diag(ratios**2) - coupling.T @ coupling
        self._inverse = inverse_factor(complement)  # M^-1

    def means(self, moment: Floats) -> Floats:
        """(G, d) weights, from each group's sum of target times x over the noise variance."""
        own, shared = self._whitened(moment)
        weights: Floats = self._unwhitened(own, shared[:, None])[0]
        return weights

    def deviations(self, rng: np.random.Generator, count: int) -> Floats:
        """(count, G, d) joint draws about the mean."""
        own = rng.standard_normal((*self._own.shape, count))
        return self._unwhitened(own, rng.standard_normal((len(self._inverse), count)))

    def roots(self) -> Floats:
        """(G, d, d): for each group, R with R'R the covariance of its weights."""
        own = self._inverses * self._own[:, None, :]
        through_shared = self._inverse @ (self._ratios[..., None] * self._inverses.mT @ own)
        return np.asarray(np.linalg.qr(np.concatenate([own, through_shared], 1), mode="r"))

    def parts(self, moment: Floats) -> tuple[Deviations, Deviations]:
        """The posterior means of v and of each u_g, and their variances, in prior deviations."""
        v = self._inverse.T @ self._whitened(moment)[1]
        whole = np.divide(self.means(moment), self._own, out=0 * self._own, where=self._own > 0)
        explained = np.eye(len(v)) - self._inverses.mT @ self._inverses
        through_shared = self._inverse @ (self._ratios[..., None] * explained)
        own_variances = (self._inverses**2).sum(1) + (through_shared**2).sum(1)
        means = Deviations(v, whole - self._ratios * v)
        return means, Deviations((self._inverse**2).sum(0), own_variances)

    def _whitened(self, moment: Floats) -> tuple[Floats, Floats]:
        """z (G, d, 1), and M^-1 sum_g B_g' z_g (d,)."""
        own: Floats = self._inverses @ (self._own * moment)[..., None]
        return own, self._inverse @ (self._ratios * (own.mT @ self._inverses)[:, 0]).sum(0)

    def _unwhitened(self, own: Floats, shared: Floats) -> Floats:
        """(n, G, d) weights from (G, d, n) and (d, n), by back substitution."""
        coupled = self._inverses @ (self._ratios[..., None] * (self._inverse.T @ shared))
        coupled += own
        weights: Floats = coupled.mT @ self._inverses
        weights *= self._own[:, None]
        return weights.transpose(1, 0, 2)


def sizes_in_use(diagonals: Floats) -> list[int]:
    """For each group, the number of its features up to the last that it has ever had."""
    sizes: list[int] = ((diagonals > 0) * np.arange(1, diagonals.shape[1] + 1)).max(1).tolist()
    return sizes


def inverse_factor(square: Floats) -> Floats:
    """L^-1, where L L' = I + square."""
    square.flat[:: len(square) + 1] += 1.0
    factor, failed = scipy.linalg.lapack.dpotrf(square.T, lower=True, overwrite_a=True)
    if failed:
        raise InputError("The posterior cannot be factorised. Raise sigma, the noise.")
    inverse: Floats = scipy.linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
    return inverse
