"""Which rows a person means: by name, by code, by place in the list, or by what they are like."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from gpdial.dialogue.acts import ROW
from gpdial.ontology.domain import Constraint, Domain, members
from gpdial.ontology.ranking import first_rows, fitting, row_set
from gpdial.ontology.table import NAME, bitset

from .turn import Turn
from .view import View

DESCRIBED, AMONG, ALL, NEXT = (ROW, "shown"), (ROW, "among"), (ROW, "all"), (ROW, "next")


def candidates(domain: Domain, view: View, pointer: Constraint) -> int:
    """The rows that a name, a code or a place may stand for. `#7` is an id, if no row's name."""
    slot, value = pointer
    if slot == NAME and re.fullmatch(r"#[0-9]{1,18}", value) and not domain.rows_with(NAME, value):
        row = domain.table.row_of(int(value[1:]))
        return 0 if row is None else 1 << row
    if slot != ROW:
        column = domain.table.columns.get(slot)
        written = bitset(column.equal_to(value)) if column else 0
        return written or (domain.rows_with(NAME, value) if slot == NAME else 0)
    listed = view.listed
    if value.isdecimal() or value == "last":
        return row_set(row for row in at_place(view, value) if row is not None)
    if value == "next":
        return row_set(after for row, after in pairwise(listed) if view.in_hand == (row,))
    if value == "other" and len(view.in_hand) == 1:
        return row_set(row for row in listed if row not in view.in_hand)
    return row_set(listed)


def at_place(view: View, place: str) -> list[int | None]:
    """What the list has there, if it is that long."""
    if place.isdecimal():
        return view.places[int(place) - 1 : int(place)]
    return view.places[-1:] if place == "last" else []


def meant(domain: Domain, view: View, turn: Turn, matches: int) -> list[int]:
    """For each row that the turn points at, the set that it may be. `matches` fit the wishes."""
    pointers = _particular(turn)
    if not pointers:
        return _described(domain, view, turn)
    sets = [candidates(domain, view, pointer) for pointer in pointers]
    if len(pointers) == 2 and pointers[0][0] != pointers[1][0] and sets[0] & sets[1]:
        sets = [sets[0] & sets[1]]  # "the first one, the Costa"
    # "The Costa in Ely" narrows a name. "Is Costa in Ely?" asks.
    narrowing = [fitting(domain, turn.conditions)] if turn.act.type != "confirm" else []
    for likely in (*narrowing, row_set(view.in_hand), row_set(view.listed), matches):
        sets = [rows & likely or rows for rows in sets]
    return sets


def picked(domain: Domain, view: View, earlier: Turn, answer: Turn) -> int:
    """The rows that an answer to "which one?" picks, or 0 if it changes the subject."""
    if pointers := _particular(answer):
        rows = candidates(domain, view, pointers[0])
        return rows & row_set(view.listed) if earlier.pointers else rows
    named = [candidates(domain, view, x) for x in earlier.pointers if x[0] != ROW]
    rows = max(named, key=int.bit_count, default=row_set(view.listed))
    if earlier.act.type != "confirm":
        rows = rows & fitting(domain, earlier.conditions) or rows
    if answer.act.type == "reqalts":
        unseen = rows & ~row_set(view.seen)
        return (
            unseen if unseen.bit_count() > 1 or not unseen else unseen | row_set(view.listed[-1:])
        )
    rows &= fitting(domain, answer.conditions) if answer.conditions or answer.ranking else 0
    return row_set(first_rows(domain, rows, answer.ranking, 1)) if answer.ranking else rows


def turned_down(domain: Domain, view: View, turn: Turn) -> int:
    sets = (candidates(domain, view, x) for x in turn.turned_down if x != DESCRIBED)
    return reduce(or_, (rows & row_set(view.listed) or rows for rows in sets), 0)


def _particular(turn: Turn) -> list[Constraint]:
    """Its names, codes and places, each of which stands for one row."""
    return [x for x in turn.pointers if x not in (DESCRIBED, AMONG, ALL)]


def _described(domain: Domain, view: View, turn: Turn) -> list[int]:
    """Both of them, the red one, the cheaper one. Empty if it sounds like a new search."""
    kind, pointers = turn.act.type, turn.pointers
    several = view.in_hand if len(view.in_hand) > 1 else view.listed
    if ALL in pointers or AMONG in pointers:
        return [1 << row for row in several]
    # "How much is the Dell?" and "I'll take the cheapest" point; "how much is the cheapest?" asks.
    pointing = kind in ("choose", "book") or (kind == "request" and not turn.order)
    if DESCRIBED not in pointers and not (pointing and (turn.conditions or turn.ranking)):
        return []
    # In "is the red one waterproof?", only the first condition describes.
    rows = row_set(view.listed) & fitting(
        domain, turn.conditions[: 1 if kind == "confirm" else None]
    )
    if rows and turn.ranking:
        rows = row_set(first_rows(domain, rows, turn.ranking, 1))
    return [rows] if rows.bit_count() == 1 or (rows and DESCRIBED in pointers) else []


def one_if_alike(domain: Domain, rows: int, asked: Sequence[str]) -> int:
    """There is no need to ask which row is meant, if all give the same answer."""
    columns = domain.table.columns
    if not asked or NAME in asked or not columns.keys() >= {*asked} or rows.bit_count() > 50:
        return rows
    answers = {tuple(columns[slot].text(row) for slot in asked) for row in members(rows)}
    return rows & -rows if len(answers) == 1 else rows
