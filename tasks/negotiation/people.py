"""People as users: recording how they play, and imitating them by k nearest neighbours."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from scipy.spatial import KDTree

from gpdial.support.errors import InputError
from gpdial.support.files import as_text, read_json_lines
from gpdial.support.formats import NEGOTIATION_GAMES

from .game import ACCEPTS, ASKS_REPEAT, HANGS_UP, SLOTS, User

NEIGHBOURS = 5
SITUATION_SIZE = 2 + 3 * SLOTS
# A choice is a rank among the person's own costs, or else one of these.
CHOICES = (*range(SLOTS), ACCEPTS, ASKS_REPEAT, HANGS_UP)

Example = tuple[list[float], int]


class Chooser(User):
    """A user who decides from what a person can see."""

    def begin(self, costs: list[float], rng: Random) -> int:
        super().begin(costs, rng)
        self._own, self._theirs = [0] * SLOTS, [0] * SLOTS
        return self._act(None)

    def reply(self, offer: int, rng: Random) -> int:
        self._theirs[self.ranked.index(offer)] += 1
        return self._act(offer)

    def _act(self, offer: int | None) -> int:
        """The situation: confidence, sorted costs, both sides' offers by rank, the offer's cost."""
        sure, cost = (0.0, 0.0) if offer is None else (1.0, self.costs[offer])
        choice = self.choose([sure, *sorted(self.costs), *self._own, *self._theirs, cost], offer)
        if choice < 0 and offer is not None:
            return choice
        self._own[max(0, choice)] += 1
        return self.ranked[max(0, choice)]

    @abstractmethod
    def choose(self, situation: list[float], offer: int | None) -> int: ...


class Person(Chooser):
    """`ask` gets the costs and the offer, and gives a slot or one of the game's codes."""

    def __init__(self, ask: Callable[[list[float], int | None], int]) -> None:
        super().__init__()
        self._ask = ask
        self.examples: list[Example] = []

    def choose(self, situation: list[float], offer: int | None) -> int:
        reply = self._ask(self.costs, offer)
        self.examples.append((situation, reply if reply < 0 else self.ranked.index(reply)))
        return self.examples[-1][1]

    def take_record(self, name: str) -> str:
        """One line for the log, with the choices since the last."""
        examples, self.examples = self.examples, []
        return (
            json.dumps({"version": NEGOTIATION_GAMES.version, "user": name, "choices": examples})
            + "\n"
        )


class Imitation(Chooser):
    """Does what the person did most often in the five most similar situations."""

    def __init__(
        self, examples: list[Example], clarity: float = 1.0, error_rate: float = 0.3
    ) -> None:
        super().__init__(clarity, error_rate)
        self._tree = KDTree([situation for situation, _ in examples])
        self._choices = np.array([choice for _, choice in examples])
        self._nearest = list(range(1, min(NEIGHBOURS, len(examples)) + 1))

    def choose(self, situation: list[float], offer: int | None) -> int:
        votes = Counter(self._choices[self._tree.query(situation, self._nearest)[1]].tolist())
        return int(votes.most_common(1)[0][0])


def read_people(path: Path) -> dict[str, list[Example]]:
    people: dict[str, list[Example]] = {}
    for number, record in read_json_lines(path):
        try:
            examples = [
                ([float(x) for x in situation], choice) for situation, choice in record["choices"]
            ]
            sound = all(
                len(x) == SITUATION_SIZE and np.isfinite(x).all() and c in CHOICES
                for x, c in examples
            )
            NEGOTIATION_GAMES.check(record["version"], path)
            if not sound or not examples:
                raise ValueError
            people.setdefault(as_text(record["user"]) or "", []).extend(examples)
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"{path}, line {number} is not a game from pydial adapt play."
            ) from None
    return people
