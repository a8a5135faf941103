"""One turn, written once: scored user acts -> tracker -> belief -> policy -> system act."""

from random import Random

from ..dialogue.acts import BYE, HELLO, Move, NBest
from ..dialogue.belief import Belief
from ..dialogue.trackers import Tracker
from .base import Decision, Policy

GREETING = Move(HELLO)


class Agent:
    """The system's side of one dialogue in one domain."""

    __slots__ = ("belief", "explore", "move", "policy", "rng", "tracker")

    def __init__(
        self, tracker: Tracker, policy: Policy, belief: Belief, rng: Random, explore: bool = False
    ) -> None:
        self.tracker = tracker
        self.policy = policy
        self.belief = belief
        self.rng = rng
        self.explore = explore
        self.move = GREETING

    def respond(self, nbest: NBest) -> Decision:
        belief = self.belief = self.tracker.update(self.belief, self.move, nbest)
        decision = self.policy.decide(belief, self.rng, self.explore)
        if belief.discourse.get("bye", 0.0) > 0.8:
            decision.act = BYE  # a learner still learns from the action that it chose
        self.move = Move(decision.act, decision.action)
        return decision
