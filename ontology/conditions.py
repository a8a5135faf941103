"""Conditions: the wishes about a slot that are more than one plain value.

A condition stands wherever a value does, in acts, beliefs and queries. It is a `str`, so that it
can be hashed, sorted and shown like one, and its text is how an act writes it.
"""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

COMPARISONS: Mapping[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
# A number's place among those of the rows that meet the other wishes: which third it is in.
LEVELS = {"cheap": 0, "low": 0, "moderate": 1, "medium": 1, "expensive": 2, "high": 2}


def quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Condition(str):
    def written(self, slot: str) -> str:
        return f"{slot}={self}"


class _Several(Condition):
    values: tuple[str, ...]
    mark: str

    def __new__(cls, values: Iterable[str]) -> Self:
        values = tuple(dict.fromkeys(values))
        made = super().__new__(cls, cls.mark.join(map(quoted, values)))
        made.values = values
        return made

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.values,)

    @classmethod
    def of(cls, values: Iterable[str]) -> str:
        """One value alone stays plain."""
        distinct = tuple(dict.fromkeys(values))
        return distinct[0] if len(distinct) == 1 else cls(distinct)


class AnyOf(_Several):
    """`brand="dell"|"hp"`."""

    mark = "|"


class AllOf(_Several):
    """`genre="action"&"comedy"`, of tags or of words in a text."""

    mark = "&"


class Between(Condition):
    """`price>=100,price<200`: a lower bound, an upper one, or both."""

    bounds: tuple[tuple[str, str], ...]

    def __new__(cls, bounds: Iterable[tuple[str, str]]) -> Self:
        """Of two bounds on one side, the later holds."""
        sides = {sign[0]: (sign, value) for sign, value in bounds}
        kept = tuple(sides[side] for side in "><" if side in sides)
        made = super().__new__(cls, " ".join(sign + _bare(value) for sign, value in kept))
        made.bounds = kept
        return made

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.bounds,)

    def written(self, slot: str) -> str:
        return ",".join(slot + sign + _bare(value) for sign, value in self.bounds)


def values_in(condition: str) -> tuple[str, ...]:
    return condition.values if isinstance(condition, _Several) else (condition,)


def _bare(value: str) -> str:
    return value if re.fullmatch(r"-?\d+(\.\d+)?", value) else quoted(value)
