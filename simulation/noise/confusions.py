"""Confusion models: how a recogniser gets one act wrong."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from gpdial.dialogue.acts import ACT_TYPES, TYPE, Act, Item
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME
from gpdial.support.sampling import Weighted, pick

_TYPES = tuple(name for name, kind in ACT_TYPES.items() if kind.simulated)
_WITH_A_VALUE = ("inform", "affirm", "negate", "confirm", "reqalts")
_WITHOUT_ITEMS = {kind: Act(kind) for kind in _TYPES if kind not in (*_WITH_A_VALUE, "request")}
TYPE_ERRORS, SLOT_ERRORS = 0.2, 0.3  # the rest are errors of value
ATTEMPTS = 25
NEIGHBOURS = 6
MAX_TIE_BREAKS = 32


class Confusions(ABC):
    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    def mishear(self, act: Act, rng: Random, dialogue: int) -> Act:
        """Another act than `act`, and never a bye."""
        kind, items, _ = act
        for _attempt in range(ATTEMPTS):
            draw = rng.random() if items and items[0][0] else 0.0
            if draw < TYPE_ERRORS:
                other = self._other_type(kind, rng, dialogue)
                if other != "bye":
                    return _WITHOUT_ITEMS.get(other) or self._invent(other, rng)
            elif draw < TYPE_ERRORS + SLOT_ERRORS:
                wrong = Act(kind, self._with_other_slots(items, rng, dialogue))
                if not wrong.same_as(act):
                    return wrong
            else:
                at = int(rng.random() * len(items))
                slot, value = items[at]
                if value is not None and slot in self.domain.values:
                    item = slot, self._other_value(slot, value, rng, dialogue)
                    return Act(kind, (*items[:at], item, *items[at + 1 :]))
        return act

    def _invent(self, kind: str, rng: Random) -> Act:
        slot = pick(self.domain.requestable, rng)
        return Act(kind, ((slot, None if kind == "request" else self._fresh_value(slot, rng)),))

    def _with_other_slots(
        self, items: tuple[Item, ...], rng: Random, dialogue: int
    ) -> tuple[Item, ...]:
        changed: list[Item] = []
        for slot, value in items:
            other = slot and self._other_slot(slot, rng, dialogue)
            if not other:
                break
            changed.append((other, None if value is None else self._fresh_value(other, rng)))
        return (*changed, *items[len(changed) :])

    def _fresh_value(self, slot: str, rng: Random) -> str | None:
        choices = self.domain.choices.get(slot)
        return pick(choices, rng) if choices else None

    def _other_value(self, slot: str, value: str, rng: Random, dialogue: int) -> str:
        return _pick_other(self.domain.choices[slot], value, rng)

    @abstractmethod
    def _other_type(self, kind: str, rng: Random, dialogue: int) -> str: ...

    @abstractmethod
    def _other_slot(self, slot: str, rng: Random, dialogue: int) -> str | None:
        """None leaves this item, and those after it, alone."""


class RandomConfusions(Confusions):
    """Any other word is as likely as the next."""

    def _other_type(self, kind: str, rng: Random, dialogue: int) -> str:
        return _pick_other(_TYPES, kind, rng)

    def _other_slot(self, slot: str, rng: Random, dialogue: int) -> str | None:
        return _pick_other(self.domain.requestable, slot, rng)


class LevenshteinConfusions(Confusions):
    """A word is taken for one of its six nearest by edit distance.

    PyDial breaks ties for the last places at random once per batch, which makes batches differ
    (quirk Q14). Here the tied words take turns from one dialogue to the next: the same on average.
    """

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self._neighbourhoods = lru_cache(2**12)(self._find_neighbourhoods)

    def _other_type(self, kind: str, rng: Random, dialogue: int) -> str:
        return self._neighbour("<type>", kind, rng, dialogue)

    def _other_slot(self, slot: str, rng: Random, dialogue: int) -> str | None:
        return None if slot == TYPE else self._neighbour("<slot>", slot, rng, dialogue)

    def _other_value(self, slot: str, value: str, rng: Random, dialogue: int) -> str:
        if slot == NAME or slot in self.domain.constraint_slots:
            return self._neighbour(slot, value, rng, dialogue)
        return super()._other_value(slot, value, rng, dialogue)

    def _neighbour(self, vocabulary: str, word: str, rng: Random, dialogue: int) -> str:
        neighbourhoods = self._neighbourhoods(vocabulary, word)
        return neighbourhoods[dialogue % len(neighbourhoods)].draw(rng)

    def _find_neighbourhoods(self, vocabulary: str, word: str) -> list[Weighted[str]]:
        """The word's neighbours under each way of breaking the tie."""
        closed = {"<type>": _TYPES, "<slot>": self.domain.requestable}
        words = closed.get(vocabulary) or self.domain.choices[vocabulary]
        distances = cdist([word], words, scorer=Levenshtein.distance)[0]
        nearest = np.sort(distances[distances > 0])[:NEIGHBOURS]
        sure = np.flatnonzero((distances > 0) & (distances < nearest[-1])).tolist()
        tied = np.flatnonzero(distances == nearest[-1]).tolist()
        places, total = len(nearest) - len(sure), float((1 / nearest).sum())
        neighbourhoods = []
        for start in range(0, len(tied), 1 + len(tied) // MAX_TIE_BREAKS):
            chosen = sure + [tied[(start + place) % len(tied)] for place in range(places)]
            weights = {words[at]: 1 / distances.item(at) / total + 0.15 for at in chosen}
            if vocabulary == "<slot>" and len(weights) > 1:
                weights.pop(NAME, None)  # quirk Q5
            neighbourhoods.append(Weighted(weights, weights.values()))
        return neighbourhoods


def _pick_other(words: Sequence[str], word: str, rng: Random) -> str:
    """`words` are distinct and at least two."""
    while (other := pick(words, rng)) == word:
        pass
    return other


CONFUSIONS: dict[str, type[Confusions]] = {
    "RandomConfusions": RandomConfusions,
    "LevenshteinConfusions": LevenshteinConfusions,
}
