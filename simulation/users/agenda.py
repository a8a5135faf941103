"""The stack of things that a simulated user means to say, and how its top is spoken."""

from collections.abc import Container
from random import Random

from gpdial.dialogue.acts import BYE, NULL, Act
from gpdial.ontology.domain import DONTCARE
from gpdial.ontology.table import NAME

from .goals import Goal
from .habits import Habits

_SPOKEN_AS_IS = frozenset(("thankyou", "ack", "repeat", "deny", "confirm"))
_EXTENSIBLE = frozenset(("inform", "negate", "affirm", "hello"))
_STATEMENTS = frozenset(("inform", "confirm", "affirm"))


class Agenda:
    """The last act is the top. A `bye()` lies at the bottom."""

    __slots__ = ("acts", "push", "remembered")

    def __init__(self, acts: list[Act]) -> None:
        self.acts = [BYE, *reversed(acts)]
        self.push = self.acts.append
        self.remembered = NULL  # what is said again if the system asks for a repeat

    def leave(self) -> None:
        self.acts[:] = [BYE]

    def holds(self, *types: str) -> bool:
        return any(act.type in types for act in self.acts)

    def raise_informs_about(self, slot: str) -> bool:
        found = [act for act in self.acts if act.type == "inform" and _mentions(act, (slot,))]
        for act in found:
            self.acts.remove(act)
            self.push(act)
        return bool(found)

    def drop_statements_about(self, slots: Container[str]) -> None:
        self.acts[:] = [
            act for act in self.acts if act.type not in _STATEMENTS or not _mentions(act, slots)
        ]

    def turn_informs_into_questions(self) -> None:
        self.acts[:] = [
            Act("confirm", act.items)
            if act.type == "inform" and act.items[0][1] != DONTCARE
            else act
            for act in self.acts
        ]

    def speak(self, heard: Act, goal: Goal, habits: Habits, rng: Random) -> Act:
        acts = self.acts
        act = acts.pop() if acts else BYE
        kind, items, _ = act
        if items and len(acts) > 1 and (kind in _STATEMENTS or kind == "negate"):
            self.drop_statements_about([slot for slot, _ in items])
        if kind not in _SPOKEN_AS_IS and heard.type != "reqmore":
            if kind == "request":
                venue = goal.requests[NAME]
                if len(items) == 1 and venue and rng.random() < habits.add_venue_name_to_request:
                    items += ((NAME, venue),)
            elif kind in _EXTENSIBLE:
                if (
                    kind == "inform"
                    and items[0][1] == DONTCARE
                    and heard.type in ("request", "confreq", "select")
                    and rng.random() < habits.no_slot_with_dontcare
                ):
                    items = (("", DONTCARE), *items[1:])
                joinable = ("inform", "request") if kind == "hello" else ("inform",)
                while acts[-1].type in joinable and rng.random() < habits.inform_combination:
                    items += acts.pop().items
            if items is not act.items:
                act = Act(kind, items)
            self.remembered = act
        # PyDial's user never asks what a venue is `near`, but whether it is near the right place.
        if kind == "request" and ("near", None) in items:
            near = goal.constraints.get("near", DONTCARE)
            if near != DONTCARE:
                return Act("confirm", ((items[0][0], near), *items[1:]))
        return act


def _mentions(act: Act, slots: Container[str]) -> bool:
    for slot, _ in act.items:  # noqa: SIM110 (a generator would double the cost of a hot path)
        if slot in slots:
            return True
    return False
