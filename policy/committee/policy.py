"""The Bayesian committee machine (Tresp 2000) over domains' policies (Gasic et al. 2015)."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated, Self

import numpy as np

from gpdial.dialogue.actions.base import Mask
from gpdial.dialogue.acts import Move
from gpdial.dialogue.belief import Belief
from gpdial.policy.base import Decision, Episode, Policy
from gpdial.policy.gp.regression import Floats
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.learner import State, independent_draws
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.support.errors import InputError
from gpdial.support.settings import Names, Settings, instance, one_of, real

from .weight_space import WeightSpaceCommittee

COMMITTEE_TYPES = ("configset", "hdc")
LEARNING_METHODS = ("singleagent", "multiagent")
REWARD_SHARES = ("full", "equal", "contribution")
VARIANCE_FLOOR = 1e-7


@dataclass(frozen=True)
class CommitteeSettings(Settings):
    enabled: bool = False
    type: Annotated[str, one_of(COMMITTEE_TYPES)] | None = None
    members: Names = ()
    learning_method: Annotated[str, one_of(LEARNING_METHODS)] = "singleagent"
    reward_share: Annotated[str, one_of(REWARD_SHARES)] = "full"
    domain_deviation: Annotated[float, real(0, 100)] = 0.3
    single_model: bool = False


def combine(
    means: Floats, variances: Floats, prior: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """The committee's mean and variance from M members' (M, actions) own (Tresp 2000, eq. 4, 5).

    precision = sum_i 1 / v_i - (M - 1) / v_0, and mean = sum_i (m_i / v_i) / precision.
    `prior` holds the M - 1 surplus priors' means and variances, a row each: members of different
    shapes may have different ones, and a mean other than zero is taken off likewise.
    """
    precisions, surplus = 1 / np.maximum(variances, VARIANCE_FLOOR), 1 / prior[1]
    precision = np.maximum(precisions.sum(0) - surplus.sum(0), VARIANCE_FLOOR)
    return ((means * precisions).sum(0) - (prior[0] * surplus).sum(0)) / precision, 1 / precision


class CommitteeMember:
    """One domain's GP, shown the beliefs and actions of the domain that is active."""

    def __init__(self, policy: GPPolicy, active: GPPolicy) -> None:
        self.learner = policy.learner
        self._view = active.view

    def encode(self, belief: Belief, allowed: list[int]) -> State:
        return self.learner.encoder(self._view)(belief, allowed)


class PolicyCommittee(Policy):
    """Decides in one domain, whose own policy supplies the mask and the exploration."""

    def __init__(
        self,
        active: GPPolicy,
        members: Sequence[GPPolicy],
        settings: CommitteeSettings | None = None,
    ) -> None:
        for member in (active, *members):
            instance(GPPolicy).require("A committee's member", member)
        super().__init__(active.domain, active.actions.settings)
        self.active = active
        self.settings = instance(CommitteeSettings).require(
            "settings", settings or CommitteeSettings()
        )
        others = [policy for policy in members if policy is not active]
        self.members = [CommitteeMember(policy, active) for policy in (active, *others)]
        # Structured members share their features, so they combine exactly, in weight space.
        learners = [m.learner for m in self.members if isinstance(m.learner, StructuredLearner)]
        alike = 1 < len(learners) == len(self.members)
        self._exact = (
            WeightSpaceCommittee(learners, self.settings.domain_deviation) if alike else None
        )

    def masked_by(self, mask: type[Mask]) -> Self:
        if mask.lists:
            raise InputError("A committee cannot serve shoppers. Train one policy for each table.")
        return super().masked_by(mask)

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        allowed = self.actions.allowed(belief)
        if self._exact:
            states = [self.members[0].encode(belief, allowed)] * len(self.members)
            scores = self._exact.posterior().scores(states[0], rng, explore)
        else:
            states = [member.encode(belief, allowed) for member in self.members]
            scores = self._draw(states, rng, explore)
        action = max(allowed, key=scores.tolist().__getitem__)
        decision = self.take(action, belief, rng, memo=(states, action))
        decision.estimates = lambda: self.active.name_estimates(allowed, *self._predict(states))
        return decision

    def recall(self, belief: Belief, move: Move) -> Decision:
        states = [member.encode(belief, self.actions.allowed(belief)) for member in self.members]
        return Decision(move.act, move.action, (states, self.actions.number(move.action)))

    def learn(self, episode: Episode) -> None:
        self.active.trained_dialogues += 1
        by_turn, actions = zip(*[decision.memo for decision in episode.decisions])
        by_member = [list(states) for states in zip(*by_turn)]
        for member, share in enumerate(self._shares(by_member, actions)):
            lesson = by_member[member], list(actions), [share * r for r in episode.rewards]
            if self._exact:
                self._exact.learn(member, *lesson)
            else:
                self.members[member].learner.learn(*lesson)

    def _predict(self, states: list[State]) -> tuple[Floats, Floats]:
        if self._exact:
            return self._exact.posterior().predict(states[0])
        opinions = np.array([m.learner.predict(state) for m, state in zip(self.members, states)])
        priors = np.array([m.learner.prior(state) for m, state in zip(self.members, states)])
        return combine(opinions[:, 0], opinions[:, 1], (priors[1:, 0], priors[1:, 1]))

    def _draw(self, states: list[State], rng: Random, explore: bool) -> Floats:
        if len(self.members) == 1:
            return self.active.learner.scores(states[0], rng, explore)
        return independent_draws(*self._predict(states), self.active.learner.spread(explore), rng)

    def _shares(self, by_member: list[list[State]], actions: Sequence[int]) -> list[float]:
        """Each learning member's part of the reward. The active one comes first."""
        count = len(self.members)
        if self.settings.learning_method == "singleagent":
            return [1.0]
        if self.settings.reward_share != "contribution":
            return [1.0 if self.settings.reward_share == "full" else 1 / count] * count
        # A member's weight in the committee's mean is its precision on the action taken.
        precisions = 1 / np.array(
            [
                [max(m.learner.predict(x)[1][a], VARIANCE_FLOOR) for x, a in zip(states, actions)]
                for m, states in zip(self.members, by_member)
            ]
        )
        shares: list[float] = (precisions / precisions.sum(0)).mean(1).tolist()
        return shares
