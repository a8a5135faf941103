"""One domain's part of a dialogue: what was heard, what is believed, and what was said."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gpdial.dialogue.acts import Act, Move, NBest, likeliest
from gpdial.dialogue.belief import Belief
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.domain import UNKNOWN, members
from gpdial.ontology.fields import FIELD
from gpdial.ontology.table import NAME
from gpdial.policy.agent import Agent
from gpdial.policy.base import Decision

from .answering import Answers
from .booking.form import BookingForm, Draft
from .booking.ledger import Bookings
from .view import View

BY_RULE = "rule"  # stands for the summary action of a step that no policy decided
UNDO: NBest = [(Act("undo"), 1.0)]


@dataclass
class Step:
    """A turn that the tracker heard."""

    domain: str
    nbest: NBest
    belief: Belief
    move: Move
    decision: Decision | None = None  # None once stored and restored
    turn: int = 0  # its number in the dialogue; 0 if it was stored before version 3

    @cached_property
    def stored(self) -> tuple[Any, ...]:
        """A server stores the whole dialogue after every turn."""
        scored = tuple((str(act), confidence) for act, confidence in self.nbest)
        return self.domain, scored, str(self.move.act), self.move.action, self.turn


class Topic:
    def __init__(self, agent: Agent, bookings: Bookings, before: "Topic | None" = None) -> None:
        """Starting over, from the topic `before`, forgets no booking that was sent."""
        self.agent, self.domain = agent, agent.belief.domain
        self.view, self.form = View(), BookingForm(self.domain, bookings, Draft())
        if before:
            self.form.draft = replace(
                before.form.draft, row=None, details={}, read_back=False, unconfirmed=False
            )
        self.undoable: list[Belief] = []  # the belief before each change of wishes

    @property
    def answers(self) -> Answers:
        return Answers(self.agent.belief, self.view)

    def hear(self, nbest: NBest) -> Belief:
        agent, before = self.agent, self.agent.belief
        if nbest == UNDO and self.undoable:
            old = self.undoable.pop()
            agent.belief = replace(
                before, slots=old.slots, accepted=old.accepted, excluded=old.excluded
            )
            return agent.belief
        if (act := likeliest(nbest)).type == "drop":
            after = agent.belief = agent.tracker.without(before, act)
        else:
            after = agent.hear(nbest)
        if _wanted(after) != _wanted(before):
            self.undoable.append(before)
        if (after.wishes, after.order) != (before.wishes, before.order):
            self.view.seen, self.view.in_hand, self.view.hand_emptied = (), (), False
        return after

    def replay(self, nbest: NBest, move: Move) -> Belief:
        """A stored step. A learner takes another policy's action for the nearest of its own."""
        belief, policy = self.hear(nbest), self.agent.policy
        if policy.learns and move.action != BY_RULE:
            move = Move(move.act, policy.actions.nearest_to(move) or BY_RULE)
        self.agent.move = move
        return belief

    def value_of(self, slot: str) -> str | None:
        """What "the same area" means here: a booking's detail, the row's cell, or the wish."""
        draft, name = self.form.draft, slot.removeprefix(FIELD)
        details = (draft.booked or {}).get("details", {}) | draft.details
        columns, cells = self.domain.table.columns, set[str | None]()
        if name in self.domain.values:
            cells = {self.domain.entities[row][name] for row in self.view.in_hand}
        elif name in columns:
            cells = {normalise(columns[name].text(row)) for row in self.view.in_hand}
        wishes = {x.slot: x.value for x in self.agent.belief.wishes if not x.unwanted}
        cell = cells.pop() if len(cells) == 1 and UNKNOWN not in cells else None
        return details.get(FIELD + name) or cell or wishes.get(name)

    def state(self) -> dict[str, Any]:
        return {**self.view.state(self.domain.table), "booking": self.form.draft.state()}

    def restore(self, state: Mapping[str, Any] | None) -> None:
        """Version 1 stored none of this. It offered one row at a time, and its acts name them."""
        if state is not None:
            self.view = View.restored(state, self.domain.table)
            self.form.draft = Draft(**state["booking"] or {})
            return
        for name in (*self.agent.belief.offered, self.agent.move.act.named()):
            if name and (rows := self.domain.rows_with(NAME, name)):
                self.view.show([next(members(rows))])


def _wanted(belief: Belief) -> tuple[object, ...]:
    return belief.accepted, belief.excluded, belief.order
