"""The committee machine for structured learners, which is exact in weight space."""

from collections.abc import Sequence

from gpdial.policy.structured.learner import StructuredLearner
from gpdial.policy.structured.posterior import StructuredPosterior


class WeightSpaceCommittee:
    """The posterior of the first learner's domain, given every learner's data.

    Precisions add, less the surplus priors, and so do precision-weighted means: that is adding
    the learners' Gram matrices and moments. Another domain's weights are taken to differ from
    this one's by `deviation`, so its G counts as (I + deviation^2 G)^-1 G, and its moment likewise.
    """

    def __init__(self, learners: Sequence[StructuredLearner], deviation: float) -> None:
        self._learners, self._deviation = learners, deviation
        self._parts: list[StructuredPosterior] = []

    def posterior(self) -> StructuredPosterior:
        parts = [learner.posterior for learner in self._learners]
        if parts != self._parts:
            own, *others = self._learners
            gram, moment = own.posterior.gram, own.moment
            for other in others:
                theirs = other.posterior.discounted(other.moment, self._deviation)
                gram, moment = gram + theirs[..., :-1], moment + theirs[..., -1]
            dialogues = sum(learner.fitted_at for learner in self._learners)
            self._parts = parts
            self._combined = StructuredPosterior(gram, own.prior_weights, own.settings, dialogues)
            self._combined.fit(moment, own.prior_weights)
        return self._combined
