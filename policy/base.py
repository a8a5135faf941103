"""The interface that every policy implements."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple, Self

from gpdial.dialogue.actions.base import Mask, SummarySettings
from gpdial.dialogue.actions.masks import PoliteMask
from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.dialogue.acts import Act, Move
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.support.archive import Arrays
from gpdial.support.settings import instance


class Estimate(NamedTuple):
    """The posterior over the reward that follows an action."""

    mean: float
    deviation: float


@dataclass(slots=True)
class Decision:
    act: Act
    action: str | None = None  # the summary action behind the act
    memo: Any = None  # whatever the policy wants back in `learn`
    estimates: Callable[[], dict[str, Estimate]] = dict  # per allowed action, worked out on demand


class Episode(NamedTuple):
    """One dialogue. The last reward includes the closing one."""

    decisions: list[Decision]
    rewards: list[float]


class Policy(ABC):
    """Chooses system acts in one domain.

    A policy holds what it has learnt and nothing about any one dialogue, so it can serve many at
    once. Only `decide` is required. One that learns also has `learn`, `arrays` and `restore`.
    """

    trained_dialogues = 0
    portable = False  # whether its file may be loaded after the domain's table has changed
    mask_for_people: type[Mask] = PoliteMask

    def __init__(self, domain: Domain, summary: SummarySettings | None = None) -> None:
        self.domain = instance(Domain).require("domain", domain)
        summary = instance(SummarySettings).require("summary", summary or SummarySettings())
        self.actions = SummaryActions(domain, summary)

    @abstractmethod
    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        """The next act. `explore` is true in training. All randomness must come from `rng`."""

    def take(self, action: int | str, belief: Belief, rng: Random, memo: Any = None) -> Decision:
        """The decision to take a summary action, given by number or by name."""
        action = self.actions.number(action)
        return Decision(self.actions.to_act(action, belief, rng), self.actions.names[action], memo)

    def masked_by(self, mask: type[Mask]) -> Self:
        """This policy under another mask, as are any policies that it holds.

        The two share one `__dict__`, so whatever either learns, both know. Only the masked
        attributes differ, and they are properties of a subclass because those come first.
        """
        masked = {
            name: _constant(part.masked_by(mask))
            for name, part in vars(self).items()
            if isinstance(part, Policy | SummaryActions)
        }
        view: Self = object.__new__(type(type(self).__name__, (type(self),), masked))
        view.__dict__ = self.__dict__
        return view

    def probability(self, decision: Decision, explore: bool) -> float | None:
        """With which `decide` chose as it did, for the logs. None if that is not known."""
        return None

    def recall(self, belief: Belief, move: Move) -> Decision:
        """A past decision made again, memo and all, to learn from a dialogue that was stored."""
        return Decision(move.act, move.action)

    def learn(self, episode: Episode) -> None:  # noqa: B027 (optional)
        """Called after each training dialogue."""

    @property
    def learns(self) -> bool:
        """Whether there is anything to save."""
        return type(self).arrays is not Policy.arrays

    def arrays(self) -> Arrays:
        """All that has been learnt."""
        return {}

    def restore(self, arrays: Arrays) -> None:  # noqa: B027 (optional)
        """Take back what `arrays` gave."""


def _constant(value: object) -> property:
    return property(lambda _: value)


class RandomPolicy(Policy):
    """Any allowed action: the floor that a learner starts from."""

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        allowed = self.actions.allowed(belief)
        return self.take(rng.choice(allowed), belief, rng, memo=len(allowed))

    def probability(self, decision: Decision, explore: bool) -> float:
        return 1 / int(decision.memo)
