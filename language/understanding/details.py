"""Reading the details of a booking: counts, days, times, choices, names and contacts."""

import datetime
import re
from collections.abc import Sequence

from gpdial.language.glossary import field_words
from gpdial.language.words import COUNTED, key, tokens
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.times import WEEKDAYS, clock, iso_date
from gpdial.ontology.fields import EMAIL, PHONE, Field

from .lexicon import Span
from .quantities import Quantity, in_year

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


class Details:
    """With `booking`, a booking is being spoken of, so a bare number may be one of these."""

    def __init__(
        self, fields: Sequence[Field], asked: str | None, booking: bool, today: datetime.date
    ) -> None:
        self._fields, self._asked, self._booking, self._today = fields, asked, booking, today
        self.found: dict[str, str] = {}

    def take_quantity(self, quantity: Quantity, clause: list[Span]) -> set[int]:
        """The places of the words that gave a field its value, if they did."""
        before = [span.text for span in clause[max(0, quantity.start - 3) : quantity.start]]
        after = [
            span.text for span in clause[quantity.end - bool(quantity.unit) : quantity.end + 2]
        ]
        scored: list[tuple[float, int, Field, str]] = []
        for field in self._fields:
            value, words = self._value(field, quantity, before), field_words(field)
            if value is None or (
                field.slot in self.found
                and "no" not in before
                and "actually" not in before
                and "make" not in before
            ):
                continue
            labelled = 4 * bool(words & {*after[:1], "".join(after[:2])}) or 2 * bool(
                words & {*before}
            )
            if field.type == "count":
                others = after[:1] and not labelled and (quantity.unit or after[0] in COUNTED)
                people = "for" in before[-1:] and "people" in words
                lone = sum(x.type == "count" for x in self._fields) == 1 and quantity.low < 100
                evidence = (
                    0
                    if others
                    else labelled
                    or self._booking * (2 * (field.slot == self._asked) + 1.5 * people or lone)
                )
                evidence = evidence or (people and not others and quantity.low < 13)
            else:
                evidence = (
                    1 + labelled + 2 * (field.slot == self._asked) + 2 * (before[-1:] == ["at"])
                )
            if evidence:
                scored.append((evidence, -len(scored), field, value))
        if not scored:
            return set()
        _, _, field, self.found[max(scored)[2].slot] = max(scored)
        around = range(max(0, quantity.start - 3), min(len(clause), quantity.end + 2))
        return {
            *range(quantity.start, quantity.end),
            *(at for at in around if clause[at].text in field_words(field)),
        }

    def take_words(self, clause: list[Span]) -> set[int]:
        """Choices, and counts that are said without a number."""
        used: set[int] = set()
        texts = [span.text for span in clause]
        for field in self._fields:
            for at in range(len(texts)):
                for end in range(at + 1, min(len(texts), at + 3) + 1):
                    phrase = "".join(texts[at:end])
                    value = next((x for x in field.options if key(x) == phrase), None)
                    if (
                        field.type == "count"
                        and phrase.removeprefix("a") in field_words(field)
                        and texts[at] == "a"
                        and self._booking
                    ):
                        value = "1"
                    if field.type == "count" and "people" in field_words(field):
                        value = value or {
                            "justme": "1",
                            "onlyme": "1",
                            "myself": "1",
                            "acouple": "2",
                        }.get(phrase)
                    if (
                        value
                        and not (at and clause[at - 1].sense("not"))
                        and (field.options or field.slot not in self.found)
                    ):
                        self.found[field.slot] = value
                        used.update(range(at, end))
        return used

    def _value(self, field: Field, quantity: Quantity, before: list[str]) -> str | None:
        kind, number, today = quantity.type, quantity.low, self._today.toordinal()
        if quantity.high != number or before[-1:] == ["not"]:
            return None
        if field.type == "count" and kind == ColumnType.NUMBER:
            return f"{number:g}"
        if field.type == "time":
            hour = kind == ColumnType.NUMBER and not quantity.unit and 0 < number < 24
            if hour and self._booking and (before[-1:] == ["at"] or self._asked == field.slot):
                quantity = quantity._replace(
                    low=60 * int(number) + round(100 * (number % 1)), vague=number < 12
                )
            elif kind != ColumnType.TIME:
                return None
            # Few book for before nine in the morning, and the guess is read back.
            return clock((quantity.low + 720 * (quantity.vague and quantity.low < 540)) % 1440)
        if field.type not in ("day", "date") or kind not in (ColumnType.DATE, ColumnType.WEEKDAY):
            return None
        if kind == ColumnType.WEEKDAY:
            ahead = (number - self._today.weekday()) % 7
            number = today + (ahead or 7 * (before[-1:] == ["next"]))
        elif quantity.vague and number < today:
            number = in_year(quantity, self._today.year + 1).low
        return WEEKDAYS[int(number - 1) % 7] if field.type == "day" else iso_date(number)


def take_name(text: str, unheard: list[str], fields: Sequence[Field]) -> dict[str, str]:
    """In talk of a booking, unknown words with capitals are a name. They leave `unheard`."""
    field = next((x for x in fields if x.type == "text" and "name" in x.label.lower()), None)
    for match in _CAPITALISED.finditer(text):
        if (
            field
            and (words := " ".join(tokens(match[0]))) in unheard
            and (match.start() or " " in words)
        ):
            unheard.remove(words)
            return {field.slot: match[0]}
    return {}
