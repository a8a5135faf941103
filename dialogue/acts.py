"""Dialogue acts and their written form, `type(slot="value",slot!="value",slot)`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gpdial.ontology.columns.words import normalise
from gpdial.ontology.domain import NOTHING, Constraints
from gpdial.ontology.table import NAME

Item = tuple[str, str | None]  # a bare slot has no value; `="dontcare"` has the slot ""
TYPE = "type"  # the pseudo-slot that a user opens with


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
    "select": ActType(False, system_items=2),
    "confreq": ActType(False, system_items=2),
}
USER_ACT_TYPES = tuple(name for name, kind in ACT_TYPES.items() if kind.user)


class Act(NamedTuple):
    type: str
    items: tuple[Item, ...] = ()
    excluded: Constraints = ()  # the `slot!=value` items

    def __str__(self) -> str:
        parts = [slot if value is None else f"{slot}={_quote(value)}" for slot, value in self.items]
        parts += [f"{slot}!={_quote(value)}" for slot, value in self.excluded]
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
_ITEM = re.compile(
    r'([^,=]*+)(?:(=)\s*+(?:"((?:[^"\\]|\\.)*+)"\s*+(?=,|$)|([^,]*+)))?(?:,|$)', re.DOTALL
)


def likeliest(nbest: NBest) -> Act:
    return nbest[0][0] if len(nbest) == 1 else max(nbest, key=lambda scored: scored[1])[0]


def parse_act(text: str) -> Act:
    """Read an act. As in PyDial, text of any other form is `null()`."""
    match = _ACT.fullmatch(text.strip())
    if not match:
        return NULL
    items: list[Item] = []
    excluded = []
    for left, equals, quoted, plain in _ITEM.findall(match[2]):
        slot, value = normalise(left), normalise(plain or re.sub(r'\\(["\\])', r"\1", quoted))
        if equals and slot.endswith("!"):
            excluded.append((slot[:-1].rstrip(), value))
        elif equals or slot:
            items.append((slot, value if equals else None))
    return Act(match[1].lower(), tuple(items), tuple(excluded))


def _quote(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
