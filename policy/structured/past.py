"""Counts over the system's own past acts."""

from gpdial.dialogue.acts import Item
from gpdial.dialogue.belief import Belief
from gpdial.ontology.table import NAME


class Past:
    __slots__ = (
        "answered", "answers", "answers_since_offer", "asked", "checked", "last", "last_item",
        "offered", "offers", "repeats", "run", "told",
    )  # fmt: skip

    def __init__(self, belief: Belief) -> None:
        self.asked: dict[str, int] = {}  # requests for each slot
        self.checked: dict[Item, int] = {}  # confirms and selects of each value
        self.told: set[str] = set()  # the slots given for the venue now on offer
        self.answered: set[str] = set()  # those that the user has had answered, of any venue
        self.offered: set[str | None] = set()
        self.offers = self.answers = self.answers_since_offer = self.repeats = self.run = 0
        before = None
        for move in belief.moves:
            kind, items, _ = move.act
            if kind == "request":
                self.asked[items[0][0]] = self.asked.get(items[0][0], 0) + 1
            elif kind == "inform":
                slots = [slot for slot, _ in items]
                if items[0] == (NAME, belief.venue):
                    self.told.update(slots)
                    self.offers += 1
                if move.action == "inform_byname":
                    self.answered.update(slots)
                    self.answers += 1
                    self.answers_since_offer += 1
                else:
                    self.offered.add(items[0][1])
                    self.answers_since_offer = 0
            elif items:
                self.checked[items[0]] = self.checked.get(items[0], 0) + 1
            if before and move.action == before.action:
                self.run += 1
                self.repeats += move.act.same_as(before.act)  # each costs the user patience
            else:
                self.run = 1
            before = move
        self.last = belief.moves[-1].act
        asked_about = self.last.items and self.last.type != "inform"
        self.last_item = self.last.items[0] if asked_about else ("", None)
