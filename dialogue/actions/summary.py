"""Summary actions: the choices that a learner has, and the act that each stands for."""

from random import Random

import numpy as np

from gpdial.dialogue.acts import BYE, NULL, REQMORE, Act, Move
from gpdial.dialogue.answers import row_act
from gpdial.dialogue.belief import Belief, slot_belief
from gpdial.ontology.domain import Domain, members
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError, nearest
from gpdial.support.sampling import pick

from .base import Mask, SummaryAction, SummarySettings
from .catalogue import catalogue_actions
from .informs import Style, answer, no_match, offer, subject
from .masks import PyDialMask

# `repeat` and `restart` are never allowed, but PyDial numbers them (quirk Q27).
GLOBAL_ACTIONS = (
    "inform", "inform_byname", "inform_alternatives", "bye", "repeat", "reqmore", "restart",
)  # fmt: skip
_WHOLE = (int, np.integer)


class SummaryActions:
    """A domain's summary actions, numbered in PyDial's order, or else those of a catalogue."""

    def __init__(
        self, domain: Domain, settings: SummarySettings, mask: type[Mask] = PyDialMask
    ) -> None:
        self._domain, self.settings = domain, settings
        self.all = catalogue_actions(domain) if mask.lists else _pydial_actions(domain, settings)
        self.names = [action.name for action in self.all]
        self.mask = mask(self.all, settings)
        self.allowed = self.mask.allowed
        self.style = Style(settings.max_inform_slots, self.mask.forthcoming)

    def __len__(self) -> int:
        return len(self.all)

    def masked_by(self, mask: type[Mask]) -> "SummaryActions":
        return SummaryActions(self._domain, self.settings, mask)

    def number(self, action: int | str | None) -> int:
        """That of an action given by its name or its number."""
        if isinstance(action, _WHOLE) and 0 <= action < len(self.all):
            return int(action)
        if isinstance(action, str) and action in self.names:
            return self.names.index(action)
        raise InputError(
            f"{self._domain.name} has no action {action}. {nearest(str(action), self.names)}"
        )

    def nearest_to(self, move: Move) -> str | None:
        """The action that stands for what any policy did. None if there is no such thing here."""
        kind, items = move.act.type, move.act.items
        slot = items[0][0] if items else ""
        slots = slot, *(x for x, source in self._domain.binned.items() if source == slot)
        named = (move.action, kind, *(f"{kind}_{x}" for x in slots))
        return next((name for name in named if name in self.names), None)

    def to_act(self, action: int, belief: Belief, rng: Random) -> Act:
        kind, slots = self.all[action]
        if self.mask.lists and kind in ("inform", "narrow", "relax"):  # the bot makes the list
            row = next(members(belief.matches.rows), None)
            return no_match(belief.accepted) if row is None else row_act(belief.domain, row, ())
        if slots:
            return slot_question(kind, belief, *slots)
        style = self.style
        if kind == "inform":
            return offer(belief, belief.accepted, style, rng, prefer=belief.venue)
        if kind == "inform_alternatives":
            return offer(belief, belief.accepted, style, rng, avoid=belief.offered)
        if kind == "inform_byname":
            name = subject(belief)
            if name is None:
                return answer(belief, pick(belief.domain.entities, rng), style, rng)
            if name not in belief.domain.named:
                return no_match(((NAME, name),))
            return answer(belief, belief.domain.named[name][0], style, rng)
        if kind == "repeat" and belief.moves:
            return belief.moves[-1].act
        return {"bye": BYE, "reqmore": REQMORE}.get(kind, NULL)


def _pydial_actions(domain: Domain, settings: SummarySettings) -> list[SummaryAction]:
    actions = []
    for slot in domain.constraint_slots:
        actions += [SummaryAction(kind, (slot,)) for kind in ("request", "confirm", "select")]
        if settings.use_confreq:
            actions += [SummaryAction("confreq", (slot, t)) for t in domain.constraint_slots]
    return actions + [SummaryAction(kind) for kind in GLOBAL_ACTIONS]


def slot_question(kind: str, belief: Belief, slot: str, then_ask: str = "") -> Act:
    """A request, confirm, select or confreq about the slot's most probable values."""
    if kind == "request":
        return Act(kind, ((slot, None),))
    heard = belief.slots.get(slot) or slot_belief(belief.domain, slot, {})
    if kind == "confirm":
        return Act(kind, ((slot, heard.top),))
    if kind == "select":
        return Act(kind, ((slot, heard.top), (slot, heard.second)))
    return Act(kind, ((slot, heard.top), (then_ask, None)))
