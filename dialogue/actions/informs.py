"""The system's inform acts: offers, answers, "there is none" and "there are no more"."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from random import Random
from typing import NamedTuple, TypeVar

from gpdial.dialogue.acts import Act, Item
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import DONTCARE, NOTHING, UNKNOWN, Constraints, members
from gpdial.ontology.table import NAME, Entity
from gpdial.support.sampling import pick

T = TypeVar("T")
_BLANK = (None, "", UNKNOWN)


class Style(NamedTuple):
    limit: int  # the most slots that an inform gives
    forthcoming: bool  # it also gives what a person would expect without asking again


def no_match(constraints: Constraints, excluded: Constraints = ()) -> Act:
    concrete = [item for item in constraints if item[1] != DONTCARE]
    return Act("inform", ((NAME, NOTHING), *concrete), tuple(x for x in excluded if x[0] != NAME))


def offer(
    belief: Belief,
    constraints: Constraints,
    style: Style,
    rng: Random,
    prefer: str | None = None,
    avoid: Collection[str] = (),
) -> Act:
    """Describe a match, or say that there is none, or none left."""
    entity = first_match(belief, constraints, rng, prefer, avoid)
    if entity:
        slots = [slot for slot, _ in constraints] + [slot for slot, _ in belief.excluded]
        described = _at_most(
            style.limit, [x for x in dict.fromkeys(slots) if x != NAME and x in entity], rng
        )
        cells = [_cell(belief, entity, slot) for slot in described if entity[slot] not in _BLANK]
        if style.forthcoming:  # "a cheap one, and its phone number" gets both at once
            cells += [
                _cell(belief, entity, s)
                for s in belief.wanted
                if s != NAME and s not in dict(cells)
            ]
        return Act("inform", ((NAME, entity[NAME]), *cells))
    domain = belief.domain
    rows = domain.search(constraints, belief.excluded).rows
    if not rows:
        return no_match(constraints, belief.excluded)
    names = tuple((NAME, domain.entities[row][NAME] or "") for row in members(rows))
    return Act("inform", ((NAME, NOTHING), *_at_most(style.limit, belief.accepted, rng)), names)


def first_match(
    belief: Belief,
    constraints: Constraints,
    rng: Random,
    prefer: str | None = None,
    avoid: Collection[str] = (),
) -> Entity | None:
    """The match named `prefer`, or else the first that is not named in `avoid`."""
    domain = belief.domain
    rows = domain.search(constraints, belief.excluded).rows
    if prefer and (preferred := rows & domain.rows_with(NAME, prefer)):
        return domain.entities[next(members(preferred))]
    candidates: Iterable[int] = members(rows)
    if not belief.excluded and all(value == DONTCARE for _, value in constraints):
        # PyDial answers a query without conditions in random order.
        size = domain.size
        drawn = (int(rng.random() * size) for _ in range(len(avoid) + 1))
        candidates = chain(drawn, candidates)
    for row in candidates:
        if domain.entities[row][NAME] not in avoid:
            return domain.entities[row]
    return None


def answer(belief: Belief, entity: Entity, style: Style, rng: Random) -> Act:
    """Give the slots that the user wants of `entity`, or any one if they want none."""
    domain, slots = belief.domain, belief.wanted
    if style.forthcoming and slots in ([], [NAME]):  # "tell me about it"
        slots = list(domain.constraint_slots[: style.limit])
    slots = slots or [pick([slot for slot in domain.requestable if slot != NAME], rng)]
    cells = [
        _cell(belief, entity, slot) for slot in _at_most(style.limit, slots, rng) if slot != NAME
    ]
    return Act("inform", ((NAME, entity[NAME]), *cells))


def _cell(belief: Belief, entity: Entity, slot: str) -> Item:
    """Of a cell with several tags, the one that is wanted."""
    domain = belief.domain
    if slot in domain.tag_slots and slot in belief.slots:
        wanted = belief.slots[slot].top
        if wanted in domain.position.get(slot, ()) and domain.has(entity, slot, wanted):
            return slot, wanted
    return slot, NOTHING if entity[slot] is None else entity[slot]


def _at_most(limit: int, items: Sequence[T], rng: Random) -> Sequence[T]:
    return items if len(items) <= limit else rng.sample(items, limit)


def subject(belief: Belief) -> str | None:
    """The venue that `inform_byname` speaks of; None if any will do."""
    if not name_heard(belief):
        return belief.venue
    name = belief.slots[NAME].top
    return None if name == DONTCARE else name


def name_heard(belief: Belief) -> bool:
    name = belief.slots[NAME]
    return name.p_top >= name.none
