"""The choices that a bot has with a catalogue: to show, to ask, to check, or to give up a wish."""

from collections.abc import Sequence

from gpdial.dialogue.acts import SORT
from gpdial.dialogue.answers import SHOWN
from gpdial.dialogue.belief import BY_ALTERNATIVES, Belief
from gpdial.ontology.domain import DONTCARE, Domain
from gpdial.ontology.facets import Facet, Spreads, find_facets

from .base import Mask, SummaryAction, SummarySettings
from .masks import GUESSED, SURE, WORTH_ASKING

# `inform` shows rows, `narrow` shows them and asks, and `relax` shows those that miss one wish.
KINDS = ("request", "narrow", "confirm", "select", "relax", "inform", "bye")
MOST_TIMES_ASKED = 2


def catalogue_actions(domain: Domain) -> list[SummaryAction]:
    facets = find_facets(domain)
    asking = [
        SummaryAction(kind, (x.asked_as,)) for x in facets if x.asked_as for kind in KINDS[:2]
    ]
    checking = [
        SummaryAction(kind, (slot,)) for x in facets for slot in x.slots for kind in KINDS[2:5]
    ]
    return [*asking, *checking, SummaryAction("inform"), SummaryAction("bye")]


def is_open(facet: Facet, belief: Belief) -> bool:
    """Whether the user has yet to say anything about it."""
    slots = belief.slots
    return not any(slot in slots and slots[slot].accepted for slot in facet.slots)


def without(slot: str, belief: Belief) -> int:
    """How many rows would fit if the wishes about a slot were given up."""
    kept = (tuple(x for x in own if x[0] != slot) for own in (belief.accepted, belief.excluded))
    return belief.domain.search(*kept).size


def asked_about(belief: Belief) -> list[str]:
    """The slot of each question so far."""
    named = (move.action.partition("_") for move in belief.moves if move.action)
    return [slot for kind, _, slot in named if kind in KINDS[:2]]


class CatalogueMask(Mask):
    """Rules out only what would be absurd or rude."""

    forthcoming = lists = True

    def __init__(self, actions: Sequence[SummaryAction], settings: SummarySettings) -> None:
        super().__init__(actions, settings)
        self._spreads: Spreads | None = None

    def allowed(self, belief: Belief) -> list[int]:
        if belief.discourse.get("bye", 0.0) > 0.5:
            return [self.number[("bye",)]]
        checks = self._checks(belief)
        guess = next((x for x in checks if _is_a_guess(x[1], belief)), None)
        if guess:  # or else the user's words would go unanswered
            return [self.number[x] for x in checks if x[1] == guess[1]]
        return sorted([self.number[x] for x in (*checks, *self._searches(belief))])

    def _checks(self, belief: Belief) -> list[tuple[str, ...]]:
        """A value that no row has is better answered with that than put to the user."""
        checks: list[tuple[str, ...]] = []
        for slot, heard in belief.slots.items():
            if WORTH_ASKING < heard.p_top < SURE and ("confirm", slot) in self.number:
                if heard.top == DONTCARE or belief.domain.search(((slot, heard.top),), ()).size:
                    checks.append(("confirm", slot))
                if heard.p_second > WORTH_ASKING:
                    checks.append(("select", slot))
        return checks

    def _searches(self, belief: Belief) -> list[tuple[str, ...]]:
        rows, size, _ = belief.matches
        if not size:
            slots = dict.fromkeys(x.slot for x in belief.wishes)
            relaxing = [
                ("relax", x) for x in slots if ("relax", x) in self.number and without(x, belief)
            ]
            return [*(relaxing if len(relaxing) > 1 else ()), ("inform",)]
        self._spreads = spreads = self._spreads or Spreads(belief.domain)
        asked = asked_about(belief)
        questions = [
            x.asked_as
            for x, spread in (zip(spreads.facets, spreads.among(rows)) if size > SHOWN else ())
            if x.asked_as and is_open(x, belief) and asked.count(x.asked_as) < MOST_TIMES_ASKED
            if spread.unlike > 0
        ]
        alone = [("request", slot) for slot in questions]
        if questions and not (belief.wishes or belief.order or asked or _wants_rows(belief)):
            return list(alone)  # any three rows would do as well as any others
        if SORT in belief.evidence.stated:  # "the cheapest" has one answer
            return [("inform",)]
        beside = [("narrow", slot) for slot in questions]
        return [*(() if _wants_rows(belief) else alone), *beside, ("inform",)]


def _wants_rows(belief: Belief) -> bool:
    return belief.evidence.votes[BY_ALTERNATIVES] > 0.5


def _is_a_guess(slot: str, belief: Belief) -> bool:
    """The turn may have stated this, and stated nothing else."""
    stated, heard = belief.evidence.stated, belief.slots[slot]
    unsure = all(p <= 0.5 for values in stated.values() for p in values.values())
    return unsure and not heard.accepted and stated.get(slot, {}).get(heard.top, 0.0) > GUESSED
