"""Which column an amount is about, and the condition that it makes there."""

import datetime
import math
from collections.abc import Callable

from gpdial.language.glossary import label_words, plainness, role_of
from gpdial.language.words import COUNTED, EVERYDAY
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.units import MONEY, UNITS, unit_named
from gpdial.ontology.columns.words import heading_says
from gpdial.ontology.conditions import AnyOf, Between
from gpdial.ontology.domain import Domain
from gpdial.ontology.importing.questions import main_price

from .bounds import Amount
from .lexicon import SLOT, THING, Span
from .quantities import Quantity, in_year

ENOUGH = 2.0  # the least evidence on which an amount is given to a column
ABOUT = 0.1  # how far "about" reaches, as a share of the number
_BEFORE_TIMES = (
    "at",
    "by",
    "after",
    "before",
    "around",
    "until",
    "from",
    "between",
    "earlier than",
    "later than",
)
_YEAR_WORDS = frozenset(
    ("year", "yr", "vintage", "built", "released", "published", "founded", "opened")
)


class Measures:
    """Weighs the evidence for each column: its words nearby, its unit, and the question asked."""

    def __init__(self, domain: Domain, today: Callable[[], datetime.date]) -> None:
        self._domain, self._today = domain, today
        columns = domain.table.columns.values()
        self._columns = [x for x in columns if x.type in (*MEASURED, ColumnType.WEEKDAY)]
        self._price = main_price(domain.table)

    def read(
        self, amount: Amount, clause: list[Span], asked: str | None
    ) -> tuple[str, str, set[int]] | None:
        """The slot, the condition, and the places of the words that name the slot."""
        asked = self._domain.binned.get(asked or "", asked)
        scored: list[tuple[float, int, Column, list[Quantity], set[int]]] = []
        for column in self._columns:
            if quantities := self._converted(amount, clause, column, asked):
                named, places = self._named(amount, clause, column)
                evidence = named + self._evidence(amount, quantities, clause, column, asked)
                evidence += 0.05 * (plainness(column) == 1)
                scored.append((evidence, -len(scored), column, quantities, places))
        if not scored or (best := max(scored))[0] < ENOUGH:
            return self._in_ranges(amount, asked)
        _, _, column, quantities, places = best
        return column.slot, self._condition(amount, quantities, column), places

    def _converted(
        self, amount: Amount, clause: list[Span], column: Column, asked: str | None
    ) -> list[Quantity]:
        """As numbers of the column, or none if it cannot hold them."""
        converted = [self._as_in(column, x, amount, clause, asked) for x in amount.quantities]
        return [x for x in converted if x] if all(converted) else []

    def _as_in(
        self,
        column: Column,
        quantity: Quantity,
        amount: Amount,
        clause: list[Span],
        asked: str | None,
    ) -> Quantity | None:
        kind, low, high = quantity.type, quantity.low, quantity.high
        plain = kind == ColumnType.NUMBER and not quantity.unit
        if column.type == ColumnType.NUMBER:
            return self._in_unit(column, quantity) if kind == ColumnType.NUMBER else None
        if column.type == ColumnType.TIME:
            before = (
                amount.word
                or (amount.start and clause[amount.start - 1].text)
                or clause[amount.start].text
            )
            if (
                plain
                and low <= 24
                and (before in _BEFORE_TIMES or amount.sign == "between" or asked == column.slot)
            ):
                minutes = 60 * int(low) + round(100 * (low % 1))
                quantity = quantity._replace(
                    type=ColumnType.TIME, low=minutes, high=minutes, vague=low < 12
                )
            if quantity.type != ColumnType.TIME:
                return None
            late = quantity.vague and (
                quantity.low < column.span[0] - 60 or (plain and quantity.low < 420)
            )
            late = late and quantity.low + 720 <= column.span[1] + 120
            return quantity._replace(low=quantity.low + 720 * late, high=quantity.high + 720 * late)
        if column.type == ColumnType.WEEKDAY:
            if kind == ColumnType.DATE and low == high:
                return quantity._replace(
                    type=ColumnType.WEEKDAY, low=(low - 1) % 7, high=(low - 1) % 7
                )
            return quantity if kind == ColumnType.WEEKDAY else None
        if plain and _are_years(low, high):
            first, last = datetime.date(int(low), 1, 1), datetime.date(int(high), 12, 31)
            return quantity._replace(low=first.toordinal(), high=last.toordinal())
        if kind == ColumnType.DATE and quantity.vague:
            return self._nearest_year(column, quantity)
        return quantity if kind in (ColumnType.DATE, ColumnType.WEEKDAY) else None

    def _in_unit(self, column: Column, quantity: Quantity) -> Quantity | None:
        unit, own, scale = quantity.unit, unit_named(column.unit) if column.unit else None, 1.0
        if unit and own and unit.symbol == "£" and own.dimension == "mass":
            unit = UNITS["lb"]
        if unit and own and (unit.symbol or own.dimension != MONEY):
            scale = unit.convert(1, own) or 0
        elif unit and not own and (unit.dimension == MONEY) != _is_money(column):
            return None
        if (
            _is_money(column)
            and 50 * column.span[1] < quantity.low <= 2000 * column.span[1]
            and not own
        ):
            scale = 0.001  # the table counts in thousands
        low, high = (float(f"{x * scale:.9g}") for x in (quantity.low, quantity.high))
        return quantity._replace(low=low, high=high) if scale else None

    def _nearest_year(self, column: Column, quantity: Quantity) -> Quantity:
        """The next such date if the table reaches it, and else the table's last."""
        today = self._today()
        first, last = (datetime.date.fromordinal(max(1, int(x))).year for x in column.span)
        dates = [in_year(quantity, year) for year in range(max(first, last - 50), last + 1)]
        dates = [x for x in dates if x.high >= column.span[0] and x.low <= column.span[1]] or dates
        return next((x for x in dates if x.high >= today.toordinal()), dates[-1])

    def _named(self, amount: Amount, clause: list[Span], column: Column) -> tuple[float, set[int]]:
        """The evidence of the column's own words, which is strongest just after the number."""
        start, end = amount.quantities[0].start, amount.quantities[-1].end
        best, places = 0.0, set()
        for step, origin, worth in (
            (1, end - bool(amount.quantities[-1].unit), 5.0),
            (-1, start - 1, 4.0),
        ):
            for distance, at in enumerate(range(origin, len(clause) if step > 0 else -1, step)):
                span, inside = clause[at], amount.start <= at < amount.end
                slots = [
                    self._domain.binned.get(x.slot, x.slot) for x in span.senses if x.kind == SLOT
                ]
                if slots and step < 0 and at and clause[at - 1].text.isdigit():
                    break  # in "7 seats under 10", the seats have their number
                if column.slot in slots:
                    best = max(best, worth - 0.4 * distance - 0.1 * slots.index(column.slot))
                    places.add(at)
                elif not inside and (
                    slots or distance > (2 if step > 0 else 5) or _parts_phrases(span, step)
                ):
                    break
        said = {word for span in clause for word in span.words}
        return best + (0.3 * len(said & label_words(column.heading)) if best else 0), places

    def _evidence(
        self,
        amount: Amount,
        quantities: list[Quantity],
        clause: list[Span],
        column: Column,
        asked: str | None,
    ) -> float:
        given, quantity = amount.quantities[0], quantities[0]
        least, most = column.span
        reach = (most - least) / 2 + 0.2 * abs(most)
        evidence: float = 3.0 * (asked == column.slot) + 0.5 * (least <= quantity.low <= most)
        evidence += 4.0 * bool(amount.degree and amount.degree.slot == column.slot)
        if column.type != ColumnType.NUMBER:
            return evidence + self._of_moments(amount, quantity, clause, column)
        evidence += 0.5 * (quantity.low in column.known_numbers)
        if given.unit and (
            column.unit
            or _is_money(column)
            or given.unit.symbol.lower() in label_words(column.heading)
        ):
            return (
                evidence
                + 2.5
                + 0.3 * (column is self._price)
                + 0.2 * (given.unit.symbol == column.unit)
            )
        if _counts_something(amount, clause, column):
            return -2.0  # "2 people" is no price, whatever was asked
        if given.unit:
            return evidence - 1.0 * (asked != column.slot)
        if _are_years(given.low, given.high) and _holds_years(column):
            return (
                evidence
                + 2.6
                - 1.0
                * (amount.word in ("under", "over", "below", "up to") and self._price is not None)
            )
        if column is self._price and (
            amount.sign not in ("", "or") or given.low >= max(least / 2, 13)
        ):
            return evidence + (2.0 if quantity.low <= most + 20 * reach else 1.0)
        lone = [x for x in self._columns if x.type == ColumnType.NUMBER] == [column]
        return evidence + 1.6 * (lone and bool(amount.sign))

    def _of_moments(
        self, amount: Amount, quantity: Quantity, clause: list[Span], column: Column
    ) -> float:
        """A time or a date belongs to some column of its type. "By" leans to the one that ends."""
        said = amount.quantities[0].type != ColumnType.NUMBER
        if not said and _counts_something(amount, clause, column):
            return -2.0
        ends = role_of(column.heading) == "to"
        return (
            2.1
            + 0.3 * (ends == (amount.word == "by"))
            + 0.6 * (quantity.type == column.type and said)
        )

    def _condition(self, amount: Amount, quantities: list[Quantity], column: Column) -> str:
        first, last, sign = quantities[0], quantities[-1], amount.sign
        if first.type == ColumnType.WEEKDAY:
            ends = (
                [(first.low, last.high)]
                if sign == "between"
                else [(x.low, x.high) for x in quantities]
            )
            days = (int(a + step) % 7 for a, b in ends for step in range(int(b - a) % 7 + 1))
            return AnyOf.of(WEEKDAYS[day] for day in days)
        if sign == "or":
            return AnyOf.of(self._value(column, x.low) for x in quantities)
        if amount.word == "from" and (first.low != first.high or _holds_years(column)):
            sign = "="  # "from the 90s", "from 2020"
        if not sign and column is self._price:
            sign = "<="  # a budget
        elif not sign and "rating" in label_words(column.heading) and len(column.texts) > 10:
            sign = ">="
        low, high = min(first.low, last.low), max(first.high, last.high)
        if sign == "~":
            slack = {ColumnType.TIME: 30, ColumnType.DATE: 3}.get(
                column.type, 2 if _holds_years(column) else ABOUT * abs(low)
            )
            low, high = max(low - slack, min(low, 0)), high + slack
        if sign in ("<", ">=", "<=", ">"):
            return Between([(sign, column.value_at(low if sign in ("<", ">=") else high))])
        if low == high:
            return self._value(column, low)
        return Between([(">=", column.value_at(low)), ("<=", column.value_at(high))])

    def _value(self, column: Column, number: float) -> str:
        """As the rules spell it, if they list it."""
        listed = self._domain.values.get(column.slot, ())
        return next((x for x in listed if column.number_of(x) == number), column.value_at(number))

    def _in_ranges(self, amount: Amount, asked: str | None) -> tuple[str, str, set[int]] | None:
        """With bins and no numbers: those wholly within the amount, or else touching it."""
        ranges, given = self._domain.words.ranges, amount.quantities
        priced = amount.sign or (given[0].unit and given[0].unit.dimension == MONEY)
        slot = (
            asked if asked in ranges else next((x for x in ranges if "price" in x and priced), None)
        )
        if not slot or slot in self._domain.binned or given[0].type != ColumnType.NUMBER:
            return None
        low = -math.inf if amount.sign.startswith("<") else given[0].low
        high = math.inf if amount.sign.startswith(">") else given[-1].high
        within = [x for x, (least, most) in ranges[slot].items() if low <= least and most <= high]
        touching = [x for x, (least, most) in ranges[slot].items() if least <= high and low <= most]
        return (slot, AnyOf.of(within or touching), set()) if touching else None


