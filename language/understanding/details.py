"""Reading the details of a booking: counts, days, times, choices, names and contacts."""

import re
from collections.abc import Iterator, Sequence
from itertools import count

from gpdial.language.glossary import field_words
from gpdial.language.words import key, tokens
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.times import WEEKDAYS, clock, iso_date
from gpdial.ontology.fields import EMAIL, PHONE, Field

from .quantities import Quantity, in_year, minutes_of
from .situation import Situation
from .spans import Span

_VALUE_ENDS = r"(?=\s*(?:$|[,;!?]|\.(?:\s|$)|\s(?:and|for|on|at|please|thanks)\b))"
_NAME = re.compile(
    rf"(?:\bname(?: is|'s|:| should be| to)|\bunder(?: the name(?: of)?)?"
    rf"|\bin the name of|\bcall me)"
    rf"\s+(?!\d|the\b|[£$€])(.{{1,60}}?){_VALUE_ENDS}",
    re.IGNORECASE,
)
_CAPITALISED = re.compile(r"[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,3}")
_LEAD = re.compile(
    r"^(?:(?:it'?s|it is|this is|i'?m|i am|put it|make it|use)\s+)?"
    r"(.*?)(?:,? (?:please|thanks))?[.!]?$",
    re.IGNORECASE | re.DOTALL,
)


def take_texts(text: str, fields: Sequence[Field]) -> tuple[dict[str, str], str]:
    """The details that must keep their spelling, and the text without them."""
    found = {}
    for field in fields:
        pattern = {"email": EMAIL, "phone": PHONE}.get(field.type)
        if field.type == "text":
            labelled = rf"\b{re.escape(field.label)}(?: is|:)\s+(.{{1,200}}?){_VALUE_ENDS}"
            pattern = (
                _NAME if "name" in field.label.lower() else re.compile(labelled, re.IGNORECASE)
            )
        if pattern and (match := pattern.search(text)):
            found[field.slot] = match[match.lastindex or 0]
            text = f"{text[: match.start()]} , {text[match.end() :]}"
    return found, text


def whole_answer(text: str) -> str:
    """A text field that was just asked for takes all that is said, less a polite frame."""
    match = _LEAD.fullmatch(text.strip())
    return match[1] if match and match[1] else text.strip()


def detail_value(
    field: Field, quantity: Quantity, clause: list[Span], situation: Situation
) -> str | None:
    """A quantity as a field holds it, if it can."""
    kind, number, today = quantity.type, quantity.low, situation.today
    before = clause[quantity.start - 1].text if quantity.start else ""
    if quantity.high != number or before == "not":
        return None
    if field.type == "count" and kind == ColumnType.NUMBER:
        return f"{number:g}"
    if field.type == "time":
        hour = kind == ColumnType.NUMBER and not quantity.unit and 0 < number < 24
        timed = before == "at" or situation.wanted == field.slot
        if hour and timed and situation.talk_of_booking:
            quantity = quantity._replace(low=minutes_of(number), vague=number < 12)
        elif kind != ColumnType.TIME:
            return None
        # Few book for before nine in the morning, and the guess is read back.
        return clock((quantity.low + 720 * (quantity.vague and quantity.low < 540)) % 1440)
    if field.type not in ("day", "date") or kind not in (ColumnType.DATE, ColumnType.WEEKDAY):
        return None
    if kind == ColumnType.WEEKDAY:
        ahead = (number - today.weekday()) % 7
        number = today.toordinal() + (ahead or 7 * (before == "next"))
    elif quantity.vague and number < today.toordinal():
        number = next(filter(None, (in_year(quantity, x) for x in count(today.year + 1)))).low
    return WEEKDAYS[int(number - 1) % 7] if field.type == "day" else iso_date(number)


def find_choices(
    clause: list[Span], fields: Sequence[Field], booking: bool
) -> Iterator[tuple[str, str, range]]:
    """Options of a choice, and the "a night" of a booking: a slot, its value and their places."""
    texts = [span.text for span in clause]
    for field in fields:
        options = {key(x): x for x in field.options}
        if field.type == "count" and booking:
            options = {f"a{word}": "1" for word in field_words(field)}
        for at in range(len(texts)) if options else ():
            for end in range(at + 1, min(len(texts), at + 3) + 1):
                value = options.get("".join(texts[at:end]))
                if value and not (at and clause[at - 1].sense("not")):
                    yield field.slot, value, range(at, end)


def take_name(text: str, unheard: list[str], fields: Sequence[Field]) -> dict[str, str]:
    """In talk of a booking, unknown words with capitals are a name. They leave `unheard`."""
    field = next((x for x in fields if x.type == "text" and "name" in x.label.lower()), None)
    for match in _CAPITALISED.finditer(text):
        words = " ".join(tokens(match[0]))
        if field and words in unheard and (match.start() or " " in words):
            unheard.remove(words)
            return {field.slot: match[0]}
    return {}
