"""The rows that a person has before their eyes in one domain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gpdial.dialogue.acts import Act, parse_act
from gpdial.dialogue.answers import SHOWN
from gpdial.ontology.table import Table

Rows = tuple[int, ...]
REMEMBERED = 10  # lists that can be gone back to


@dataclass
class View:
    listed: Rows = ()  # what "the second one" counts in
    in_hand: Rows = ()  # what "it" or "they" means
    seen: Rows = ()  # since the wishes last changed
    earlier: list[Rows] = field(default_factory=list)
    pending: Act | None = None  # waits for the answer to "which one?"
    reverting: Act | None = None  # takes back a "cheaper" that nothing met, at the next wish
    vacant: tuple[int, ...] = ()  # places in the list, from 1, whose rows have left the table
    hand_emptied: bool = False  # all that were in hand have left it

    def show(self, rows: Sequence[int], ranked: bool = False) -> None:
        """Of ranked rows, the first is the one in hand."""
        rows = tuple(rows)
        self.in_hand, self.hand_emptied = rows[:1] if ranked else rows, False
        self.seen = tuple(dict.fromkeys((*self.seen, *rows)))
        if len(rows) == 1:  # nobody calls a lone row "the first one", so it joins the list
            self.listed = tuple(dict.fromkeys((*self.listed, *rows)))
            return
        self.vacant = ()
        if rows != self.listed:
            self.earlier = [*self.earlier[-REMEMBERED:], self.listed] if self.listed else []
            self.listed = rows

    def go_back(self, ranked: bool) -> bool:
        """To the whole list from one of its rows, or to the page before. False if neither."""
        untouched = self.in_hand == self.listed or (ranked and self.in_hand == self.listed[:1])
        before = self.listed if not untouched else self.earlier[-1] if self.earlier else ()
        if len(before) < 2 or not set(before[:SHOWN]) <= set(self.seen):
            return False
        self.listed, self.vacant = self.earlier.pop() if untouched else before, ()
        return True

    @property
    def places(self) -> list[int | None]:
        """The list as the person saw it, with None for a row that has gone."""
        places: list[int | None] = list(self.listed)
        for place in self.vacant:
            places.insert(place - 1, None)
        return places

    def state(self, table: Table) -> dict[str, Any]:
        """Rows are stored by their ids, as an update of the table may move them."""
        in_hand = (None,) if self.hand_emptied else self.in_hand
        lists = (self.places, in_hand, self.seen, *self.earlier)
        return {
            "rows": [[None if x is None else table.ids.item(x) for x in rows] for rows in lists],
            "acts": [act and str(act) for act in (self.pending, self.reverting)],
        }

    @classmethod
    def restored(cls, state: Mapping[str, Any], table: Table) -> "View":
        """An earlier list that has lost a row is forgotten, since its places would mislead."""
        found = [[None if x is None else table.row_of(x) for x in ids] for ids in state["rows"]]
        listed, in_hand, seen, *earlier = (tuple(x for x in own if x is not None) for own in found)
        whole = [rows for rows, own in zip(earlier, found[3:]) if None not in own]
        vacant = tuple(place for place, row in enumerate(found[0], 1) if row is None)
        pending, reverting = (parse_act(act) if act else None for act in state["acts"])
        emptied = bool(found[1]) and not in_hand
        return cls(listed, in_hand, seen, whole, pending, reverting, vacant, emptied)
