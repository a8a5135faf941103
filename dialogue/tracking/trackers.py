"""The focus and baseline trackers of DSTC2, as PyDial has them, and one that loses no evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gpdial.dialogue.acts import Act, Move, NBest
from gpdial.dialogue.belief import METHODS, NO_METHOD, Belief, slot_belief
from gpdial.ontology.table import NAME
from gpdial.support.parts import Seam

from .base import Readings, Tracker
from .evidence import Reading, denials, read, spelt_out


class FocusTracker(Tracker):
    """New evidence displaces old in proportion to its mass (Henderson et al. 2014)."""

    def update_slot(
        self, slot: str, before: dict[str, float], heard: dict[str, float]
    ) -> dict[str, float]:
        """b(v) <- (1 - sum E) b(v) + E(v)."""
        kept = 1.0 - sum(heard.values())
        if not before or kept <= 0:
            return heard
        values = {value: kept * p for value, p in before.items()}
        for value, p in heard.items():
            values[value] = values.get(value, 0.0) + p
        return values


class BaselineTracker(Tracker):
    """Each slot keeps the one value that has scored best in any single turn."""

    def _first_method(self, greeted: bool) -> list[float]:
        return [0.0] * len(METHODS)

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

    def update_slot(
        self, slot: str, before: dict[str, float], heard: dict[str, float]
    ) -> dict[str, float]:
        value, score = max(reversed([*before.items(), *heard.items()]), key=lambda pair: pair[1])
        return {value: min(1.0, score)}

    def _requests(
        self, before: Mapping[str, float], asked: dict[str, float]
    ) -> Mapping[str, float]:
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


class CorrectiveTracker(FocusTracker):
    """The focus tracker without quirks Q2, Q8, Q9 and Q26."""

    def update(self, belief: Belief, move: Move, nbest: NBest) -> Belief:
        denied: dict[tuple[str, str], float] = {}
        total = sum([confidence for _, confidence in nbest])
        for act, confidence in nbest:
            for item in denials(self.domain, act, move.act) if confidence > 0 else ():
                denied[item] = denied.get(item, 0.0) + confidence / total
        # Once the talk has moved on to a venue, it is no longer about those named before.
        if (named := move.act.named()) and belief.slots[NAME].values:
            denied |= {(NAME, name): 1.0 for name in belief.slots[NAME].values if name != named}
        if denied or belief.requested:
            slots = dict(belief.slots)
            for (slot, value), confidence in denied.items():
                values = slots[slot].values if slot in slots else {}
                lowered = values | {value: values.get(value, 0.0) * (1 - confidence)}
                slots[slot] = slot_belief(
                    self.domain, slot, {v: p for v, p in lowered.items() if p > 1e-12}
                )
            # A request that was surely heard stays until it is answered; a doubtful one fades.
            requested = {slot: p * p for slot, p in belief.requested.items() if p > 0.01}
            belief = replace(
                belief, slots=slots, accepted=self.accepted(slots), requested=requested
            )
        return super().update(belief, move, nbest)

    def _read(self, act: Act, question: Act) -> Reading:
        return read(self.domain, spelt_out(act, question), question, self._known)

    def _unanswered(self, requested: Mapping[str, float], offer: Act) -> Mapping[str, float]:
        answered = dict(offer.items)
        return {slot: p for slot, p in requested.items() if slot not in answered}

    def _method(
        self, belief: Belief, votes: list[float], readings: Readings
    ) -> tuple[list[float], int]:
        method = [votes[NO_METHOD] * p + vote for p, vote in zip(belief.method, votes)]
        method[NO_METHOD] = max(0.0, 1 - sum(method[1:]))
        return method, NO_METHOD


TRACKERS: Seam[Tracker] = Seam(
    Tracker, {"focus": FocusTracker, "baseline": BaselineTracker, "corrective": CorrectiveTracker}
)