def _is_money(column: Column) -> bool:
    return unit_named(column.unit).dimension == MONEY or (
        not column.unit and heading_says(column.heading, "price")
    )


def _are_years(*numbers: float) -> bool:
    return all(1500 <= number <= 2100 and number % 1 == 0 for number in numbers)


def _holds_years(column: Column) -> bool:
    return (
        _are_years(column.span[1])
        and (_are_years(column.span[0]) or not _YEAR_WORDS.isdisjoint(label_words(column.heading)))
        and not _is_money(column)
    )


def _parts_phrases(span: Span, step: int) -> bool:
    return (
        span.text in (",", "and", "with", "or")
        or span.text[0].isdigit()
        or (step > 0 and span.text in ("for", "in", "at", "on", "to", "from"))
    )


def _counts_something(amount: Amount, clause: list[Span], column: Column) -> bool:
    """Whether a noun follows the number that has nothing to do with the column."""
    last = amount.quantities[-1]
    if last.unit or last.end >= len(clause):
        return False
    noun = clause[last.end]
    if noun.senses:
        slots = {x.slot for x in noun.senses if x.kind == SLOT}
        return (
            bool(slots) and column.slot not in slots and f"{column.slot}range" not in slots
        ) or (bool(noun.sense(THING)) and last.low < 13)
    own = unit_named(noun.text).dimension == unit_named(column.unit).dimension
    return not own and noun.text.isalpha() and (noun.text not in EVERYDAY or noun.text in COUNTED)
