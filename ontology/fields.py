"""The details that a booking needs."""

import datetime
import re
from functools import cache, lru_cache
from typing import NamedTuple

from gpdial.support.errors import InputError, nearest

from .columns.times import WEEKDAYS, clock, iso_date, read_date, read_time, read_weekday

FIELD_TYPES = ("count", "day", "date", "time", "choice", "text", "phone", "email")
FIELD = "book_"  # starts a field's slot in an act, as a column may have the same name
MAX_FIELDS = 20
EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
PHONE = re.compile(r"(?<![\w:/-])(?!\d{4}-\d\d-\d\d)\+?\(?\d(?:[ ().-]{0,2}\d){6,14}(?![\w:])")
_TEXT = re.compile(r".{1,200}")
_DECLARED = re.compile(r"([\w/-]+)\s*(?:[(=:]\s*([^()]*?)\s*\)?)?")


@lru_cache(2**8)
def _slot_of(name: str) -> str:
    return FIELD + re.sub(r"\W+", "_", name.lower())


class Field(NamedTuple):
    name: str
    type: str
    options: tuple[str, ...] = ()  # of a choice

    @property
    def slot(self) -> str:
        return _slot_of(self.name)

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")

    def read(self, value: str, today: datetime.date) -> str | None:
        """The value as a booking holds it, or None if this field cannot have it."""
        value = value.strip()
        if self.type == "count":
            return str(int(value)) if re.fullmatch(r"0*[1-9][0-9]{0,3}", value) else None
        if self.type == "day":
            day = read_weekday(value)
            return None if day is None else WEEKDAYS[int(day)]
        if self.type == "date":
            date = read_date(value)
            return iso_date(date) if date and date >= today.toordinal() else None
        if self.type == "time":
            time = read_time(value, loose=True)
            return None if time is None else clock(time)
        if self.type == "choice":
            return next((x for x in self.options if x.lower() == value.lower()), None)
        pattern = {"email": EMAIL, "phone": PHONE}.get(self.type, _TEXT)
        return value if pattern.fullmatch(value) else None


def read_fields(declared: str) -> dict[str, str]:
    """From `people:count,seating:choice(inside|outside)`, each name's type as it was written."""
    fields: dict[str, str] = {}
    for part in filter(None, map(str.strip, re.split(r",(?![^()]*\))", declared))):
        name, _, kind = map(str.strip, part.partition(":"))
        if field_of(name, kind).slot in (field_of(*other).slot for other in fields.items()):
            raise InputError(f"The booking field {name} is declared twice.")
        fields[name] = kind
    if len(fields) > MAX_FIELDS:
        raise InputError(f"A booking may have at most {MAX_FIELDS} fields.")
    return fields


@cache
def field_of(name: str, declared: str) -> Field:
    match = _DECLARED.fullmatch(declared)
    kind = match[1].lower().replace("-", "") if match else declared
    if not match or kind not in FIELD_TYPES or not re.fullmatch(r"[^\W\d][\w -]{0,40}", name):
        raise InputError(
            f"The booking field {name}:{declared} must be NAME:TYPE, such as people:count. "
            + nearest(kind, FIELD_TYPES)
        )
    options = tuple(filter(None, map(str.strip, re.split("[|/,]", match[2] or ""))))
    if (len(options) > 1) != (kind == "choice"):
        raise InputError(
            f"The booking field {name} needs options only as choice(one|other) has them."
        )
    return Field(name, kind, options)
