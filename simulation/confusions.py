"""Confusion models: how a recogniser gets one act wrong."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ..chance import Weighted, pick
from ..dialogue.acts import TYPE, Act, Item
from ..ontology.domain import NAME, Domain

USER_ACT_TYPES = (
    "hello", "thankyou", "ack", "bye", "inform", "request", "reqalts",
    "reqmore", "confirm", "affirm", "negate", "deny", "repeat", "null",
)  # fmt: skip
_WITH_A_VALUE = ("inform", "affirm", "negate", "confirm", "reqalts")
_WITHOUT_ITEMS = {
    kind: Act(kind) for kind in USER_ACT_TYPES if kind not in (*_WITH_A_VALUE, "request")
}
TYPE_ERRORS, SLOT_ERRORS = 0.2, 0.3  # the rest are errors of value
ATTEMPTS = 25
NEIGHBOURS = 6
TIE_BREAKS = 16


class Confusions(ABC):
    def __init__(self, domain: Domain, seed: int) -> None:
        self.domain = domain
        self.seed = seed

    def mishear(self, act: Act, rng: Random, dialogue: int) -> Act:
        """Another act than `act`, and never a bye."""
        kind, items, _ = act
        variant = dialogue % TIE_BREAKS
        for _attempt in range(ATTEMPTS):
            draw = rng.random() if items and items[0][0] else 0.0
            if draw < TYPE_ERRORS:
                other = self._other_type(kind, rng, variant)
                if other != "bye":
                    return _WITHOUT_ITEMS.get(other) or self._invent(other, rng)
            elif draw < TYPE_ERRORS + SLOT_ERRORS:
                wrong = Act(kind, self._with_other_slots(items, rng, variant))
                if not wrong.same_as(act):
                    return wrong
            else:
                at = int(rng.random() * len(items))
                slot, value = items[at]
                if value is not None and slot in self.domain.values:
                    item = slot, self._other_value(slot, value, rng, variant)
                    return Act(kind, (*items[:at], item, *items[at + 1 :]))
        return act

    def _invent(self, kind: str, rng: Random) -> Act:
        slot = pick(self.domain.requestable, rng)
        return Act(kind, ((slot, None if kind == "request" else self._fresh_value(slot, rng)),))

    def _with_other_slots(self, items: tuple[Item, ...], rng: Random, variant: int) -> tuple[Item, ...]:
        changed: list[Item] = []
        for slot, value in items:
            other = slot and self._other_slot(slot, rng, variant)
            if not other:
                break
            changed.append((other, None if value is None else self._fresh_value(other, rng)))
        return (*changed, *items[len(changed) :])

    def _fresh_value(self, slot: str, rng: Random) -> str | None:
        choices = self.domain.choices.get(slot)
        return pick(choices, rng) if choices else None

    def _other_value(self, slot: str, value: str, rng: Random, variant: int) -> str:
        return _pick_other(self.domain.choices[slot], value, rng)

    @abstractmethod
    def _other_type(self, kind: str, rng: Random, variant: int) -> str: ...

    @abstractmethod
    def _other_slot(self, slot: str, rng: Random, variant: int) -> str | None:
        """None leaves this item, and those after it, alone."""


class RandomConfusions(Confusions):
    """Any other word is as likely as the next."""

    def _other_type(self, kind: str, rng: Random, variant: int) -> str:
        return _pick_other(USER_ACT_TYPES, kind, rng)

    def _other_slot(self, slot: str, rng: Random, variant: int) -> str | None:
        return _pick_other(self.domain.requestable, slot, rng)


class LevenshteinConfusions(Confusions):
    """A word is taken for one of its six nearest by edit distance.

    PyDial breaks ties for the last places once per batch, which makes batches differ (quirk Q14).
    Here dialogues take turns with several fixed ways to break them: the same on average.
    """

    def __init__(self, domain: Domain, seed: int) -> None:
        super().__init__(domain, seed)
        self._nearest = lru_cache(2**12)(self._find_nearest)
        self._neighbours = lru_cache(2**14)(self._weigh_neighbours)

    def _other_type(self, kind: str, rng: Random, variant: int) -> str:
        return self._neighbours("<type>", kind, variant).draw(rng)

    def _other_slot(self, slot: str, rng: Random, variant: int) -> str | None:
        return None if slot == TYPE else self._neighbours("<slot>", slot, variant).draw(rng)

    def _other_value(self, slot: str, value: str, rng: Random, variant: int) -> str:
        if slot == NAME or slot in self.domain.constraint_slots:
            return self._neighbours(slot, value, variant).draw(rng)
        return super()._other_value(slot, value, rng, variant)

    def _find_nearest(self, vocabulary: str, word: str) -> list[tuple[int, str]]:
        """The nearest other words with their distances, and all that tie with the last."""
        closed = {"<type>": USER_ACT_TYPES, "<slot>": self.domain.requestable}
        words = closed.get(vocabulary) or self.domain.choices[vocabulary]
        distances = cdist([word], words, scorer=Levenshtein.distance)[0]
        furthest = np.sort(distances[distances > 0])[:NEIGHBOURS][-1]
        near = np.flatnonzero((distances > 0) & (distances <= furthest))
        return [(int(distances[at]), words[at]) for at in near]

    def _weigh_neighbours(self, vocabulary: str, word: str, variant: int) -> Weighted[str]:
        ties = Random(f"{self.seed} {vocabulary} {word} {variant}")
        nearest = sorted(self._nearest(vocabulary, word), key=lambda x: x[0] + ties.random())
        closeness = {other: 1 / distance for distance, other in nearest[:NEIGHBOURS]}
        total = sum(closeness.values())
        if vocabulary == "<slot>" and len(closeness) > 1:
            closeness.pop(NAME, None)  # quirk Q5
        return Weighted(closeness, [weight / total + 0.15 for weight in closeness.values()])


def _pick_other(words: Sequence[str], word: str, rng: Random) -> str:
    """`words` are distinct and at least two."""
    while (other := pick(words, rng)) == word:
        pass
    return other


CONFUSIONS: dict[str, type[Confusions]] = {
    "RandomConfusions": RandomConfusions,
    "LevenshteinConfusions": LevenshteinConfusions,
}
