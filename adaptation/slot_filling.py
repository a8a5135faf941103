"""Adaptation for slot filling: the structured GP as a fitter, and a policy of given weights."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Decision, Episode, Policy
from gpdial.policy.committee.policy import PolicyCommittee
from gpdial.policy.generic import shipped_prior
from gpdial.policy.gp.regression import Floats
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.learner import EVEN_LEARNER
from gpdial.policy.structured.layout import DIALOGUE_FEATURES, KINDS, SLOT_FEATURES
from gpdial.policy.structured.learner import StructuredLearner, as_turns
from gpdial.policy.structured.posterior import StructuredPosterior
from gpdial.policy.structured.turns import Turns
from gpdial.support.errors import InputError

from .fitting import Fit
from .online import AdaptationSettings

SETTINGS = GPSettings("structured", memory=10**6, **EVEN_LEARNER)
GENTLE = AdaptationSettings(spread=0.1)
SWEEPS = 5
PRIOR_TURNS = 2000  # the prior's weight, in turns: a few odd dialogues cannot overturn it


NO_TURNS = Turns(
    shared=np.zeros((0, DIALOGUE_FEATURES), np.float32),
    taken=np.zeros((0, SLOT_FEATURES), np.float32),
    groups=np.zeros(0, np.int32),
    rewards=np.zeros(0, np.float32),
    remaining=np.zeros(0, np.int32),
    option_counts=np.zeros(0, np.int32),
    options=np.zeros((0, SLOT_FEATURES), np.float32),
    allowed=np.zeros((0, len(KINDS)), bool),
)


@dataclass(frozen=True)
class StructuredFitter:
    prior: Fit | None = None

    def pack(self, dialogues: Sequence[Turns]) -> Turns:
        return Turns.joined(dialogues)

    def fit(self, turns: Turns, start: Fit | None = None) -> Fit:
        learner = StructuredLearner(SETTINGS)
        if self.prior:
            learner.start_from(*self.prior, worth=PRIOR_TURNS)
        learner.learn_batch(turns, start.weights if start else learner.prior_weights, SWEEPS)
        return Fit(learner.posterior.weights, learner.posterior.gram)

    def draw(self, fit: Fit, count: int, rng: np.random.Generator) -> Floats:
        joint = StructuredPosterior(fit.gram, fit.weights, SETTINGS, 0).joint
        return joint.deviations(rng, count)

    def situations(self, turns: Turns) -> Floats:
        return np.hstack([turns.shared, turns.taken], dtype=float)


class GivenWeights(GPPolicy):
    """A structured policy that is given its weights, and keeps its dialogues for others to fit."""

    def __init__(self, domain: Domain, summary: SummarySettings | None = None) -> None:
        super().__init__(domain, summary, replace(SETTINGS, exploration=0.0))
        self.epsilon = 0.0
        self.played: list[Turns] = []

    def use(self, fit: Fit, epsilon: float = 0.0) -> None:
        assert isinstance(self.learner, StructuredLearner)
        self.learner.posterior = StructuredPosterior(fit.gram, fit.weights, self.settings, 0)
        self.epsilon = epsilon

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        decision = super().decide(belief, rng, explore=False)
        if rng.random() >= self.epsilon:
            return decision
        state, _ = decision.memo
        action = rng.choice(state.allowed)
        return self.take(action, belief, rng, memo=(state, action))

    def learn(self, episode: Episode) -> None:
        self.played.append(episode_turns(episode))


def generic_fitter() -> StructuredFitter:
    return StructuredFitter(Fit(*shipped_prior()))


def structured_part(policy: Policy) -> tuple[GPPolicy, StructuredLearner]:
    own = policy.active if isinstance(policy, PolicyCommittee) else policy
    if not (isinstance(own, GPPolicy) and isinstance(own.learner, StructuredLearner)):
        raise InputError("Adapting to users needs a generic policy, or the structured kernel.")
    return own, own.learner


def with_posterior(policy: GPPolicy, posterior: StructuredPosterior) -> GPPolicy:
    """A twin that shares the policy's features and acts on another posterior."""
    twin, learner = copy(policy), copy(structured_part(policy)[1])
    learner.posterior, twin.learner = posterior, learner
    return twin


def episode_turns(episode: Episode) -> Turns:
    """An episode of any structured policy."""
    states, actions = zip(*[decision.memo for decision in episode.decisions])
    return as_turns(list(states), list(actions), episode.rewards)
