"""What adaptation needs of a game: a way to fit policies to its dialogues."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.turns import Turns

Played = Any  # one dialogue, in whatever form the fitter packs


class Fit(NamedTuple):
    """A policy: the weights of a linear Q function, and the Gram matrices behind them."""

    weights: Floats
    gram: Floats


class UserPolicy(NamedTuple):
    """A known user's policy, or a starter, with the dialogues that it was fitted to."""

    fit: Fit
    turns: Turns


class Fitter(Protocol):
    def pack(self, dialogues: Sequence[Played]) -> Turns: ...

    def fit(self, turns: Turns, start: Fit | None = None) -> Fit: ...

    def draw(self, fit: Fit, count: int, rng: np.random.Generator) -> Floats:
        """`count` posterior draws of the weights, less their mean."""

    def situations(self, turns: Turns) -> Floats:
        """The states, as points between which distance is meaningful."""
