"""An amount as numbers of a column, and the condition that it makes there."""

import datetime
import math

from gpdial.language.glossary import label_words
from gpdial.language.words import COUNTED
from gpdial.ontology.columns.column import Column, ColumnType
from gpdial.ontology.columns.times import WEEKDAYS, weekdays_between
from gpdial.ontology.columns.units import MONEY, UNITS, unit_named
from gpdial.ontology.columns.words import heading_says
from gpdial.ontology.conditions import AnyOf, Between
from gpdial.ontology.domain import Constraint, Domain

from .bounds import Amount
from .quantities import Quantity, in_year, minutes_of
from .spans import Span

ABOUT = 0.1  # how far "about" reaches, as a share of the number
_BEFORE_TIMES = (
    "at", "by", "after", "before", "around", "about", "until", "from", "between", "earlier than",
    "later than",
)  # fmt: skip
_YEAR_WORDS = frozenset(
    ("year", "yr", "vintage", "built", "released", "published", "founded", "opened")
)


def as_numbers_of(
    column: Column, amount: Amount, clause: list[Span], asked: bool, today: datetime.date
) -> list[Quantity]:
    """Empty if the column cannot hold them. `asked` says that the question was about it."""
    if column.type == ColumnType.NUMBER:
        converted = [_in_unit(column, x) for x in amount.quantities]
    elif column.type == ColumnType.TIME:
        before = amount.word or clause[max(0, amount.start - 1)].text
        timed = (
            (asked and len(clause) < 6 and before != "for")
            or before in _BEFORE_TIMES
            or amount.sign == "between"
        )
        timed &= COUNTED.isdisjoint(x.text for x in clause[amount.end : amount.end + 1])
        converted = [_as_time(column, x, timed) for x in amount.quantities]
    else:
        converted = [_as_day(column, x, today) for x in amount.quantities]
    return [x for x in converted if x] if all(converted) else []


def _in_unit(column: Column, quantity: Quantity) -> Quantity | None:
    unit, own, scale = quantity.unit, unit_named(column.unit) if column.unit else None, 1.0
    if quantity.type != ColumnType.NUMBER:
        return None
    if unit and own and quantity.vague and own.dimension == "mass":
        unit = UNITS["lb"]
    if unit and own and (unit.symbol or own.dimension != MONEY):
        scale = unit.convert(1, own) or 0
    elif unit and not own and (unit.dimension == MONEY) != is_money(column):
        return None
    if not own and 50 * column.span[1] < quantity.low <= 2000 * column.span[1] and is_money(column):
        scale = 0.001  # the table counts in thousands
    low, high = (float(f"{x * scale:.9g}") for x in (quantity.low, quantity.high))
    return quantity._replace(low=low, high=high) if scale else None


def _as_time(column: Column, quantity: Quantity, timed: bool) -> Quantity | None:
    """With `timed`, a plain number may be an hour."""
    low, plain = quantity.low, quantity.type == ColumnType.NUMBER and not quantity.unit
    if plain and timed and 0 <= low <= 24:
        minutes = minutes_of(low)
        quantity = quantity._replace(
            type=ColumnType.TIME, low=minutes, high=minutes, vague=low < 12
        )
    if quantity.type != ColumnType.TIME:
        return None
    early = quantity.low < column.span[0] - 60 or (plain and quantity.low < 420)
    if quantity.vague and early and quantity.low + 720 <= column.span[1] + 120:
        return quantity._replace(low=quantity.low + 720, high=quantity.high + 720)
    return quantity


def _as_day(column: Column, quantity: Quantity, today: datetime.date) -> Quantity | None:
    kind, low, high = quantity.type, quantity.low, quantity.high
    if column.type == ColumnType.WEEKDAY:
        if kind == ColumnType.DATE and low == high:
            return quantity._replace(type=ColumnType.WEEKDAY, low=(low - 1) % 7, high=(low - 1) % 7)
        return quantity if kind == ColumnType.WEEKDAY else None
    if kind == ColumnType.NUMBER and not quantity.unit and are_years(low, high):
        first, last = datetime.date(int(low), 1, 1), datetime.date(int(high), 12, 31)
        return quantity._replace(low=first.toordinal(), high=last.toordinal())
    if kind == ColumnType.DATE and quantity.vague:
        return _nearest_year(column, quantity, today)
    return quantity if kind in (ColumnType.DATE, ColumnType.WEEKDAY) else None


