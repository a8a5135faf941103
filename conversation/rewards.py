"""From a dialogue's steps in one domain to the episode that a policy learns from."""

import logging
from collections.abc import Sequence

from gpdial.dialogue.acts import likeliest
from gpdial.policy.base import Episode, Policy
from gpdial.simulation.judge import Judge, Score
from gpdial.support.errors import InputError

from .topic import BY_RULE, Step

log = logging.getLogger(__name__)


def rewards_of(steps: Sequence[Step], judge: Judge, success: float) -> list[float]:
    """One for each decision. If success is only a probability, they are the expected ones."""
    if 0 < success < 1:
        good, bad = (rewards_of(steps, judge, outcome) for outcome in (1, 0))
        return [success * x + (1 - success) * y for x, y in zip(good, bad)]
    score = Score(judge)
    for step in steps:
        score.add_turn(likeliest(step.nbest), step.move.act)
    score.close(bool(success))
    decided = [at for at, step in enumerate(steps) if step.move.action != BY_RULE]
    return by_decision(score.rewards, [0, *decided[1:]])


def by_decision(rewards: Sequence[float], starts: Sequence[int]) -> list[float]:
    """A turn that was answered by rule counts with the decision before it."""
    return [sum(rewards[a:b]) for a, b in zip(starts, [*starts[1:], len(rewards)])]


def episode_of(steps: Sequence[Step], policy: Policy, rewards: list[float]) -> Episode | None:
    """None if nothing was decided, or it was stored with an action that the policy lacks."""
    decided = [step for step in steps if step.move.action != BY_RULE]
    try:
        decisions = [x.decision or policy.recall(x.belief, x.move) for x in decided]
    except InputError as error:
        log.warning("A stored dialogue is not learnt from. %s", error)
        return None
    return Episode(decisions, rewards) if decisions else None
