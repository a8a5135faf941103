"""The details that a booking needs."""

import re
from typing import NamedTuple

from gpdial.support.errors import InputError, nearest

FIELD_TYPES = ("count", "day", "date", "time", "choice", "text", "phone", "email")
FIELD = "book_"  # starts a field's slot in an act, as a column may have the same name
MAX_FIELDS = 20
_DECLARED = re.compile(r"([\w/-]+)\s*(?:[(=:]\s*([^()]*?)\s*\)?)?")


class Field(NamedTuple):
    name: str
    type: str
    options: tuple[str, ...] = ()  # of a choice

    @property
    def slot(self) -> str:
        return FIELD + re.sub(r"\W+", "_", self.name.lower())

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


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
