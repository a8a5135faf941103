"""What `GPPolicy` and the committee need of a kernel's learner."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Protocol

from ..dialogue.belief import Belief
from ..dialogue.summary import SummaryActions
from ..ontology.domain import Domain
from .base import Arrays
from .gp.regression import Floats

State = Any  # a belief as one learner encodes it
Encoder = Callable[[Belief, list[int]], State]  # takes the allowed actions too


class Learner(Protocol):
    """A posterior over Q, tied to no one domain. Actions are numbered as the encoder's domain's."""

    def encoder(self, domain: Domain, actions: SummaryActions, aliases: Mapping[str, str]) -> Encoder: ...

    def predict(self, state: State) -> tuple[Floats, Floats]:
        """The mean and the variance of every action."""

    def prior(self, state: State) -> tuple[Floats, Floats]:
        """The same, before any learning."""

    def scores(self, state: State, rng: Random, explore: bool) -> Floats:
        """The action with the highest score is taken."""

    def learn(self, states: list[State], actions: list[int], rewards: list[float]) -> None: ...

    def arrays(self) -> Arrays: ...

    def restore(self, arrays: Arrays) -> None: ...
