"""Units and currencies, and converting between those of one dimension."""

from functools import lru_cache
from typing import NamedTuple

from .words import COLUMN_ENGLISH, comma_separated

MONEY = "money"
MULTIPLIERS: dict[str, float] = COLUMN_ENGLISH["multipliers"]


class Unit(NamedTuple):
    symbol: str
    dimension: str
    size: float = 1.0

    def convert(self, number: float, other: "Unit") -> float | None:
        """None unless the two measure the same thing. Currencies have no rate of exchange."""
        if self.symbol == other.symbol:
            return number
        if self.dimension != other.dimension or self.dimension == MONEY:
            return None
        return float(f"{number * self.size / other.size:.12g}")


def _units() -> dict[str, Unit]:
    units = {}
    for dimension, table in COLUMN_ENGLISH["units"].items():
        for symbol, (size, others) in table.items():
            for name in (symbol.lower(), *comma_separated(others)):
                units[name] = Unit(symbol, dimension, size)
                if len(name) > 1:
                    units.setdefault(f"{name}s", units[name])
    for sign, others in COLUMN_ENGLISH["currencies"].items():
        units |= dict.fromkeys((sign.lower(), *comma_separated(others)), Unit(sign, MONEY))
    return units


UNITS = _units()


@lru_cache(2**10)
def unit_named(name: str) -> Unit:
    """A word that is no known unit, such as "seats", is a dimension of its own."""
    word = name.lower()
    return UNITS.get(word) or UNITS.get(word.rstrip(".")) or Unit(name, word.removesuffix("s"))


def with_unit(number: float, symbol: str) -> str:
    """As people write it: £1,200, 16 GB, 15%. A plain number under 10,000 may be a year."""
    money = bool(symbol) and unit_named(symbol).dimension == MONEY
    digits = f"{number:,.12g}" if money or abs(number) >= 10_000 else f"{number:.12g}"
    if money and len(digits.partition(".")[2]) == 1:
        digits += "0"
    if money and not symbol.isalpha():
        return symbol + digits
    return digits + symbol if symbol == "%" else f"{digits} {symbol}".strip()
