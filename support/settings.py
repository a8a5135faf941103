"""Settings that check themselves, whether they come from Python or from a file.

A field's annotation is its rule: `sigma: Annotated[float, real(1e-3)]`. A plain `bool`, `int`,
`float`, `str` or class needs none.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from configparser import ConfigParser
from dataclasses import dataclass, fields
from functools import cache
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

from .errors import InputError, nearest

T = TypeVar("T")
MAX_COUNT = 10**9
_WHOLE = (int, Integral)  # `int` alone is quick to test


@dataclass(frozen=True)
class Rule:
    """`check` gives a value in its usual form, or raises ValueError with what it expected."""

    check: Callable[[Any], Any]
    parse: Callable[[str], Any] = str  # leaves text that it cannot convert for `check` to refuse

    def read(self, text: str) -> Any:
        return self.check(self.parse(text))

    def require(self, name: str, value: T) -> T:
        """Check an argument that a program gave."""
        try:
            checked: T = self.check(value)
        except ValueError as error:
            raise InputError(f"{name} = {value!r:.80} cannot be used. {error}") from None
        return checked


def _check_boolean(value: Any) -> bool:
    # NumPy's booleans are no subclass of Python's.
    if type(value).__name__ != "bool":
        raise ValueError("It must be True or False.")
    return bool(value)


BOOLEAN = Rule(_check_boolean, lambda text: ConfigParser.BOOLEAN_STATES.get(text.lower(), text))


def whole(low: int = 0, high: int = MAX_COUNT) -> Rule:
    def check(value: Any) -> int:
        if isinstance(value, bool) or not (isinstance(value, _WHOLE) and low <= int(value) <= high):
            raise ValueError(f"It must be a whole number from {low:,} to {high:,}.")
        return int(value)

    def parse(text: str) -> int | str:
        digits = re.fullmatch(r"\s*([+-]?\d{1,30})(\.0*)?\s*", text)
        return int(digits[1]) if digits else text

    return Rule(check, parse)


def real(low: float = -1e6, high: float = 1e6) -> Rule:
    def check(value: Any) -> float:
        if isinstance(value, bool) or not (isinstance(value, Real) and low <= float(value) <= high):
            raise ValueError(f"It must be a number from {low:g} to {high:g}.")
        return int(value) if isinstance(value, Integral) else float(value)

    def parse(text: str) -> float:
        try:
            return float(text)
        except ValueError:
            return math.nan

    return Rule(check, parse)


def one_of(choices: Iterable[str]) -> Rule:
    """In any case."""
    spellings = {choice.lower(): choice for choice in choices}

    def check(value: Any) -> str:
        if str(value).lower() not in spellings:
            raise ValueError(nearest(str(value), spellings.values()))
        return spellings[str(value).lower()]

    return Rule(check)


def instance(kind: type) -> Rule:
    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise ValueError(f"It must be {'text' if kind is str else f'a {kind.__name__}'}.")
        return value

    return Rule(check)


def several(rule: Rule, length: int | None = None) -> Rule:
    """A tuple. In a file, commas or line breaks separate its members."""

    def check(values: Any) -> tuple[Any, ...]:
        if not isinstance(values, tuple | list) or length not in (None, len(values)):
            raise ValueError(f"It must be a list{f' of {length}' if length else ''}.")
        return tuple(map(rule.check, values))

    def parse(text: str) -> list[Any]:
        members = [rule.parse(x.strip()) for x in re.split("[,\n]", text) if x.strip()]
        if not members:
            raise ValueError("It must list at least one.")
        return members

    return Rule(check, parse)


SEED, PROBABILITY = whole(0, 2**63), real(0, 1)
Probability = Annotated[float, PROBABILITY]
Positive = Annotated[float, real(1e-6)]
Count = Annotated[int, whole(1)]
Whole = Annotated[int, whole()]
Percent = Annotated[int, whole(0, 100)]
Names = Annotated[tuple[str, ...], several(instance(str))]

_PLAIN: Mapping[Any, Rule] = {
    bool: BOOLEAN,
    int: whole(-MAX_COUNT),
    float: real(),
    Any: Rule(lambda value: value),
}


def rule_for(annotation: Any) -> Rule:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return next((x for x in arguments if isinstance(x, Rule)), None) or rule_for(arguments[0])
    if origin in (Union, UnionType):
        rule = rule_for(next(kind for kind in arguments if kind is not NoneType))
        return Rule(lambda value: None if value is None else rule.check(value), rule.parse)
    if origin in (tuple, list) and arguments:
        return several(rule_for(arguments[0]))
    kind = origin or annotation
    return _PLAIN.get(kind) or (instance(kind) if isinstance(kind, type) else _PLAIN[Any])


@cache
def rules_of(kind: type) -> dict[str, Rule]:
    annotations = get_type_hints(kind, include_extras=True)
    return {field.name: rule_for(annotations[field.name]) for field in fields(kind)}


@dataclass(frozen=True)
class Settings:
    """The base of every frozen dataclass of settings."""

    def __post_init__(self) -> None:
        kind: type = type(self)
        for name, rule in rules_of(kind).items():
            value = rule.require(f"{kind.__name__}.{name}", getattr(self, name))
            object.__setattr__(self, name, value)
        if conflict := self.conflict():
            raise InputError(conflict)

    def conflict(self) -> str | None:
        """Why the fields do not go together, if they do not. It names them in `backticks`."""
        return None
