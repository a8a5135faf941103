"""Checking scored acts that come from outside."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap
from typing import Any

from gpdial.dialogue.acts import REFERENCE, ROW, SAME, SORT, TYPE, UNHEARD, Act, Item, NBest
from gpdial.language.understanding.base import check_length, typed_act
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import DONTCARE, Domain
from gpdial.ontology.fields import FIELD
from gpdial.ontology.likeness import LIKE
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError, nearest

MAX_HYPOTHESES = 50
_PSEUDO_SLOTS = ("", TYPE, NAME, SORT, ROW, SAME, UNHEARD, REFERENCE)


def read_nbest(scored: Iterable[Any]) -> NBest:
    """From pairs of an act, or its text, and a confidence."""
    nbest = []
    try:
        for act, confidence in scored:
            if isinstance(confidence, bool) or not 0 <= confidence <= 1:
                raise InputError(f"The confidence of {act} must be from 0 to 1.")
            nbest.append((_read_act(act), float(confidence)))
    except (TypeError, ValueError, AttributeError):
        raise InputError("An n-best list must hold pairs of an act and its confidence.") from None
    if not 0 < len(nbest) <= MAX_HYPOTHESES:
        raise InputError(f"An n-best list must hold from 1 to {MAX_HYPOTHESES} acts.")
    # Trackers scale confidences to a total of 1, which would make a lone doubtful act certain.
    rest = 1 - sum([confidence for _, confidence in nbest])
    return [*nbest, (Act("null"), rest)] if rest > 1e-6 else nbest


def fitted_to(domain: Domain, nbest: NBest) -> NBest:
    """Checked, and in lower case for any column whose slot is named like a booking's field."""
    check_slots(nbest, domain)

    def spelt(slot: str, value: str | None) -> Item:
        column = slot.startswith(FIELD) and slot in domain.slots
        return slot, normalise(value) if column and type(value) is str else value

    return [(act._replace(items=tuple(starmap(spelt, act.items))), p) for act, p in nbest]


def check_slots(nbest: NBest, domain: Domain) -> None:
    """An unknown value is a thing that the domain lacks; an unknown slot is a mistake."""
    for act, _ in nbest:
        for slot, value in act.items + act.excluded:
            known = slot in domain.slots or slot in _PSEUDO_SLOTS
            if not known and all(slot != field.slot for field in domain.fields):
                raise InputError(
                    f"{domain.name} has no slot {slot}. {nearest(slot, domain.requestable)}"
                )
            ordering = slot == SORT and not (value or "").startswith(LIKE)
            if value and value != DONTCARE and (ordering or isinstance(value, Between)):
                _check_ordered(value.removeprefix("-") if slot == SORT else slot, domain)


def _check_ordered(slot: str, domain: Domain) -> None:
    ordered = [x for x, column in domain.table.columns.items() if column.numbers is not None]
    if slot not in ordered:
        raise InputError(f"In {domain.name}, {slot} has no order. {nearest(slot, ordered)}")


@lru_cache(2**12)
def _read_act(given: Any) -> Act:
    """An `Act` is read from its text too, so that it means now what it will once stored."""
    if not isinstance(given, str | Act):
        raise TypeError
    check_length(text := str(given))
    act = typed_act(text)
    if act is None:
        raise InputError(f'{text!r} is not a user act. One looks like inform(area="north").')
    return act
