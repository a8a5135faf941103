"""Belief trackers: the focus and baseline trackers of the second Dialog State Tracking Challenge."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial

from ..ontology.domain import NOTHING, Constraints, Domain
from .acts import NULL, Act, Move, NBest
from .belief import (
    BY_ALTERNATIVES,
    BY_CONSTRAINTS,
    METHODS,
    NO_METHOD,
    Belief,
    Heard,
    SlotBelief,
    is_courtesy,
    mode_of,
    slot_belief,
)
from .evidence import Reading, needs_context, read

Readings = list[tuple[Reading, float]]
INHERITED_MASS = 0.8


class Tracker(ABC):
    """Turns a belief, the system's move and the scored user acts into the next belief."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._unheard = {slot: slot_belief(domain, slot, {}) for slot in domain.values}
        self._read_in_context = lru_cache(2**14)(partial(read, domain))
        self._read = lru_cache(2**14)(self._read_alone)

    def start(self, greeted: bool = True, inherited: Constraints = ()) -> Belief:
        """The belief before the user speaks. `inherited` values come from other domains."""
        slots = self._unheard
        inherited_slots = frozenset(slot for slot, _ in inherited)
        for slot in inherited_slots:
            likely = {value for other, value in inherited if other == slot}
            choices = self.domain.choices[slot]
            rest = (1 - INHERITED_MASS) / (len(choices) - len(likely))
            values = dict.fromkeys(choices, rest) | dict.fromkeys(likely, INHERITED_MASS / len(likely))
            slots = slots | {slot: slot_belief(self.domain, slot, values)}
        return Belief(
            self.domain,
            slots,
            accepted=self._accepted(slots),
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
            heard=Heard({}, {}, [0.0] * len(METHODS)),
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
        for (statements, exclusions, requests, method, discourse_act), confidence in readings:
            for slot, value in statements:
                heard = stated.setdefault(slot, {})
                heard[value] = heard.get(value, 0.0) + confidence
            for slot in requests:
                asked[slot] = asked.get(slot, 0.0) + confidence
            votes[method] += confidence
            discourse[discourse_act] = discourse.get(discourse_act, 0.0) + confidence
            if exclusions:
                excluding = True

        slots, accepted, excluded = belief.slots, belief.accepted, belief.excluded
        inherited = belief.inherited
        if stated or excluding:
            slots = dict(slots)
            for slot, heard in stated.items():
                before = {} if slot in inherited else slots[slot].values
                slots[slot] = slot_belief(self.domain, slot, self._values(before, heard))
            if excluding:
                excluded = self._exclude(slots, excluded, stated, readings)
            if inherited:
                inherited = inherited.difference(stated)
            accepted = self._accepted(slots)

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
        alternatives_wanted = (mode == BY_ALTERNATIVES and not is_courtesy(discourse)) or (
            belief.alternatives_wanted and move.action != "inform_alternatives"
        )
        moves = (*belief.moves, move)
        return Belief(
            self.domain, slots, accepted, excluded, requested, discourse, method, mode,
            alternatives_wanted, venue, offered, named, moves,
            Heard(stated, asked, votes), carried, inherited,
        )  # fmt: skip

    def _read_alone(self, act: Act) -> Reading | None:
        return None if needs_context(act) else read(self.domain, act, NULL)

    def _readings(self, nbest: NBest, question: Act) -> Readings:
        total = 0.0
        for _, confidence in nbest:
            total += confidence
        alone, in_context = self._read, self._read_in_context
        return [
            (alone(act) or in_context(act, question), confidence / total)
            for act, confidence in nbest
            if confidence > 0
        ]

    def _accepted(self, slots: Mapping[str, SlotBelief]) -> Constraints:
        return tuple(
            [(slot, slots[slot].top) for slot in self.domain.constraint_slots if slots[slot].accepted]
        )

    def _exclude(
        self,
        slots: dict[str, SlotBelief],
        excluded: Constraints,
        stated: Mapping[str, Mapping[str, float]],
        readings: Readings,
    ) -> Constraints:
        """Add what is probably ruled out, and take its mass from `slots`. Asking lifts a ban."""
        ruled_out: dict[tuple[str, str], float] = {}
        for reading, confidence in readings:
            for item in reading.excluded:
                ruled_out[item] = ruled_out.get(item, 0.0) + confidence
        kept = [(slot, value) for slot, value in excluded if stated.get(slot, {}).get(value, 0) <= 0.5]
        new = [item for item, confidence in ruled_out.items() if confidence > 0.5]
        for slot, value in new:
            rest = {other: p for other, p in slots[slot].values.items() if other != value}
            slots[slot] = slot_belief(self.domain, slot, rest)
        return tuple(dict.fromkeys(kept + new))

    def _unanswered(self, requested: Mapping[str, float], offer: Act) -> Mapping[str, float]:
        """Requests never decay, and one for the name is never answered (quirk Q26)."""
        answered = [slot for slot, value in offer.items if value != NOTHING and slot != "name"]
        return {slot: p for slot, p in requested.items() if slot not in answered}

    def _first_method(self, greeted: bool) -> list[float]:
        return [0.0] * len(METHODS)

    @abstractmethod
    def _values(self, before: dict[str, float], heard: dict[str, float]) -> dict[str, float]: ...

    @abstractmethod
    def _requests(
        self, before: Mapping[str, float], asked: dict[str, float]
    ) -> Mapping[str, float]: ...

    @abstractmethod
    def _method(
        self, belief: Belief, votes: list[float], readings: Readings
    ) -> tuple[list[float], int]:
        """The new distribution, and the method to carry to the next turn."""


class FocusTracker(Tracker):
    """New evidence displaces old in proportion to its mass (Henderson et al. 2014)."""

    def _first_method(self, greeted: bool) -> list[float]:
        return [float(greeted), 0.0, 0.0, 0.0, 0.0, 0.0]

    def _values(self, before: dict[str, float], heard: dict[str, float]) -> dict[str, float]:
        """b(v) <- (1 - sum E) b(v) + E(v)."""
        kept = 1.0 - sum(heard.values())
        if not before or kept <= 0:
            return heard
        values = {value: kept * p for value, p in before.items()}
        for value, p in heard.items():
            values[value] = values.get(value, 0.0) + p
        return values

    def _requests(self, before: Mapping[str, float], asked: dict[str, float]) -> Mapping[str, float]:
        return {**before, **{slot: min(1.0, p + before.get(slot, 0.0)) for slot, p in asked.items()}}

    def _method(
        self, belief: Belief, votes: list[float], readings: Readings
    ) -> tuple[list[float], int]:
        before, kept = belief.method, votes[NO_METHOD]
        method = [kept * p + vote for p, vote in zip(before, votes)]
        # The mass on `none` never decays, so it dilutes the others (quirk Q2).
        method[NO_METHOD] = before[NO_METHOD] if any(before) else kept
        total = sum(method)
        return ([p / total for p in method] if total > 1 else method), NO_METHOD


class BaselineTracker(Tracker):
    """Each slot keeps the one value that has scored best in any single turn."""

    def _readings(self, nbest: NBest, question: Act) -> Readings:
        """Hypotheses that say the same are merged, and the most confident comes first."""
        merged: dict[tuple[Reading, str], float] = {}
        heard = [(act, confidence) for act, confidence in nbest if confidence > 0]
        for (act, _), (reading, confidence) in zip(heard, super()._readings(heard, question)):
            plain = act.type in ("inform", "null") or (act.type == "affirm" and not act.items)
            empty = reading.method == NO_METHOD and act.type in ("confirm", "deny")
            key = reading, "" if plain or empty else act.type
            merged[key] = merged.get(key, 0.0) + confidence
        return sorted(((key[0], p) for key, p in merged.items()), key=lambda pair: -pair[1])

    def _values(self, before: dict[str, float], heard: dict[str, float]) -> dict[str, float]:
        value, score = max(reversed([*before.items(), *heard.items()]), key=lambda pair: pair[1])
        return {value: min(1.0, score)}

    def _requests(self, before: Mapping[str, float], asked: dict[str, float]) -> Mapping[str, float]:
        return {**before, **{slot: min(1.0, p) for slot, p in asked.items()}}

    def _method(
        self, belief: Belief, votes: list[float], readings: Readings
    ) -> tuple[list[float], int]:
        carried = belief.carried_method
        method = list(votes)
        method[carried] += votes[NO_METHOD]
        method[NO_METHOD] = 0.0
        credited: Sequence[int] = [reading.method or carried for reading, _ in readings]
        return method, next((vote for vote in credited if vote), NO_METHOD)


TRACKERS: dict[str, type[Tracker]] = {"focus": FocusTracker, "baseline": BaselineTracker}
