"""The committee machine for structured learners, which is exact in weight space."""

from collections.abc import Sequence

from gpdial.policy.structured.learner import StructuredLearner
from gpdial.policy.structured.posterior import StructuredPosterior, StructuredState

MOST_BORROWED = 100  # of the others' dialogues, in timing a member's refits


class WeightSpaceCommittee:
    """The posterior of the first learner's domain, given every learner's data.

    Precisions add, less the surplus priors, and so do precision-weighted means: that is adding
    the learners' Gram matrices and moments. Another domain's weights are taken to differ from
    this one's by `deviation`, so its G counts as (I + deviation^2 G)^-1 G, and its moment likewise.
    """

    def __init__(self, learners: Sequence[StructuredLearner], deviation: float) -> None:
        self._learners, self._deviation = learners, deviation
        self._parts: list[StructuredPosterior] = []

    def learn(
        self, member: int, states: list[StructuredState], actions: list[int], rewards: list[float]
    ) -> None:
        """The others' dialogues steady a young member, so it refits less often than alone."""
        learner = self._learners[member]
        learner.remember(states, actions, rewards)
        others = sum(x.dialogues for x in self._learners if x is not learner)
        if learner.is_due(learner.dialogues + min(others, 3 * learner.dialogues, MOST_BORROWED)):
            learner.refit()

    def posterior(self) -> StructuredPosterior:
        parts = [learner.posterior for learner in self._learners]
        if parts != self._parts:
            own, *others = self._learners
            gram, moment = own.posterior.gram.copy(), own.moment.copy()
            for other in others:
                their_gram, their_moment = other.posterior.discounted(other.moment, self._deviation)
                gram += their_gram
                moment += their_moment
            dialogues = sum(learner.fitted_at for learner in self._learners)
            self._parts = parts
            self._combined = StructuredPosterior(gram, own.prior_weights, own.settings, dialogues)
            self._combined.fit(moment, own.prior_weights)
        return self._combined
