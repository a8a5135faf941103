"""The words around a quantity that make it a bound: under, or more, between, about."""

from collections.abc import Iterator
from typing import NamedTuple

from gpdial.language.words import ENGLISH
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import comma_separated

from .quantities import Quantity
from .spans import DEGREE, SLOT, Sense, Span

_BEFORE, _AFTER = (
    {phrase: sign for sign, x in ENGLISH["bounds"][side].items() for phrase in comma_separated(x)}
    for side in ("before", "after")
)
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "": "!="}
_BETWEEN_WORDS = ("the", "a", "of", "is", "be", "it", "say", "maybe", ",", "than")
REACH = 7  # the spans before a bound in which a "not" turns it round


class Amount(NamedTuple):
    """One quantity with its sign, or several under "between" or "or"."""

    sign: str  # a comparison, "=", "!=", "~", "between", "or", or "" if nothing is said
    quantities: tuple[Quantity, ...]
    start: int
    end: int
    degree: Sense | None = None  # the "lighter" of "lighter than 2 kg"
    word: str = ""  # that gave the sign


def find_amounts(clause: list[Span], quantities: list[Quantity]) -> Iterator[Amount]:
    words, floor, waiting = [" ".join(span.words) for span in clause], 0, list(quantities)
    while waiting:
        group, link = [waiting.pop(0)], ""
        while waiting and (joining := _link(words, group, waiting[0], link)):
            link = joining
            group.append(waiting.pop(0))
        if link:
            start = group[0].start - (
                words[group[0].start - 1 : group[0].start] in (["between"], ["from"])
            )
            amount = Amount(link, _alike(group), start, group[-1].end)
        else:
            ceiling = waiting[0].start if waiting else len(words)
            amount = _signed(clause, words, group[0], floor, ceiling)
        floor = amount.end
        yield amount


def _link(words: list[str], group: list[Quantity], other: Quantity, link: str) -> str:
    """Whether "between" or "or" joins another quantity to a group that `link` holds so far."""
    first, between = group[0], words[group[-1].end : other.start]
    types = {first.type, other.type}
    if len(types) > 1 and types != {ColumnType.NUMBER, ColumnType.TIME}:
        return ""
    if first.unit and other.unit and first.unit.dimension != other.unit.dimension:
        return ""
    opened = words[first.start - 1 : first.start] == ["between"]
    if not link and (
        between in (["to"], ["-"], ["until"], ["through"]) or (between == ["and"] and opened)
    ):
        return "between"
    return "or" if link != "between" and between in (["or"], [",", "or"]) else ""


def _alike(group: list[Quantity]) -> tuple[Quantity, ...]:
    """In "5 to 7 pm" and "30 to 40k", what is said of the last holds for all."""
    last, unit = group[-1], next((x.unit for x in group if x.unit), None)
    alike = []
    for own in group:
        number = own.low
        if own.type == ColumnType.NUMBER and last.type == ColumnType.TIME:
            own, number = own._replace(type=last.type, vague=True), 60 * number
        if own.type == last.type == ColumnType.TIME and own.vague and number + 720 <= last.low:
            number += 720
        elif (
            own.type == ColumnType.NUMBER
            and 0 < 1000 * number <= last.low < 10_000 * number
            and last.end - last.start > 1
        ):
            number *= 1000
        vague = own.vague and (last.vague or own.type != ColumnType.TIME)
        alike.append(
            own._replace(low=number, high=max(number, own.high), unit=own.unit or unit, vague=vague)
        )
    return tuple(alike)


def _signed(
    clause: list[Span], words: list[str], quantity: Quantity, floor: int, ceiling: int
) -> Amount:
    amount = Amount("", (quantity,), quantity.start, quantity.end)
    # "at least a rating of 4": the slot's words may stand between the two.
    end = quantity.start
    while not amount.sign and end > max(floor, quantity.start - 5):
        for start in range(max(floor, end - 4), end):
            if (phrase := " ".join(words[start:end])) in _BEFORE and not amount.sign:
                amount = amount._replace(sign=_BEFORE[phrase], start=start, word=phrase)
        if not amount.sign and clause[end - 1].words[1:] == ["by"]:  # a column called `arrive by`
            amount = amount._replace(sign="<=", word="by")
        degree = clause[end - 1].sense(DEGREE)
        if (
            not amount.sign
            and degree
            and degree.value[0] == "c"
            and "than" in words[end : quantity.start]
        ):
            amount = amount._replace(sign="<" if degree.value[1] == "-" else ">", start=end - 1)
        if words[end - 1] not in _BETWEEN_WORDS and not clause[end - 1].sense(SLOT):
            break
        end -= 1
    # "4 stars or more"
    for start in range(quantity.end, min(ceiling, quantity.end + 3)):
        for end in range(min(ceiling, start + 3), start, -1):
            phrase = " ".join(words[start:end])
            unfinished = words[end : end + 1] == ["than"] or (
                end == ceiling < len(words) and phrase in _BEFORE
            )
            if phrase in _AFTER and amount.sign in ("", "~", ">=", "<=") and not unfinished:
                amount = amount._replace(sign=_AFTER[phrase], end=end)
                break
        if amount.end > quantity.end or not (
            clause[start].sense(SLOT)
            or (not clause[start].senses and words[start] not in ("and", "or", ",", "with"))
        ):
            break
    degrees = (
        x for span in clause[amount.start : amount.end] if (x := span.sense(DEGREE)) and x.slot
    )
    return _negated(clause, amount._replace(degree=next(degrees, None)), floor)


def _negated(clause: list[Span], amount: Amount, floor: int) -> Amount:
    """ "Nothing over 50", and "I don't want to spend more than 50"."""
    reach = REACH if amount.sign else 2
    for at in reversed(range(max(floor, amount.start - reach), amount.start)):
        span = clause[at]
        if span.text in (",", "and", "with", "that") or span.has_clear_value:
            break
        no_more = span.text == "no" and amount.degree and at == amount.start - 1  # "no heavier"
        if (span.sense("not") or no_more) and amount.sign in _OPPOSITE:
            return amount._replace(sign=_OPPOSITE[amount.sign], start=at)
    return amount
