"""Reading a column of quantities. A cell's meaning may depend on the others': 1.200, 5m, 80p."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from gpdial.support.errors import InputError

from .units import MONEY, MULTIPLIERS, UNITS, Unit, unit_named
from .words import COLUMN_ENGLISH, heading_says, heading_words

_SIGNS = "|".join(
    re.escape(name)
    for name, unit in sorted(UNITS.items(), key=lambda x: -len(x[0]))
    if unit.dimension == MONEY
)
_DIGITS = r"\d(?:[\d.,]|['’ ](?=\d{3}\b))*+|\.\d+"
_AMOUNT = re.compile(
    rf"(?:(?:~|from|approx\.?|about|ca?\.)\s*)?(?P<minus>[-−(])?(?P<sign>{_SIGNS})?\s*"
    rf"(?P<minus2>[-−])?\+?(?P<digits>{_DIGITS})(?P<power>e[-+]?0?\d{{1,2}}\b)?\+?\)?\s*"
    rf"(?P<times>(?:{'|'.join(MULTIPLIERS)})\b(?!/h))?\s*"
    r"""(?P<unit>km/h|sq\.? ?(?:ft|m)|square \w+|m2|ft2|per cent"""
    r"""|[^\W\d_]{1,12}\.?|[^\w\s/+-]{1,2})??"""
    r"\s*(?P<per>(?:/|per |an? )\s*(?:[a-z]{1,12}|5|10|100)|pp|pcm|pw|pa|each)?\+?"
)
_PARTS = re.compile(r"""(\d+(?:\.\d+)?)\s*([a-z]+|['"])[\s,]*(?:and )?""")
_CLOCK = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?")
_PLAIN = re.compile(r"-?\d{1,15}(?:\.(?:\d\d?|\d{4,}))?")  # the same under any convention
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(\{mark}\d\d)*(\{mark}\d{{3}})+") for mark in ".,"}
_SPACERS, _DECIMAL = re.compile("['’ ]"), re.compile(r"\d{1,15}\.\d*")
_NO_UNIT = Unit("", "")
# Units that in a heading are more often plain words.
_ALSO_WORDS = frozenset(("in", "year", "yr", "month", "day", "week", "hour", "ha", "mo", "second"))


class Numbers(NamedTuple):
    by_cell: dict[int, float]  # without the cells that are no quantity of this kind
    unit: str
    decimal: str | None  # the mark, if these cells prove it


class _Amount(NamedTuple):
    digits: str | float  # text until the column's decimal mark is known
    factor: float
    unit: Unit
    per: str = ""  # "a night"


def read_numbers(
    cells: Mapping[int, str], typed: Mapping[int, Any], heading: str, decimal: str | None
) -> Numbers:
    """`decimal` settles a column whose own cells leave the mark in doubt."""
    prices = heading_says(heading, "price") or any(
        re.match(r"[£$€¥₹]\s?\d", cell) for cell, _ in zip(cells.values(), range(200))
    )
    context = _Context(prices, heading, any(x[-1:] in "kK" for x in cells.values()))
    amounts = {}
    if prices and any(cell.lower().endswith(" cr") for cell in cells.values()):  # else credits
        cells = {place: re.sub(r"(?i) cr$", " crore", cell) for place, cell in cells.items()}
    for place, cell in cells.items():
        if amount := _stored(typed[place], cell) if place in typed else context.amount(cell):
            amounts[place] = amount
    mark, proved = _decimal_mark(amounts, cells, heading, decimal, prices)
    stated, scale = _heading_unit(heading)
    units = Counter(x.unit for x in amounts.values() if x.unit != _NO_UNIT)
    # One stray "3.0M" among a thousand counts does not make them metres.
    usual = 20 * units.total() >= len(amounts) or any(x.dimension == MONEY for x in units)
    unit = units.most_common(1)[0][0] if units and usual else stated
    periods = Counter(x.per for x in amounts.values() if x.per)
    period = periods.most_common(1)[0][0] if periods else ""
    # Among 8 GB and 1 TB, a bare 512 could be either.
    bare_is_clear = sum(x.dimension == unit.dimension != MONEY for x in units) < 2
    by_cell = {}
    for place, (digits, factor, own, per) in amounts.items():
        number = _with_either_mark(digits, mark) if isinstance(digits, str) else digits
        if number is None or per not in ("", period):
            continue
        if factor != 1 or scale != 1:
            number = float(f"{number * factor * scale:.12g}")
        if own is not _NO_UNIT:
            number = _converted(number, own, unit)
        if number is not None and (own is not _NO_UNIT or bare_is_clear):
            by_cell[place] = number
    return Numbers(by_cell, unit.symbol, proved)


def read_number(text: str, unit: str) -> float | None:
    """One quantity from an act, such as `200`, `1.5k` or `1 TB`, in a column's unit."""
    amount = _Context(bool(unit) and unit_named(unit).dimension == MONEY, "", False).amount(text)
    if amount is None:
        return None
    digits = amount.digits
    number = _with_mark(digits, ".") if isinstance(digits, str) else digits
    if number is None or not unit or amount.unit is _NO_UNIT:
        return number and number * amount.factor
    return _converted(number * amount.factor, amount.unit, unit_named(unit))


def _converted(number: float, own: Unit, unit: Unit) -> float | None:
    same_word = own.dimension == unit.dimension and own.symbol.lower().startswith(own.dimension)
    return number if same_word else own.convert(number, unit)


class _Context:
    """What the column says about the letters in a cell."""

    def __init__(self, prices: bool, heading: str, has_thousands: bool) -> None:
        self._prices = prices
        words = heading_words(heading)
        self._durations = heading_says(heading, "duration") and "length" not in words
        self._durations |= "time" in words
        self._m_is_million = prices or has_thousands
        self._clock_minutes = {"length", "pace", "lap"}.isdisjoint(words)

    def amount(self, cell: str) -> _Amount | None:
        if _PLAIN.fullmatch(cell):
            return _Amount(float(cell), 1, _NO_UNIT)
        if len(cell) > 40:
            return None
        text = unicodedata.normalize("NFKC", cell).lower().removesuffix(",-").removesuffix(".-")
        if self._prices and text in COLUMN_ENGLISH["free"]:
            return _Amount(0.0, 1, _NO_UNIT)
        if clock := _CLOCK.fullmatch(text):
            first, second, third = (int(part or 0) for part in clock.groups())
            minutes = first * 60 + second + third / 60
            return _Amount(
                minutes / (1 if clock[3] or self._clock_minutes else 60), 1, UNITS["min"]
            )
        if not (match := _AMOUNT.fullmatch(text)):
            return _sum_of_parts(text)
        factor = MULTIPLIERS.get(match["times"], 1) * float(f"1{match['power'] or ''}")
        if match["minus2"] or match["minus"] in ("-", "−") or (match["minus"] and ")" in text):
            factor = -factor
        word, unit = match["unit"], _NO_UNIT
        if self._prices and word in ("p", "c", "¢", "pence", "cents"):
            factor, word = factor / 100, None
        elif word in ("m", "b") and self._m_is_million:
            factor, word = factor * (1e6 if word == "m" else 1e9), None
        elif word == "m" and self._durations:
            word = "min"
        if word := match["sign"] or word:
            unit = unit_named(word)
        return _Amount(match["digits"].rstrip(".,"), factor, unit, _period(match["per"] or ""))


@lru_cache(2**8)
def _period(per: str) -> str:
    word = re.sub(r"^(/|per |an? )\s*", "", per)
    return {"pcm": "month", "mo": "month", "pw": "week", "pa": "year", "each": ""}.get(word, word)


def _sum_of_parts(text: str) -> _Amount | None:
    """1h 30m, or 5 ft 10 in."""
    parts = _PARTS.findall(text)
    if len(parts) < 2 or _PARTS.sub("", text):
        return None
    first = unit_named(parts[0][1])
    units = [
        UNITS["min"] if (x, first.dimension) == ("m", "time") else unit_named(x) for _, x in parts
    ]
    if (
        any(unit.dimension != first.dimension for unit in units)
        or first.symbol.lower() not in UNITS
    ):
        return None
    total = sum(float(digits) * unit.size for (digits, _), unit in zip(parts, units))
    return _Amount(total / units[-1].size, 1, units[-1])


def _stored(value: Any, shown: str) -> _Amount | None:
    """A number that the file itself typed. What is shown gives only its unit."""
    if isinstance(value, timedelta):
        return _Amount(value.total_seconds() / 60, 1, UNITS["min"])
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        return None
    unit = UNITS.get(re.sub(r"[-−+\d.,()\s]", "", shown).lower(), _NO_UNIT)
    return _Amount(float(value), 100 if unit.symbol == "%" else 1, unit)


def _heading_unit(heading: str) -> tuple[Unit, float]:
    """From `Weight (kg)`, `weight_kg` or `Price (£k)`: the unit, and what the cells count in."""
    noted = " ".join(re.findall(r"[(\[](.*?)[)\]]", heading)).lower()
    if "/" in heading:  # a rate, such as g/l, converts to nothing
        return _NO_UNIT, 1.0
    words = re.findall(r"[^\W\d_]+|[£$€¥₹%]", noted)
    scale = next((MULTIPLIERS[word] for word in words if word in MULTIPLIERS), 1.0)
    words = [word for word in words if word != "in" or noted == "in"]
    ends = heading_words(heading)
    words += [
        x
        for x in (*ends[1:][-1:], *(x for x in ends[:1] if x != "min"))
        if len(x) > 1 and x not in _ALSO_WORDS
    ]
    words += re.findall("[£$€¥₹%]", heading)
    return next((UNITS[word] for word in words if word in UNITS), _NO_UNIT), scale


def _decimal_mark(
    amounts: Mapping[int, _Amount],
    cells: Mapping[int, str],
    heading: str,
    given: str | None,
    prices: bool,
) -> tuple[str, str | None]:
    """The mark to read by, and the one that the cells prove, if they do."""
    marked = {at: x.digits for at, x in amounts.items() if isinstance(x.digits, str)}
    fits = {at: [m for m in ".," if _with_mark(x, m) is not None] for at, x in marked.items()}
    votes = Counter(marks[0] for marks in fits.values() if len(marks) == 1)
    votes["."] += sum(
        "." in cells[at] for at in amounts.keys() - marked.keys() if _PLAIN.fullmatch(cells[at])
    )
    if +votes:
        return votes.most_common(1)[0][0], votes.most_common(1)[0][0]
    dotted = [at for at, digits in marked.items() if "." in digits and fits[at]]
    # Thousands leave some numbers without a mark. Three decimals in every cell do not.
    if not given and dotted and (prices or len(dotted) < len(amounts)):
        digits = marked[dotted[0]]
        raise InputError(
            f"In the column {heading}, {cells[dotted[0]]} could be {_with_mark(digits, '.'):g} or "
            f"{_with_mark(digits, ','):g}. Say which with --decimal . or --decimal ,"
        )
    return given or ".", None


def _with_either_mark(digits: str, usual: str) -> float | None:
    """Among 1.5 and 2.25, a 0,75 can mean only one thing."""
    number = _with_mark(digits, usual)
    return _with_mark(digits, "," if usual == "." else ".") if number is None else number


def _with_mark(digits: str, mark: str) -> float | None:
    """The number, if the digits make one with this decimal mark."""
    grouping = "," if mark == "." else "."
    whole, _, fraction = _SPACERS.sub("", digits).partition(mark)
    if grouping in whole and not _GROUPED[grouping].fullmatch(whole):
        return None
    number = f"{whole.replace(grouping, '') or 0}.{fraction}"
    return float(number) if _DECIMAL.fullmatch(number) else None
