"""ConvLab's acts, `[intent, domain, slot, value]`, to ours, and our answers to them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from gpdial.dialogue.acts import SAME, Act, Item
from gpdial.dialogue.answers import Answer, Kind
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import is_blank
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import DONTCARE, Domain
from gpdial.ontology.table import NAME

from .tables import ARRIVING, LEAVING

Quad = Sequence[str]
_BOUNDS = {LEAVING: ">=", ARRIVING: "<="}
_INDIFFERENT = (DONTCARE, "dont care", "don't care", "do n't care", "do not care", "any")
_SAME = re.compile(r"\bsame\b")


class Translator:
    """For one domain."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._columns = domain, domain.table.columns
        self._slots = {x.heading: slot for slot, x in self._columns.items()}
        self._slots |= {f"book {field.name}": field.slot for field in domain.fields}
        self._theirs = {slot: theirs for theirs, slot in self._slots.items()}

    def user_act(self, stated: Mapping[str, str], requested: Sequence[str], name: str) -> Act:
        """`name` is that in ConvLab's state, where it goes on being a wish."""
        stated = {**stated, self._theirs[NAME]: name}
        items = [self._item(x, value) for x, value in stated.items() if x in self._slots and value]
        asked = [(self._slots[x], None) for x in requested if x in self._slots]
        booking = any(x.startswith("book ") and x in self._slots for x in stated)
        return Act("book" if booking else "request" if asked else "inform", (*items, *asked))

    def _item(self, theirs: str, value: str) -> Item:
        slot = self._slots[theirs]
        if value in _INDIFFERENT:
            return slot, DONTCARE
        if _SAME.search(value) and slot != NAME:
            return SAME, slot
        if theirs in _BOUNDS:
            return slot, Between([(_BOUNDS[theirs], value)])
        if slot in self._columns and self._columns[slot].type == ColumnType.YES_NO:
            return slot, "0" if value == "no" else "1"  # or "yes", or "free"
        return slot, value

    def system_acts(self, answer: Answer, heard: Act, requested: Iterable[str]) -> list[list[str]]:
        """ConvLab's user takes in one row at a time, so of a list only the first is told.

        An offer repeats all that has been `requested` so far, since the row may have changed.
        """
        asked = [slot for slot, value in heard.items if value is None]
        told = asked or [NAME, *(self._slots[x] for x in requested if x in self._slots)]
        # The user can correct what "the same" was taken to mean only if it is said.
        told += [value for slot, value in heard.items if slot == SAME and value]
        domain, acts = self._domain.name, list[list[str]]()
        for part in answer.parts:
            if _is_refusal(part):
                return [["nooffer", domain, "", ""]]
            if part.kind == Kind.BOOKED:
                acts.append(["book", domain, "", f"{part.rows[0]:08d}"])
            elif part.act.type == "request":
                acts.append(["request", domain, self._theirs[part.act.items[0][0]], ""])
            elif part.rows and not acts:
                slots = told if asked else [*told, *filter(self._may_tell, part.slots)]
                acts += [["inform", domain, *x] for x in self._facts(part.rows[0], slots)]
        return acts

    def _may_tell(self, slot: str) -> bool:
        """False for what the user may yet wish for, as telling it could only contradict them."""
        return slot not in self._domain.constraint_slots or self._theirs[slot] in _BOUNDS

    def _facts(self, row: int, slots: Iterable[str]) -> list[tuple[str, str]]:
        columns = [self._columns[x] for x in dict.fromkeys(slots) if x in self._columns]
        return [(x.heading, "unknown" if is_blank(x.text(row)) else x.text(row)) for x in columns]


def _is_refusal(answer: Answer) -> bool:
    unfit = any(answer.misses[:1]) or False in answer.verdicts[:1]
    return unfit or answer.kind in (Kind.NOTHING_FITS, Kind.NO_SUCH_ROW)
