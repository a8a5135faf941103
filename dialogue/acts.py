"""Dialogue acts and their written form, `type(slot="value",slot!="value",slot<=9,slot)`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from gpdial.ontology.columns.words import normalise
from gpdial.ontology.conditions import AllOf, AnyOf, Between, Condition, quoted, values_in
from gpdial.ontology.domain import NOTHING, Constraint, Constraints
from gpdial.ontology.table import NAME

Item = tuple[str, str | None]  # a bare slot has no value; `="dontcare"` has the slot ""

# Slots of an act that are no column. `mentions` and a booking's fields are others.
TYPE = "type"  # what a user opens with
SORT = "sort"  # a slot to order the rows by; with a minus before it, from the greatest down
ROW = "row"  # a place in the list on show; last, next, other, all, among; shown for "the red one"
SAME = "same"  # a slot whose value is to be taken from what was spoken of before
UNHEARD = "unheard"  # words that the parser could not use
REFERENCE = "reference"  # of a booking
# Values that a dialogue fills in.
IN_HAND = "@this"  # `price<"@this"`: that of the row in hand. `@` and a name is that row's
IN_FORCE = "@also"  # `brand="@also"|"hp"`: the wish that is in force


class ActType(NamedTuple):
    user: bool  # whether a user may say it
    simulated: bool = False  # whether PyDial's recogniser knows it
    system_items: int | None = None  # the fewest items that it has, if the system may say it


# Recognition errors are drawn by position, so the order of this table is part of a seed's result.
ACT_TYPES = {
    "hello": ActType(True, True, 0),
    "thankyou": ActType(True, True),
    "ack": ActType(True, True),
    "bye": ActType(True, True, 0),
    "inform": ActType(True, True, 1),
    "request": ActType(True, True, 1),
    "reqalts": ActType(True, True),
    "reqmore": ActType(True, True, 0),
    "confirm": ActType(True, True, 1),
    "affirm": ActType(True, True),
    "negate": ActType(True, True),
    "deny": ActType(True, True),
    "repeat": ActType(True, True, 0),
    "null": ActType(True, True, 0),
    "restart": ActType(True),
    "silence": ActType(True),
    "help": ActType(True),
    "count": ActType(True),
    "list": ActType(True),
    "options": ActType(True),
    "compare": ActType(True),
    "choose": ActType(True),
    "back": ActType(True),
    "undo": ActType(True),
    "drop": ActType(True),
    "book": ActType(True),
    "cancel": ActType(True),
    "identity": ActType(True),
    "handover": ActType(True, system_items=0),
    "select": ActType(False, system_items=2),
    "confreq": ActType(False, system_items=2),
}
USER_ACT_TYPES = tuple(name for name, kind in ACT_TYPES.items() if kind.user)


class Act(NamedTuple):
    type: str
    items: tuple[Item, ...] = ()
    excluded: Constraints = ()  # the `slot!=value` items

    def __str__(self) -> str:
        parts = [slot if value is None else _written(slot, value) for slot, value in self.items]
        parts += [_written(f"{slot}!", value) for slot, value in self.excluded]
        return f"{self.type}({','.join(parts)})"

    def same_as(self, other: "Act") -> bool:
        """Equality with the items in any order."""
        return self.type == other.type and (
            self == other
            or (
                len(self.items) == len(other.items)
                and set(self.items) == set(other.items)
                and set(self.excluded) == set(other.excluded)
            )
        )

    def named(self) -> str | None:
        """The venue that a system inform offers, `none` if it says that there is none."""
        name = None
        if self.type == "inform":
            for slot, value in self.items:
                if slot == NAME and name != NOTHING:
                    name = value
        return name


@dataclass(slots=True)
class Move:
    """Something the system said, and the summary action behind it if there was one."""

    act: Act
    action: str | None = None


NBest = Sequence[tuple[Act, float]]

HELLO, BYE, NULL, REQMORE = Act("hello"), Act("bye"), Act("null"), Act("reqmore")

_ACT = re.compile(r"([A-Za-z]+)\s*\((.*)\)", re.DOTALL)
_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_ITEM = re.compile(
    rf"([^,=<>]*+)(?:([<>]=?|=)\s*+(?:(?P<listed>{_QUOTED}(?:\s*+[|&]\s*+{_QUOTED})*+)\s*+(?=,|$)"
    r"|(?P<plain>[^,]*+)))?(?:,|$)",
    re.DOTALL,
)


def likeliest(nbest: NBest) -> Act:
    return nbest[0][0] if len(nbest) == 1 else max(nbest, key=lambda scored: scored[1])[0]


def parse_act(text: str) -> Act:
    """Read an act. As in PyDial, text of any other form is `null()`."""
    match = _ACT.fullmatch(text.strip())
    if not match:
        return NULL
    items: list[Item] = []
    excluded: list[Constraint] = []
    for item in _ITEM.finditer(match[2]):
        slot, sign = normalise(item[1]), item[2]
        if not sign:
            items += [(slot, None)] if slot else []
        elif slot.endswith("!"):
            _add(excluded, slot[:-1].rstrip(), sign, _value(item))
        else:
            _add(items, slot, sign, _value(item))
    return Act(match[1].lower(), tuple(items), tuple(excluded))


def _value(item: re.Match[str]) -> str:
    if item["listed"] is None:
        return AnyOf.of(map(normalise, item["plain"].split("|")))
    values = [
        re.sub(r'\\(["\\])', r"\1", x) for x in re.findall(_QUOTED, item["listed"], re.DOTALL)
    ]
    all_of = "&" in re.sub(_QUOTED, "", item["listed"], flags=re.DOTALL)
    return (AllOf if all_of else AnyOf).of(map(normalise, values))


def _add(items: list[Any], slot: str, sign: str, value: str) -> None:
    """Two bounds in a row on one slot are one condition."""
    if sign != "=":
        bounds = [(sign, values_in(value)[0])]
        if items and items[-1][0] == slot and isinstance(items[-1][1], Between):
            bounds = [*items.pop()[1].bounds, *bounds]
        value = Between(bounds)
    items.append((slot, value))


@lru_cache(2**14, typed=True)
def _written(slot: str, value: str) -> str:
    return value.written(slot) if isinstance(value, Condition) else f"{slot}={quoted(value)}"
