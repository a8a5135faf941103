"""One turn, written once: scored user acts -> tracker -> belief -> policy -> system act."""

from collections.abc import Callable, Generator, Iterable
from random import Random
from typing import TypeVar

from gpdial.dialogue.acts import BYE, HELLO, Move, NBest
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.base import Tracker
from gpdial.ontology.domain import Constraints, Domain

from .base import Decision, Policy

Pause = TypeVar("Pause")
Result = TypeVar("Result")
GREETING = Move(HELLO)
SETTLED = 0.8  # the belief at which a value is carried into the next domain


class Agent:
    """The system's side of one dialogue in one domain."""

    __slots__ = ("belief", "decisions", "explore", "move", "policy", "rng", "tracker")

    def __init__(
        self, tracker: Tracker, policy: Policy, belief: Belief, rng: Random, explore: bool = False
    ) -> None:
        self.tracker = tracker
        self.policy = policy
        self.belief = belief
        self.rng = rng
        self.explore = explore
        self.move = GREETING
        self.decisions: list[Decision] = []

    def hear(self, nbest: NBest) -> Belief:
        self.belief = self.tracker.update(self.belief, self.move, nbest)
        return self.belief

    def decide(self) -> Decision:
        return self.commit(self.policy.decide(self.belief, self.rng, self.explore))

    def commit(self, decision: Decision) -> Decision:
        if self.belief.discourse.get("bye", 0.0) > 0.8:
            decision.act = BYE  # as in PyDial; the policy still learns from the action it chose
        self.move = Move(decision.act, decision.action)
        self.decisions.append(decision)
        return decision


def run_to_end(steps: Generator[Pause, None, Result], decide: Callable[[Pause], object]) -> Result:
    """Drive a turn or a dialogue, which pauses wherever its agent must decide."""
    while True:
        try:
            pause = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        decide(pause)


def settled_values(domain: Domain, earlier: Iterable[Agent]) -> Constraints:
    """What agents of other domains are sure of, and `domain` could search by."""
    beliefs = (item for agent in earlier for item in agent.belief.slots.items())
    return domain.searchable((slot, heard.top) for slot, heard in beliefs if heard.p_top > SETTLED)
