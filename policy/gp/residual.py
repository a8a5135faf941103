"""A GP whose prior mean is another's posterior mean (Gasic et al. 2013)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .regression import Floats, Regressor


class ResidualGP:
    """`residual` learns what the frozen `prior` gets wrong. It may see unit-length states."""

    def __init__(self, prior: Regressor, residual: Regressor, normalise: bool) -> None:
        self._prior, self._residual, self._normalise = prior, residual, normalise

    def prior_variance(self, state: Floats) -> float:
        return self._residual.prior_variance(self._seen(state))

    def predict(self, state: Floats) -> tuple[Floats, Floats]:
        means, variances = self._residual.predict(self._seen(state))
        return means + self._prior.predict(state)[0], variances

    def observe(self, states: Floats, actions: list[int], targets: list[float]) -> None:
        errors = [y - self._prior.predict(x)[0][a] for x, a, y in zip(states, actions, targets)]
        self._residual.observe(self._seen(states), actions, errors)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return self._residual.arrays() | {f"prior/{k}": v for k, v in self._prior.arrays().items()}

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._residual.restore(arrays)
        self._prior.restore(
            {k[len("prior/") :]: v for k, v in arrays.items() if k.startswith("prior/")}
        )

    def _seen(self, states: Floats) -> Floats:
        return (
            states / np.linalg.norm(states, axis=-1, keepdims=True) if self._normalise else states
        )
