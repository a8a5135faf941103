"""What every belief tracker does with a turn. `trackers.py` has what sets them apart."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Self

from gpdial.dialogue.acts import NULL, SORT, Act, Move, NBest
from gpdial.dialogue.belief import (
    BY_CONSTRAINTS,
    METHODS,
    NO_METHOD,
    Belief,
    Evidence,
    SlotBelief,
    mode_of,
    slot_belief,
    wants_alternatives,
)
from gpdial.ontology.conditions import values_in
from gpdial.ontology.domain import DONTCARE, NOTHING, Constraints, Domain
from gpdial.ontology.table import NAME

from .evidence import Reading, needs_context, read

Readings = list[tuple[Reading, float]]
INHERITED_MASS = 0.8


class Tracker(ABC):
    """Turns a belief, the system's move and the scored user acts into the next belief.

    Only `update_slot` is required. Requests and the method are tracked as the focus tracker does.
    A tracker holds nothing about any one dialogue, and never changes a belief that it is given.
    """

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._searched = domain.constraint_slots
        self._unheard = {slot: slot_belief(domain, slot, {}) for slot in domain.values}
        self._known = frozenset(domain.values)  # as in PyDial, a value of any other slot is noise
        self._cache_readings()

    def for_people(self, every_slot: bool) -> Self:
        """A copy that takes wishes about any column, and an order.

        With `every_slot` it also searches by the informable slots that are never asked.
        """
        tracker = copy(self)
        tracker._known = self.domain.slots | {SORT}
        tracker._cache_readings()
        if every_slot:
            tracker._searched = tuple(slot for slot in sorted(self.domain.values) if slot != NAME)
        return tracker

    @abstractmethod
    def update_slot(
        self, slot: str, before: dict[str, float], heard: dict[str, float]
    ) -> dict[str, float]:
        """Each value's new probability, given this turn's confidence in the values that it names.

        It is called only for the slots that the turn names. What is left of 1 is the probability
        that the user has not yet said.
        """

    def start(self, greeted: bool = True, inherited: Constraints = ()) -> Belief:
        """The belief before the user speaks. `inherited` values come from other domains."""
        slots = self._unheard
        inherited_slots = frozenset(slot for slot, _ in inherited)
        for slot in inherited_slots:
            likely = {value for other, value in inherited if other == slot}
            choices = self.domain.choices[slot]
            rest = (1 - INHERITED_MASS) / (len(choices) - len(likely))
            values = dict.fromkeys(choices, rest) | dict.fromkeys(
                likely, INHERITED_MASS / len(likely)
            )
            slots = slots | {slot: slot_belief(self.domain, slot, values)}
        return Belief(
            self.domain,
            slots,
            accepted=self.accepted(slots),
            excluded=(),
            requested={},
            discourse={},
            method=self._first_method(greeted),
            mode=BY_CONSTRAINTS,
            alternatives_wanted=False,
            venue=None,
            offered=(),
            just_named=None,
            moves=(),
            evidence=Evidence({}, [0.0] * len(METHODS)),
            inherited=inherited_slots,
        )

    def update(self, belief: Belief, move: Move, nbest: NBest) -> Belief:
        question = move.act
        readings = self._readings(nbest, question)
        stated: dict[str, dict[str, float]] = {}
        asked: dict[str, float] = {}
        votes = [0.0] * len(METHODS)
        discourse: dict[str, float] = {}
        excluding = bool(belief.excluded)
        for reading, confidence in readings:
            for slot, value in reading.stated:
                if slot in stated:
                    heard = stated[slot]
                    heard[value] = heard.get(value, 0.0) + confidence
                else:
                    stated[slot] = {value: confidence}
            for slot in reading.requested:
                asked[slot] = asked.get(slot, 0.0) + confidence
            votes[reading.method] += confidence
            discourse[reading.discourse] = discourse.get(reading.discourse, 0.0) + confidence
            if reading.excluded:
                excluding = True

        slots, accepted, excluded = belief.slots, belief.accepted, belief.excluded
        inherited = belief.inherited
        if stated or excluding:
            slots = dict(slots)
            for slot, heard in stated.items():
                before = {} if slot in inherited or slot not in slots else slots[slot].values
                slots[slot] = slot_belief(self.domain, slot, self.update_slot(slot, before, heard))
            if excluding:
                excluded = self._exclude(slots, excluded, stated, readings)
            if inherited:
                inherited = inherited.difference(stated)
            accepted = self.accepted(slots)

        named, venue, offered = question.named(), belief.venue, belief.offered
        requested = belief.requested
        if named == NOTHING:
            offered = ()
        elif named:
            venue, offered = named, (*offered, named)
            if requested:
                requested = self._unanswered(requested, question)
        if asked:
            requested = self._requests(requested, asked)

        method, carried = self._method(belief, votes, readings)
        mode = mode_of(method)
        alternatives_wanted = wants_alternatives(belief, move, mode, discourse)
        moves = (*belief.moves, move)
        return Belief(
            self.domain, slots, accepted, excluded, requested, discourse, method, mode,
            alternatives_wanted, venue, offered, named, moves,
            Evidence(stated, votes), carried, inherited,
        )  # fmt: skip

    def without(self, belief: Belief, wishes: Act) -> Belief:
        """The belief once these wishes are taken back. Others about the same slots stay."""
        freed = {x: slot_belief(self.domain, x, {DONTCARE: 1.0}) for x, _ in wishes.items}
        slots = {**belief.slots, **{x: own for x, own in freed.items() if x in belief.slots}}
        excluded = tuple(x for x in belief.excluded if x not in wishes.excluded)
        return replace(belief, slots=slots, accepted=self.accepted(slots), excluded=excluded)

    def _cache_readings(self) -> None:
        self._read_in_context = lru_cache(2**14)(self._read)
        self._read_alone = lru_cache(2**14)(
            lambda act: None if needs_context(act) else self._read(act, NULL)
        )

    def _read(self, act: Act, question: Act) -> Reading:
        return read(self.domain, act, question, self._known)

    def _readings(self, nbest: NBest, question: Act) -> Readings:
        total, readings = 0.0, []
        for _, confidence in nbest:
            total += confidence
        for act, confidence in nbest:
            if confidence > 0:
                reading = self._read_alone(act) or self._read_in_context(act, question)
                readings.append((reading, confidence / total))
        return readings

    def accepted(self, slots: Mapping[str, SlotBelief]) -> Constraints:
        searched = self._searched
        if len(slots) > len(self._unheard):  # a column that the rules do not list was named
            searched += tuple(slot for slot in slots if slot not in self._unheard and slot != SORT)
        return tuple([(slot, slots[slot].top) for slot in searched if slots[slot].accepted])

    def _exclude(
        self,
        slots: dict[str, SlotBelief],
        excluded: Constraints,
        stated: Mapping[str, Mapping[str, float]],
        readings: Readings,
    ) -> Constraints:
        """Add what is probably ruled out, and take its mass from `slots`.

        A value is no longer ruled out once the user asks for it.
        """
        ruled_out: dict[tuple[str, str], float] = {}
        for reading, confidence in readings:
            for item in reading.excluded:
                ruled_out[item] = ruled_out.get(item, 0.0) + confidence
        kept = [
            (slot, value)
            for slot, value in excluded
            if not any(
                p > 0.5 and (wanted == DONTCARE or value in values_in(wanted))
                for wanted, p in stated.get(slot, {}).items()
            )
        ]
        new = [item for item, confidence in ruled_out.items() if confidence > 0.5]
        for slot, value in new:
            rest = {
                other: p
                for other, p in (slots[slot].values if slot in slots else {}).items()
                if other != value
            }
            if slot != NAME and sum(rest.values()) < 0.5:
                rest = {DONTCARE: 1.0}  # "anything but" answers the question
            slots[slot] = slot_belief(self.domain, slot, rest)
        return tuple(dict.fromkeys(kept + new))

    def _unanswered(self, requested: Mapping[str, float], offer: Act) -> Mapping[str, float]:
        """Requests never decay, and one for the name is never answered (quirk Q26)."""
        answered = [slot for slot, value in offer.items if value != NOTHING and slot != NAME]
        return {slot: p for slot, p in requested.items() if slot not in answered}

    def _first_method(self, greeted: bool) -> list[float]:
        return [float(greeted), 0.0, 0.0, 0.0, 0.0, 0.0]

    def _requests(
        self, before: Mapping[str, float], asked: dict[str, float]
    ) -> Mapping[str, float]:
        requested = dict(before)
        for slot, p in asked.items():
            requested[slot] = min(1.0, p + before.get(slot, 0.0))
        return requested

    def _method(
        self, belief: Belief, votes: list[float], readings: Readings
    ) -> tuple[list[float], int]:
        """The new distribution, and the method to carry to the next turn."""
        before, kept = belief.method, votes[NO_METHOD]
        method = [kept * p + vote for p, vote in zip(before, votes)]
        # The mass on `none` never decays, so it dilutes the others (quirk Q2).
        method[NO_METHOD] = before[NO_METHOD] if any(before) else kept
        total = sum(method)
        return ([p / total for p in method] if total > 1 else method), NO_METHOD
