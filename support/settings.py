"""Readers of option values. Each raises ValueError with what it expected."""

import math
import re
from collections.abc import Callable, Iterable
from configparser import ConfigParser

from .errors import nearest

MAX_COUNT = 10**9


def text(value: str) -> str:
    return value


def boolean(value: str) -> bool:
    if value.lower() not in ConfigParser.BOOLEAN_STATES:
        raise ValueError(f"It must be True or False. {nearest(value, ['True', 'False'])}")
    return ConfigParser.BOOLEAN_STATES[value.lower()]


def whole(low: int = 0, high: int = MAX_COUNT) -> Callable[[str], int]:
    def read(value: str) -> int:
        if not re.fullmatch(r"[+-]?\d{1,30}(\.0*)?", value) or not (
            low <= (number := int(value.partition(".")[0])) <= high
        ):
            raise ValueError(f"It must be a whole number from {low} to {high:,}.")
        return number

    return read


def real(low: float = -1e6, high: float = 1e6) -> Callable[[str], float]:
    def read(value: str) -> float:
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            raise ValueError(f"It must be a number from {low:g} to {high:g}.")
        return number

    return read


def one_of(choices: Iterable[str]) -> Callable[[str], str]:
    """In any case."""
    spellings = {choice.lower(): choice for choice in choices}

    def read(value: str) -> str:
        if value.lower() not in spellings:
            raise ValueError(nearest(value, spellings.values()))
        return spellings[value.lower()]

    return read


def names(value: str) -> tuple[str, ...]:
    """A list that commas or line breaks separate."""
    listed = tuple(dict.fromkeys(name.strip() for name in re.split("[,\n]", value) if name.strip()))
    if not listed:
        raise ValueError("It must list at least one name.")
    return listed


def patience(value: str) -> tuple[int, int]:
    """`n`, or `low,high` with high excluded."""
    low, *rest = (whole(1, 1000)(part.strip()) for part in value.strip("[]()").split(","))
    if len(rest) > 1 or (rest and rest[0] <= low):
        raise ValueError("It must be one number, or low,high with high above low and excluded.")
    return low, rest[0] if rest else low + 1


NEURAL_POLICIES = (
    "dqn", "a2c", "enac", "bdqn", "acer", "tracer", "concrete", "bootstrapped", "dropout",
    "feudal", "feudalac", "feudalgain",
)  # fmt: skip
POLICY_TYPES = ("hdc", "gp", "generic")


def policy_type(value: str) -> str:
    if value.lower() in NEURAL_POLICIES:
        raise ValueError(
            f"{value} is one of PyDial's neural policies, which gpdial does not have. "
            "Use gp, hdc or a class of your own."
        )
    return value if re.fullmatch(r"\w+(\.\w+)+", value) else one_of(POLICY_TYPES)(value)
