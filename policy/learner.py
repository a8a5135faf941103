"""What `GPPolicy` and the committee need of a kernel's learner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol, Self

import numpy as np

from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.archive import Arrays
from gpdial.support.sampling import normals

from .gp.regression import Floats

State = Any  # a belief as one learner encodes it
Encoder = Callable[[Belief, list[int]], State]  # takes the allowed actions too


@dataclass(frozen=True, eq=False)
class View:
    """A domain as learners see it, with its slots under their abstract names if they have any."""

    domain: Domain
    actions: SummaryActions
    aliases: Mapping[str, str]

    @property
    def action_names(self) -> list[str]:
        alias = self.aliases.get
        return ["_".join([kind, *map(alias, slots, slots)]) for kind, slots in self.actions.all]


class Learner(Protocol):
    """A posterior over Q, tied to no one domain. Actions are numbered as the encoder's domain's."""

    def encoder(self, view: View) -> Encoder:
        """Cheap to ask for again, and out of date after `restore` or `adopt_prior`."""

    def predict(self, state: State) -> tuple[Floats, Floats]:
        """The mean and the variance of every action."""

    def prior(self, state: State) -> tuple[Floats, Floats]:
        """The same, before any learning."""

    def scores(self, state: State, rng: Random, explore: bool) -> Floats:
        """The action with the highest score is taken."""

    def learn(self, states: list[State], actions: list[int], rewards: list[float]) -> None: ...

    def adopt_prior(self, teacher: Self) -> None:
        """Make another's posterior mean the prior mean of this one, which has learnt nothing."""

    def arrays(self) -> Arrays: ...

    def restore(self, arrays: Arrays) -> None: ...


def independent_draws(means: Floats, variances: Floats, scale: float, rng: Random) -> Floats:
    """A draw for each action, with `scale` times its deviation. At 0 or less, the means."""
    if scale <= 0:
        return means
    return means + np.sqrt(variances) * (scale * normals(len(means), rng))