def _nearest_year(column: Column, quantity: Quantity, today: datetime.date) -> Quantity:
    """The next such date if the table reaches it, and else the table's last."""
    first, last = (datetime.date.fromordinal(max(1, int(x))).year for x in column.span)
    dates = [x for year in range(max(first, last - 50), last + 1) if (x := in_year(quantity, year))]
    dates = [x for x in dates if x.high >= column.span[0] and x.low <= column.span[1]] or dates
    return next((x for x in dates if x.high >= today.toordinal()), (dates or [quantity])[-1])


def condition_on(
    column: Column, amount: Amount, quantities: list[Quantity], domain: Domain, is_price: bool
) -> str:
    """`quantities` are the amount's, as numbers of the column."""
    first, last, sign = quantities[0], quantities[-1], amount.sign
    if first.type == ColumnType.WEEKDAY:
        ends = (
            [(first.low, last.high)] if sign == "between" else [(x.low, x.high) for x in quantities]
        )
        days = (day for a, b in ends for day in weekdays_between(a, b))
        return AnyOf.of(WEEKDAYS[day] for day in days)
    if sign == "or":
        return AnyOf.of(_value(column, x.low, domain) for x in quantities)
    if amount.word == "from" and (first.low != first.high or holds_years(column)):
        sign = "="  # "from the 90s", "from 2020"
    if not sign and is_price:
        sign = "<="  # a budget
    elif not sign and "rating" in label_words(column.heading) and len(column.texts) > 10:
        sign = ">="
    low, high = min(first.low, last.low), max(first.high, last.high)
    if sign == "~" and not _is_a_set_time(column, low):
        slack = {ColumnType.TIME: 30, ColumnType.DATE: 3}.get(
            column.type, 2 if holds_years(column) else ABOUT * abs(low)
        )
        low, high = max(low - slack, min(low, 0)), high + slack
    if sign in ("<", ">=", "<=", ">"):
        return Between([(sign, _spelt(column, low if sign in ("<", ">=") else high))])
    if low == high:
        return _value(column, low, domain)
    return Between([(">=", column.value_at(low)), ("<=", column.value_at(high))])


def _is_a_set_time(column: Column, minutes: float) -> bool:
    """Where all times are on the hour or the half hour, "around two" is the one at two."""
    times = column.known_numbers if column.type == ColumnType.TIME else ()
    return minutes in times and not any(x % 30 > 0 for x in times)


def _value(column: Column, number: float, domain: Domain) -> str:
    """As the rules spell it, if they list it."""
    listed = domain.values.get(column.slot, ()) if number in column.known_numbers else ()
    return next((x for x in listed if column.number_of(x) == number), _spelt(column, number))


def _spelt(column: Column, number: float) -> str:
    """With as many decimals as the table gives it, as in a rating of 4.50."""
    plain = column.value_at(number)
    few = column.texts if column.type == ColumnType.NUMBER and len(column.texts) <= 100 else ()
    return next((x for x in few if "." in x and x.rstrip("0").rstrip(".") == plain), plain)


def in_ranges(amount: Amount, asked: str | None, domain: Domain) -> Constraint | None:
    """With bins and no numbers: those wholly within the amount, or else touching it."""
    ranges, given = domain.words.ranges, amount.quantities
    priced = amount.sign or (given[0].unit and given[0].unit.dimension == MONEY)
    slot = asked if asked in ranges else next((x for x in ranges if "price" in x and priced), None)
    if not slot or slot in domain.binned or given[0].type != ColumnType.NUMBER:
        return None
    low = -math.inf if amount.sign.startswith("<") else given[0].low
    high = math.inf if amount.sign.startswith(">") else given[-1].high
    within = [x for x, (least, most) in ranges[slot].items() if low <= least and most <= high]
    touching = [x for x, (least, most) in ranges[slot].items() if least <= high and low <= most]
    return (slot, AnyOf.of(within or touching)) if touching else None


def is_money(column: Column) -> bool:
    return unit_named(column.unit).dimension == MONEY or (
        not column.unit and heading_says(column.heading, "price")
    )


def are_years(*numbers: float) -> bool:
    return all(1500 <= number <= 2100 and number % 1 == 0 for number in numbers)


def holds_years(column: Column) -> bool:
    return (
        are_years(column.span[1])
        and (are_years(column.span[0]) or not _YEAR_WORDS.isdisjoint(label_words(column.heading)))
        and not is_money(column)
    )
