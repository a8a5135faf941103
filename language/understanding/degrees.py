"""Wishes of degree: cheap, cheaper, cheapest, the most memory, too heavy, sorted by price."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gpdial.dialogue.acts import IN_HAND, SORT
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import heading_says, heading_words
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import Domain

from .spans import DEGREE, SLOT, THING, VALUE, Span

_GAP = ("the", "a", "of", "number", "amount", "possible", "available", "on", "in", "is", "by")
_DESCENDING = re.compile("descending|high|most|biggest|largest|best|newest|latest")


class Degree(NamedTuple):
    slot: str  # or SORT
    value: str  # empty if it is asked for
    places: set[int]


def find_degrees(
    clause: list[Span], used: set[int], domain: Domain, asked: str
) -> Iterator[Degree]:
    for at, span in enumerate(clause):
        if at in used:
            continue
        if span.sense("sort"):
            found = _sorted_by(clause, at, domain)
        else:
            found = _degree(clause, at, domain, asked) if span.sense(DEGREE) else None
        if found and used.isdisjoint(found.places):
            used |= found.places
            yield found


def _ordered_slot(clause: list[Span], at: int, step: int, domain: Domain) -> tuple[str, set[int]]:
    """The column with an order whose words come next in this direction, and their places."""
    at += step
    while 0 <= at < len(clause) and clause[at].text in _GAP and not clause[at].sense(SLOT):
        at += step
    slots, places = list[str](), set[int]()
    while 0 <= at < len(clause) and clause[at].sense(SLOT):
        named = [domain.binned.get(x.slot, x.slot) for x in clause[at].senses if x.kind == SLOT]
        named = [
            x
            for x in named
            if x in domain.table.columns and domain.table.columns[x].numbers is not None
        ]
        if not (both := [x for x in slots if x in named] if slots else named):
            break
        slots, at, places = both, at + step, places | {at}
    return (slots[0] if slots else ""), places


def _sorted_by(clause: list[Span], at: int, domain: Domain) -> Degree | None:
    slot, places = _ordered_slot(clause, at, 1, domain)
    if not slot:
        return None
    rest = range(max(places) + 1, min(len(clause), max(places) + 6))
    way = next(
        (x for x in rest if clause[x].sense(DEGREE) or clause[x].text.endswith("scending")), None
    )
    down = "rating" in slot if way is None else _DESCENDING.match(clause[way].words[0])
    told = {
        x
        for x in rest
        if way is not None and (clause[x].sense(DEGREE) or x == way or clause[x].text == "first")
    }
    return Degree(SORT, f"-{slot}" if down else slot, {at} | places | told)


def _degree(clause: list[Span], at: int, domain: Domain, asked: str) -> Degree | None:
    sense = clause[at].sense(DEGREE)
    assert sense
    # Its form is p, c or s, for plain, comparative and superlative; then -, + or 0 for the middle.
    form, way, slot, places = sense.value[0], sense.value[1], sense.slot, {at}
    following = clause[at + 1].sense(DEGREE) if at + 1 < len(clause) else None
    if (
        clause[at].text in ("more", "less", "most", "least")
        and following
        and following.value[0] == "p"
    ):
        way = following.value[1] if way == "+" else "+" if following.value[1] == "-" else "-"
        sense, slot, at = following, following.slot, at + 1
        places.add(at)
    named, words = _ordered_slot(clause, at, 1, domain)
    if not named and not slot:
        named, words = _ordered_slot(clause, min(places), -1, domain)
    slot = named or slot
    before = [span.text for span in clause[max(0, min(places) - 3) : min(places)]]
    if slot and form == "p" and before[-1:] == ["how"]:
        return Degree(slot, "", places | words)
    complaint = form == "p" and before[-1:] == ["too"] and not {"not", "nothing"} & {*before}
    if not slot or (form == "p" and not complaint and not _is_a_wish(clause, at, named, domain)):
        return None
    column = domain.table.columns[slot]
    if sense.value.endswith("merit") and heading_says(column.heading, "price"):
        way = _opposite(way)  # the best price is the lowest
    if sense.value.endswith("age") and "age" in heading_words(column.heading):
        way = _opposite(way)  # the newest has the least age
    places |= words
    if complaint:
        form, way, places = "c", _opposite(way), places | {min(places) - 1}
    if form == "s":
        return Degree(SORT, f"-{slot}" if way == "+" else slot, places)
    if form == "c":
        return Degree(slot, Between([("<" if way == "-" else ">", IN_HAND)]), places)
    if column.type != ColumnType.NUMBER:  # "early" has no thirds, so it gives an order
        return Degree(SORT, f"-{slot}" if way == "+" else slot, places) if way != "0" else None
    names = (
        ("cheap", "moderate", "expensive")
        if heading_says(column.heading, "price")
        else ("low", "medium", "high")
    )
    level = names["-0+".index(way)]
    # "The cheap price range", or an answer to a question on it, is one of the table's own bins.
    near = (x.slot for span in clause[max(0, at - 2) : at + 2] if (x := span.sense(SLOT)))
    bins = (x for x in (*near, asked) if domain.binned.get(x) == slot and level in domain.values[x])
    return Degree(next(bins, slot), level, places)


def _opposite(way: str) -> str:
    return "-" if way == "+" else "+"


def _is_a_wish(clause: list[Span], at: int, named: str, domain: Domain) -> bool:
    """Not if the adjective is a value in its own right, or only the "great" of "great, thanks"."""
    valued = {domain.binned.get(x.slot, x.slot) for x in clause[at].senses if x.kind == VALUE}
    if valued and (not named or named in valued):
        return False
    praise = any(x.value.endswith("merit") for x in clause[at].senses)
    return bool(named or not praise or any(x.sense(THING, VALUE) for x in clause[at + 1 : at + 2]))
