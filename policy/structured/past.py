"""Counts over the system's own past acts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gpdial.dialogue.acts import Item, Move
from gpdial.ontology.table import NAME

Told = tuple[frozenset[str], int]  # the slots given of a venue, and the informs that named it
_NOTHING_TOLD: Told = frozenset(), 0


@dataclass(slots=True)
class Past:
    """It is never changed, so the next turn's is made from it and shares its parts."""

    moves: tuple[Move, ...] = ()
    asked: Mapping[str, int] = field(default_factory=dict)  # requests for each slot
    checked: Mapping[Item, int] = field(default_factory=dict)  # confirms and selects of each value
    told: Mapping[str | None, Told] = field(default_factory=dict)  # by venue
    answered: frozenset[str] = frozenset()  # the slots that were answered, of any venue
    offered: frozenset[str | None] = frozenset()
    answers: int = 0
    answers_since_offer: int = 0
    repeats: int = 0  # each costs the user patience
    run: int = 0  # of the last summary action

    def up_to(self, moves: tuple[Move, ...]) -> "Past":
        """The counts over `moves`. That is quick if they go on from those counted here."""
        past = self if moves[: len(self.moves)] == self.moves else Past()
        for move in moves[len(past.moves) :]:
            past = past._after(move)
        return past

    def told_of(self, venue: str | None) -> Told:
        return self.told.get(venue, _NOTHING_TOLD) if venue else _NOTHING_TOLD

    def _after(self, move: Move) -> "Past":
        asked, checked, told = self.asked, self.checked, self.told
        answered, offered = self.answered, self.offered
        answers, since_offer, repeats, run = self.answers, self.answers_since_offer, self.repeats, 1
        kind, items, _ = move.act
        if kind == "request":
            asked = {**asked, items[0][0]: asked.get(items[0][0], 0) + 1}
        elif kind == "inform":
            (first, name), slots = items[0], dict(items)
            if first == NAME:
                given, informs = self.told_of(name)
                told = {**told, name: (given.union(slots), informs + 1)}
            if move.action == "inform_byname":
                answered, answers, since_offer = answered.union(slots), answers + 1, since_offer + 1
            else:
                offered, since_offer = offered | {name}, 0
        elif items:
            checked = {**checked, items[0]: checked.get(items[0], 0) + 1}
        if self.moves and move.action == self.moves[-1].action:
            run += self.run
            repeats += move.act.same_as(self.moves[-1].act)
        moves = (*self.moves, move)
        return Past(
            moves, asked, checked, told, answered, offered, answers, since_offer, repeats, run
        )
