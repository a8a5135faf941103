"""PyDial's belief state as one of ours."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gpdial.dialogue.acts import Act, Move, parse_act
from gpdial.dialogue.belief import METHODS, Belief, mode_of, slot_belief, wants_alternatives
from gpdial.dialogue.tracking.trackers import FocusTracker
from gpdial.ontology.domain import Domain


class BeliefReader:
    """The probabilities are PyDial's, whatever its tracker. Ours adds only the history."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._tracker = FocusTracker(domain)

    def read(self, state: Mapping[str, Any], before: Belief | None, move: Move) -> Belief:
        before = before or self._tracker.start()
        nbest = [(_joined(text), confidence) for text, confidence in state.get("userActs") or ()]
        ours = self._tracker.update(before, move, nbest)
        theirs = {
            part: {value: float(p) for value, p in values.items() if p > 0 and value != "**NONE**"}
            for part, values in state["beliefs"].items()
        }
        slots = {slot: slot_belief(self._domain, slot, theirs.get(slot, {})) for slot in ours.slots}
        method = [theirs["method"].get(name, 0.0) for name in METHODS]
        mode, discourse = mode_of(method), theirs["discourseAct"]
        return replace(
            ours,
            slots=slots,
            accepted=self._tracker.accepted(slots),
            excluded=(),
            requested=theirs["requested"],
            discourse=discourse,
            method=method,
            mode=mode,
            alternatives_wanted=wants_alternatives(before, move, mode, discourse),
        )


def _joined(text: str) -> Act:
    """In chat, PyDial joins several acts with a bar."""
    acts = [parse_act(part) for part in text.split("|")]
    kind = next((act.type for act in acts if act.type not in ("inform", "null")), acts[0].type)
    return Act(kind, tuple(item for act in acts for item in act.items))
