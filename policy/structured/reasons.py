"""Which features made a choice. Q is a sum of weights times features, so the parts are exact."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .learner import StructuredLearner
from .posterior import StructuredState


class Reason(NamedTuple):
    feature: str
    value: float  # for the action that was taken
    rival_value: float
    lead: float  # its part of Q(taken) - Q(rival)


class Reasons(NamedTuple):
    worth: dict[str, float]  # the mean of each allowed action, the best first
    rival: str | None  # the best of the others, if any was allowed
    reasons: list[Reason]  # the weightiest first


def compare(
    learner: StructuredLearner, state: StructuredState, action: int, names: Sequence[str]
) -> Reasons:
    means, weights = learner.predict(state)[0].tolist(), learner.posterior.weights
    ranked = sorted(state.allowed, key=lambda x: -means[x])
    worth = {names[x]: means[x] for x in ranked}
    rival = next((x for x in ranked if x != action), None)
    if rival is None:
        return Reasons(worth, None, [])
    options, kinds = np.divmod(state.cells[[action, rival]], len(weights))
    features = np.hstack([[state.dialogue] * 2, state.options[options]])
    taken, other = weights[kinds] * features
    named = (*learner.layout.dialogue_names, *learner.layout.slot_names)
    reasons = map(Reason, named, *features.tolist(), (taken - other).tolist())
    return Reasons(
        worth, names[rival], sorted((x for x in reasons if x.lead), key=lambda x: -abs(x.lead))
    )
