"""The policy that acts on a Gaussian-process posterior over each action's value."""

from random import Random

from gpdial.dialogue.actions.summary import SummarySettings
from gpdial.dialogue.acts import Move
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.archive import Arrays

from .base import Decision, Episode, Estimate, Policy
from .gp.regression import Floats
from .gp_settings import GPSettings
from .learner import Learner, View
from .sorted.features import layout_of
from .sorted.learner import SortedLearner
from .structured.learner import StructuredLearner


class GPPolicy(Policy):
    def __init__(
        self,
        domain: Domain,
        summary: SummarySettings | None = None,
        settings: GPSettings | None = None,
    ) -> None:
        super().__init__(domain, summary)
        self.settings = settings = settings or GPSettings()
        self.view = View(domain, self.actions, settings.aliases)
        self.learner: Learner
        if settings.kernel == "structured":
            self.learner = StructuredLearner(settings)
        else:
            names = self.view.action_names
            self.learner = SortedLearner(layout_of(domain, settings.aliases), names, settings)

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        allowed = self.actions.allowed(belief)
        state = self.learner.encoder(self.view)(belief, allowed)
        scores = self.learner.scores(state, rng, explore).tolist()
        action = max(allowed, key=scores.__getitem__)
        decision = self.take(action, belief, rng, memo=(state, action))
        decision.estimates = lambda: self.name_estimates(allowed, *self.learner.predict(state))
        return decision

    def name_estimates(
        self, allowed: list[int], means: Floats, variances: Floats
    ) -> dict[str, Estimate]:
        names, mean, deviation = self.actions.names, means.tolist(), (variances**0.5).tolist()
        return {names[action]: Estimate(mean[action], deviation[action]) for action in allowed}

    def recall(self, belief: Belief, move: Move) -> Decision:
        state = self.learner.encoder(self.view)(belief, self.actions.allowed(belief))
        return Decision(move.act, move.action, (state, self.actions.names.index(move.action or "")))

    def learn(self, episode: Episode) -> None:
        states, actions = zip(*[decision.memo for decision in episode.decisions])
        self.learner.learn(list(states), list(actions), episode.rewards)
        self.trained_dialogues += 1

    def arrays(self) -> Arrays:
        return self.learner.arrays()

    def restore(self, arrays: Arrays) -> None:
        self.learner.restore(arrays)

    def adopt_prior(self, teacher: "GPPolicy") -> None:
        """Start from the teacher's mean, and learn only the difference."""
        self.learner.adopt_prior(teacher.learner)
