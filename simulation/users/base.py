"""The interface that every simulated user implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any

from gpdial.dialogue.acts import Act
from gpdial.ontology.domain import Domain


class User(ABC):
    """A simulated user of one domain.

    Each dialogue is played by a shallow copy, so `draw_goal` must set anew whatever `reply`
    changes. All randomness in a dialogue must come from `rng`.
    """

    goal: Any = ()  # what a judge is shown, and a policy never

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def draw_goal(self, rng: Random) -> None:
        """Begin a dialogue."""

    @abstractmethod
    def reply(self, act: Act, rng: Random) -> Act:
        """Hear a system act, without noise, and answer it. `bye()` ends the dialogue."""

    @abstractmethod
    def is_satisfied(self) -> bool:
        """Whether the goal was met."""

    def draw_goal_after(self, earlier: Sequence["User"], rng: Random) -> None:
        """With conditional goals: begin, given the users of the dialogue's earlier domains."""
        self.draw_goal(rng)

    def why_unsatisfied(self) -> str:
        """In a few words that many dialogues will share."""
        return "goal not met"
