"""GPs over rows of features that may gain columns. Earlier rows count as 0 in those."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dictionary import Dictionary
from .regression import Floats, condition, widened

Covariance = Callable[[Floats, Floats], Floats]  # (n, d) and (m, d) rows give (n, m)


class WeightGP:
    """k(x, y) = x.y, solved exactly in weight space (Rasmussen and Williams, eq. 2.9)."""

    def __init__(self, sigma: float) -> None:
        self._noise = sigma**2
        self._posterior = np.zeros((1, 0))

    def prior_variances(self, rows: Floats) -> Floats:
        variances: Floats = np.vecdot(rows, rows)
        return variances

    def predict(self, rows: Floats) -> tuple[Floats, Floats]:
        seen, unseen = np.hsplit(rows, [self._posterior.shape[1]])
        moments = seen @ self._posterior.T
        return moments[:, 0], np.vecdot(moments[:, 1:], moments[:, 1:]) + np.vecdot(unseen, unseen)

    def observe(self, rows: Floats, targets: list[float]) -> None:
        while self._posterior.shape[1] < rows.shape[1]:
            self._posterior = widened(self._posterior)
        for row, target in zip(rows, targets):
            condition(self._posterior, row, target, self._noise)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"posterior": self._posterior}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._posterior = arrays["posterior"].copy()


class CovarianceGP:
    """Any covariance function, on a sparse dictionary."""

    def __init__(self, covariance: Covariance, sigma: float, nu: float, cap: int) -> None:
        self._covariance = covariance
        self._dictionary = Dictionary(sigma, nu, cap)
        self._points = np.zeros((0, 0))

    def prior_variances(self, rows: Floats) -> Floats:
        return np.diagonal(self._covariance(rows, rows))

    def predict(self, rows: Floats) -> tuple[Floats, Floats]:
        means, changes = self._dictionary.predict(self._against_points(rows))
        return means, (self.prior_variances(rows) + changes).clip(0)

    def observe(self, rows: Floats, targets: list[float]) -> None:
        for row, variance, target in zip(rows, self.prior_variances(rows), targets):
            if self._dictionary.observe(self._against_points(row[None])[0], variance, target):
                self._points = np.vstack([self._as_wide_as(row), row])

    def arrays(self) -> dict[str, NDArray[Any]]:
        solved = self._dictionary
        return {"points": self._points, "factor": solved.factor, "posterior": solved.posterior}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._points, self._dictionary.factor = arrays["points"], arrays["factor"]
        self._dictionary.posterior = arrays["posterior"].copy()

    def _against_points(self, rows: Floats) -> Floats:
        if not len(self._points):
            return np.zeros((len(rows), 0))
        return self._covariance(rows, self._as_wide_as(rows[0]))

    def _as_wide_as(self, row: Floats) -> Floats:
        more = len(row) - self._points.shape[1]
        return np.pad(self._points, ((0, 0), (0, more))) if more else self._points
