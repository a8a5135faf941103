"""Turning what a person says into wishes that stand alone, which is all that a tracker takes."""

import math
from itertools import islice

from gpdial.dialogue.acts import IN_FORCE, IN_HAND, SORT, Act, Item
from gpdial.dialogue.belief import Belief
from gpdial.ontology.columns.column import Column
from gpdial.ontology.conditions import AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import DONTCARE, Constraint, members
from gpdial.ontology.ranking import Wish
from gpdial.ontology.table import NAME

from .references import candidates, turned_down
from .turn import Turn, order_of
from .view import View

MOST_TURNED_DOWN = 50  # rows that share a name
_TRACKED = ("inform", "request", "reqalts", "affirm", "negate", "deny", "restart", "hello", "bye")


def standing_act(turn: Turn, belief: Belief, view: View) -> Act:
    """The turn with "cheaper", "that too" and "not the first" spelt out."""
    domain, held = belief.domain, dict(belief.accepted)
    items: list[Item] = []
    excluded: list[Constraint] = []
    for wish in turn.wishes:
        value = _against_rows(wish, belief, view) if order_of(wish) else wish.value
        if value and wish.unwanted:
            excluded.append((wish.slot, value))
        elif value:
            column = domain.table.columns.get(wish.slot)
            items.append((wish.slot, _joined(value, held.get(wish.slot), column)))
    named = dict(items)
    if view.reverting and turn.searches:
        items += [item for item in view.reverting.items if item[0] not in named]
    # A price and a price range are one wish, so the later replaces the earlier.
    for pair in domain.binned.items():
        for said, other in (pair, pair[::-1]):
            if said in named and other not in named and (other in held or other in domain.values):
                items.append((other, DONTCARE))
    ordered = belief.order.removeprefix("-")
    # "Cheaper" with nothing to compare with can only ask for an order.
    if turn.order or (turn.ranking and turn.ranking.removeprefix("-") not in named):
        items.append((SORT, turn.ranking or turn.order))
    elif any(v == DONTCARE and domain.binned.get(s, s) == ordered for s, v, _ in turn.wishes):
        items.append((SORT, DONTCARE))
    rows = islice(members(turned_down(domain, view, turn)), MOST_TURNED_DOWN)
    excluded += [(NAME, domain.entities[row][NAME] or "") for row in rows]
    items += [(slot, None) for slot in turn.asked if slot in domain.requestable]
    items += [item for item in turn.act.items if item == ("", DONTCARE)]
    kind = turn.act.type
    if (items or excluded) and kind not in _TRACKED:
        kind = "inform"
    if turn.asked and kind == "inform":
        kind = "request"
    return Act(kind, tuple(items), tuple(excluded))


def _against_rows(wish: Wish, belief: Belief, view: View) -> str | None:
    """ "Cheaper" means cheaper than all in hand. With none, only its order is left."""
    assert isinstance(wish.value, Between)
    (sign, other), column = wish.value.bounds[0], belief.domain.table.columns[wish.slot]
    in_hand = view.in_hand
    if other != IN_HAND:
        named = candidates(belief.domain, view, (NAME, other.removeprefix("@")))
        in_hand = tuple(islice(members(named), MOST_TURNED_DOWN))
    numbers = [x for row in in_hand if not math.isnan(x := column.by_row.item(row))]
    if not numbers:
        return None
    return Between([(sign, column.value_at((min if sign.startswith("<") else max)(numbers)))])


def _joined(new: str, old: str | None, column: Column | None) -> str:
    """A bound keeps the other end, unless they cross. A value replaces, unless it is added."""
    if isinstance(new, AnyOf | AllOf) and IN_FORCE in new.values:
        kept = (
            values_in(old) if old not in (None, DONTCARE) and not isinstance(old, Between) else ()
        )
        return new.of([*kept, *(value for value in new.values if value != IN_FORCE)])
    if isinstance(new, Between) and isinstance(old, Between) and column:
        both = Between([*old.bounds, *new.bounds])
        ends = [x for _, value in both.bounds if (x := column.number_of(value)) is not None]
        return both if len(ends) == 2 and ends[0] < ends[1] else new
    return new
