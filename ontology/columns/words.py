"""Headings and cells as words."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path
from typing import Any

from gpdial.support.files import read_text

COLUMN_ENGLISH: dict[str, Any] = tomllib.loads(read_text(Path(__file__).with_name("english.toml")))
HEADING_WORDS = {kind: frozenset(x.split()) for kind, x in COLUMN_ENGLISH["headings"].items()}

_BLANKS = frozenset(COLUMN_ENGLISH["blanks"])
_ERROR = re.compile(r"#(div/0!|n/a|name\?|null!|num!|ref!|value!|#+)")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u200b\ufeff\ud800-\udfff]")


def normalise(value: str) -> str:
    """The one spelling under which a value is compared."""
    return " ".join(unicodedata.normalize("NFC", value).split()).strip("' ").lower()


def value_of(cell: str) -> str:
    """A cell as an act can carry it: PyDial's acts have no way to hold a double quote."""
    if '"' in cell:
        cell = re.sub(r'(?<=\d)"', " inch", cell).replace('"', "")
    return normalise(cell if cell.isprintable() else _CONTROL.sub(" ", cell))


def is_blank(cell: str) -> bool:
    if len(cell) > 15:
        return False
    return cell.lower() in _BLANKS or (cell[0] == "#" and bool(_ERROR.fullmatch(cell.lower())))


def unaccented(value: str) -> str:
    if value.isascii():
        return value
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", value))


def without_notes(heading: str, gap: str = "") -> str:
    """`Weight (kg)` without its part in brackets."""
    return re.sub(r"\(.*\)|\[.*\]", gap, heading)


def heading_words(heading: str) -> list[str]:
    """`screenSize (in)` is "screen" and "size", and `MPG.city` is "mpg" and "city"."""
    bare = without_notes(heading, " ")
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", bare)
    return re.findall(r"[^\W_]+", spaced.lower()) or re.findall(r"[^\W_]+", heading.lower())


@lru_cache(2**12)
def heading_says(heading: str, kind: str) -> bool:
    return not HEADING_WORDS[kind].isdisjoint(heading_words(heading))


def comma_separated(phrases: str) -> list[str]:
    return [phrase.strip() for phrase in phrases.split(",") if phrase.strip()]
