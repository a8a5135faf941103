"""A user's act, sorted into its wishes, the rows that it points at, and the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gpdial.dialogue.acts import IN_FORCE, IN_HAND, REFERENCE, ROW, SAME, SORT, UNHEARD, Act, Item
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import LEVELS, AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import DONTCARE, Constraint, Constraints, Domain
from gpdial.ontology.fields import FIELD
from gpdial.ontology.likeness import LIKE
from gpdial.ontology.ranking import Wish
from gpdial.ontology.table import NAME

_PYDIAL_LACKS = ("count", "list", "options", "compare", "choose", "book")


@dataclass
class Turn:
    act: Act
    wishes: list[Wish] = field(default_factory=list)  # with "don't care"
    order: str = ""
    pointers: list[Constraint] = field(default_factory=list)  # names, codes and places in a list
    turned_down: list[Constraint] = field(default_factory=list)  # the same
    asked: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)  # of a booking
    unheard: list[str] = field(default_factory=list)

    @property
    def conditions(self) -> list[Wish]:
        """The wishes that a row either meets or not, whatever else is on show."""
        own = (x for x in self.wishes if x.value != DONTCARE and not order_of(x))
        return [x._replace(value=_alone(x.value)) for x in own]

    @property
    def ranking(self) -> str:
        """The order that is asked for, by "the cheapest" or by "cheaper"."""
        if self.order == DONTCARE or self.order.startswith(LIKE):
            return ""
        return self.order or next(filter(None, map(order_of, self.wishes)), "")

    @property
    def searches(self) -> bool:
        return bool(self.wishes or self.order or self.turned_down)


def sort_act(act: Act, domain: Domain, recall: Callable[[str], str | None]) -> Turn:
    """`recall` gives the value that a slot had in what was spoken of before."""
    turn, items = Turn(act), list[Item]()
    for slot, value in act.items:
        if slot == SAME and value:
            same = recall(value)
            label = value.removeprefix(FIELD).replace("_", " ")
            items.append((value, same) if same else (UNHEARD, f"the same {label}"))
        else:
            items.append((slot, value))
    for slot, value in items:
        if value is None:
            turn.asked += [slot] if slot in domain.slots or slot == REFERENCE else []
        elif _points(domain, slot, value):
            turn.pointers += [(slot, x) for x in values_in(value) if x != IN_FORCE]
        elif slot in domain.slots:
            turn.wishes += [Wish(slot, value)] if slot != NAME else []
        elif slot == SORT:
            turn.order = value
        elif slot == UNHEARD:
            turn.unheard.append(value)
        elif slot.startswith(FIELD):
            turn.details[slot] = value
    for slot, value in act.excluded:
        if _points(domain, slot, value):
            turn.turned_down.append((slot, value))
        elif slot in domain.slots:
            turn.wishes.append(Wish(slot, value, True))
    return turn


def order_of(wish: Wish) -> str:
    """The order that a wish such as "cheaper than that" implies, or nothing for any other."""
    if not isinstance(wish.value, Between) or not wish.value.bounds[0][1].startswith("@"):
        return ""
    return wish.slot if wish.value.bounds[0][0].startswith("<") else f"-{wish.slot}"


def as_pydial_has_it(act: Act, domain: Domain) -> Act:
    """Without what only a bot with manners can answer."""

    def is_plain(slot: str, value: str | None) -> bool:
        own = slot in (SORT, ROW, SAME, UNHEARD, REFERENCE) or slot.startswith(FIELD)
        return (slot in domain.slots or not own) and IN_HAND not in (value or "")

    items = tuple(
        (slot, value and _alone(value)) for slot, value in act.items if is_plain(slot, value)
    )
    if order := sort_act(act, domain, lambda slot: None).ranking:
        items += _end_bin(order, domain)
    excluded = tuple(item for item in act.excluded if is_plain(*item))
    if act.type in _PYDIAL_LACKS or (act.items and not items):
        asks = any(value is None for _, value in items)
        return Act(
            "request" if asks else "inform" if items or excluded else "null", items, excluded
        )
    return Act(act.type, items, excluded)


def _end_bin(order: str, domain: Domain) -> Constraints:
    """PyDial has no orders, so "the cheapest" can only be the cheap price range."""
    level, source = (2, order[1:]) if order.startswith("-") else (0, order)
    slots = (x for x in domain.constraint_slots if source in (x, domain.binned.get(x)))
    return tuple(
        (x, value) for x in slots for value in domain.values[x] if LEVELS.get(value) == level
    )


def _alone(value: str) -> str:
    """Without the wish in force that it was to be added to."""
    if isinstance(value, AnyOf | AllOf):
        return value.of(x for x in value.values if x != IN_FORCE)
    return value


def _points(domain: Domain, slot: str, value: str) -> bool:
    column = domain.table.columns.get(slot)
    code = column and column.type == ColumnType.CODE and slot not in domain.values
    return value != DONTCARE and bool(code or slot == NAME or (slot == ROW and not column))
