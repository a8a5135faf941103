"""The policy that acts on a Gaussian-process posterior over each action's value."""

from dataclasses import dataclass
from random import Random
from typing import Annotated, Self

import numpy as np

from gpdial.dialogue.actions.base import Mask, SummarySettings
from gpdial.dialogue.actions.catalogue import CatalogueMask
from gpdial.dialogue.actions.masks import PoliteMask
from gpdial.dialogue.acts import NULL, Move
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.archive import Arrays, nested, under
from gpdial.support.errors import InputError
from gpdial.support.parts import Choice
from gpdial.support.settings import Settings, instance

from .base import Decision, Episode, Estimate, Policy
from .catalogue.learner import CatalogueLearner
from .gp.regression import Floats
from .kernels import KERNELS, Kernel
from .learner import Learner, LearnerSettings, View
from .structured.learner import StructuredLearner
from .structured.reasons import Reasons, compare

CATALOGUE = "catalogue"
DRAWS = 200  # by which the probability of a choice is estimated


@dataclass(frozen=True)
class _KernelChoice(Settings):
    kernel: Annotated[Choice[Kernel], KERNELS.rule] = "polysort"


@dataclass(frozen=True)
class GPSettings(LearnerSettings, _KernelChoice):
    """The kernel, and then the settings of its learner."""

    def conflict(self) -> str | None:
        sorted_kernel = self.kernel in ("polysort", "gausssort")
        if self.action_kernel != "delta" and not sorted_kernel:
            return f"The kernel {self.kernel} ties actions itself. Remove `action_kernel`."
        return None


class GPPolicy(Policy):
    def __init__(
        self,
        domain: Domain,
        summary: SummarySettings | None = None,
        settings: GPSettings | None = None,
    ) -> None:
        super().__init__(domain, summary)
        self.settings = instance(GPSettings).require("settings", settings or GPSettings())
        self.view = View(domain, self.actions, self.settings.aliases)
        self.kernel = KERNELS.make(self.settings.kernel)
        self.learner = self.kernel.learner(self.view, self.settings)
        self.portable = self.kernel.portable
        # What it has learnt of showing lists. That shares no action with PyDial's, and no weight.
        self.catalogue: CatalogueLearner | None = None

    def masked_by(self, mask: type[Mask]) -> Self:
        if mask.lists and not self.catalogue:
            if not isinstance(self.learner, StructuredLearner):
                raise InputError("Shoppers need the generic policy, or the structured kernel.")
            # A bot does not use it until it has learnt something.
            self.catalogue = CatalogueLearner(self.domain, self.settings)
        return super().masked_by(mask)

    def take_catalogue(self, learner: CatalogueLearner | None) -> None:
        self.catalogue, self.mask_for_people = learner, CatalogueMask if learner else PoliteMask

    @property
    def _acting(self) -> Learner:
        return self.catalogue if self.actions.mask.lists and self.catalogue else self.learner

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        allowed = self.actions.allowed(belief)
        learner = self._acting
        state = learner.encoder(self.view)(belief, allowed)
        scores = learner.scores(state, rng, explore).tolist()
        action = max(allowed, key=scores.__getitem__)
        decision = self.take(action, belief, rng, memo=(state, action))
        decision.estimates = lambda: self.name_estimates(allowed, *learner.predict(state))
        return decision

    def probability(self, decision: Decision, explore: bool) -> float:
        """Exact for the structured kernel, which draws from a fixed set. Else it is estimated."""
        learner, (state, action) = self._acting, decision.memo
        if (spread := learner.spread(explore)) <= 0:
            return 1.0
        if isinstance(learner, StructuredLearner):
            return learner.posterior.share_of_draws(state, action)
        means, deviations = np.array(list(decision.estimates().values())).T
        normals = np.random.default_rng(0).standard_normal((DRAWS, len(means)))
        best = (means + spread * deviations * normals).argmax(1)
        place = list(decision.estimates()).index(self.actions.names[action])
        return (1 + int(np.sum(best == place))) / (1 + DRAWS)

    def name_estimates(
        self, allowed: list[int], means: Floats, variances: Floats
    ) -> dict[str, Estimate]:
        names, mean, deviation = self.actions.names, means.tolist(), (variances**0.5).tolist()
        return {names[action]: Estimate(mean[action], deviation[action]) for action in allowed}

    def recall(self, belief: Belief, move: Move) -> Decision:
        allowed, action = self.actions.allowed(belief), self.actions.number(move.action)
        if self.actions.mask.lists:  # whose features are worked out for the allowed actions only
            allowed = sorted({*allowed, action})
        state = self._acting.encoder(self.view)(belief, allowed)
        return Decision(move.act, move.action, (state, action))

    def learn(self, episode: Episode) -> None:
        states, actions = zip(*[decision.memo for decision in episode.decisions])
        self._acting.learn(list(states), list(actions), episode.rewards)
        self.trained_dialogues += 1
        if self.actions.mask.lists:
            self.take_catalogue(self.catalogue)

    def catch_up(self) -> None:
        """Fit now to the dialogues that are waiting for the next refit."""
        if isinstance(learner := self._acting, StructuredLearner) and learner.is_behind:
            learner.refit()

    def reasons(self, belief: Belief, action: str) -> Reasons:
        """Why the action is worth more, or less, than the best of the others."""
        if not isinstance(learner := self._acting, StructuredLearner):
            raise InputError("Only the generic policy and the structured kernel name features.")
        state, number = self.recall(belief, Move(NULL, action)).memo
        return compare(learner, state, number, self.actions.names)

    def arrays(self) -> Arrays:
        learnt = self.catalogue if self.mask_for_people.lists else None
        own = nested(CATALOGUE, learnt.arrays()) if learnt else {}
        return {**self.learner.arrays(), **own}

    def restore(self, arrays: Arrays) -> None:
        self.learner.restore(arrays)
        own = under(CATALOGUE, arrays)  # a policy that was saved without it decides as it did
        self.take_catalogue(
            self.catalogue or CatalogueLearner(self.domain, self.settings) if own else None
        )
        if self.catalogue:
            self.catalogue.restore(own)

    def adopt_prior(self, teacher: "GPPolicy") -> None:
        """Start from the teacher's mean, and learn only the difference."""
        self.learner.adopt_prior(teacher.learner)
