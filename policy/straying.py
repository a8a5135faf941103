"""Rules that now and then take another action, so that their logs show what it is worth."""

from random import Random

from gpdial.dialogue.acts import Move
from gpdial.dialogue.belief import Belief

from .base import Decision, Policy


class Straying(Policy):
    """Epsilon-greedy: in a share `rate` of its turns, any allowed action."""

    def __init__(self, rules: Policy, rate: float) -> None:
        super().__init__(rules.domain, rules.actions.settings)
        self.rules, self._rate, self.mask_for_people = rules, rate, rules.mask_for_people

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        allowed = [self.actions.names[number] for number in self.actions.allowed(belief)]
        decision = self.rules.decide(belief, rng, explore)
        usual = taken = self.actions.nearest_to(Move(decision.act, decision.action))
        known = self.rules.probability(decision, explore) == 1
        if rng.random() < self._rate:
            decision = self.take(taken := rng.choice(allowed), belief, rng)
        by_rule = 1 - self._rate if taken == usual else 0.0
        by_straying = self._rate / len(allowed) if taken in allowed else 0.0
        decision.memo = by_rule + by_straying if known else None
        return decision

    def probability(self, decision: Decision, explore: bool) -> float | None:
        return None if decision.memo is None else float(decision.memo)
