"""What `GPPolicy` and the committee need of a kernel's solver, and the settings that it gets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, Any, Protocol, Self

import numpy as np

from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.archive import Arrays
from gpdial.support.sampling import normals
from gpdial.support.settings import (
    Positive,
    Probability,
    Settings,
    Whole,
    one_of,
    real,
    several,
    whole,
)

from .gp.regression import Floats

ACTION_KERNELS = ("delta", "hdc", "distributed")

State = Any  # a belief as one learner encodes it
Encoder = Callable[[Belief, list[int]], State]  # takes the allowed actions too


@dataclass(frozen=True)
class LearnerSettings(Settings):
    gamma: Probability = 1.0
    sigma: Annotated[float, real(1e-3)] = 5.0

    # Every kernel but the structured one
    scale: float = -1.0  # deviations of exploration in training; 0 or less is greedy
    test_scale: float = 1.0  # PyDial's tests are not greedy (quirk Q10)
    theta: Annotated[tuple[float, ...], several(real(1e-6), 2)] = (1.0, 1.0)
    action_kernel: Annotated[str, one_of(ACTION_KERNELS)] = "delta"
    word_length_scale: Positive = 20.0
    word_vectors: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    nu: Annotated[float, real(1e-10)] = 0.001
    max_dictionary: Annotated[int, whole(1, 5000)] = 300
    aliases: Mapping[str, str] = field(default_factory=dict)  # each slot's abstract name

    # The structured kernel
    trace_decay: Probability = 0.6
    exploration: Annotated[float, real(0)] = 0.7
    prior_mean: float = 10.0
    shared_deviation: Annotated[float, real(0)] = 0.9
    own_deviation: Positive = 0.55
    memory: Annotated[int, whole(100, 10**6)] = 5000
    relevance: bool = True
    trace_gap: Annotated[float, real(0)] = 1.5
    warm_up: Whole = 700
    sweeps: Annotated[int, whole(1, 100)] = 2


# The learner of policies that were saved before version 4. The generic policy and a catalogue
# keep to it, as they were tuned with it.
EVEN_LEARNER: Mapping[str, Any] = {"relevance": False, "trace_gap": 0.0, "warm_up": 0, "sweeps": 3}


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
        """The mean and the variance of every action. Those of a masked one mean nothing."""

    def prior(self, state: State) -> tuple[Floats, Floats]:
        """The same, before any learning."""

    def spread(self, explore: bool) -> float:
        """How many posterior deviations the draws that choose an action have."""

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
