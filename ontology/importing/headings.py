"""From a column's heading to the name of its slot, and to what the bot calls it."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing

from gpdial.ontology.columns.words import HEADING_WORDS, heading_words, without_notes
from gpdial.support.errors import InputError, nearest

# Names that mean something else in a dialogue act, here or in PyDial.
_RENAMED = {
    "type": "kind", "count": "quantity", "option": "choice", "method": "technique",
    "task": "job", "requested": "wanted", "venue": "place", "other": "extra", "more": "further",
    "id": "otherid", "name": "othername", "sort": "sortvalue", "row": "rowvalue",
    "mentions": "mentionsvalue", "unheard": "unheardvalue",
}  # fmt: skip


def slot_names(headings: Sequence[str], source: str) -> list[str]:
    """A distinct slot for each heading."""
    slots: list[str] = []
    for place, heading in enumerate(headings, 1):
        if heading and heading.lower() in map(str.lower, headings[: place - 1]):
            raise InputError(f"{source} has two columns called {heading}. Rename one.")
        bare, whole = _slot_name(without_notes(heading)), _slot_name(heading)
        spellings = bare or whole, whole, f"{whole or 'column'}{place}", f"column{place}x"
        slots.append(next(slot for slot in spellings if slot and slot not in slots))
    return slots


def same_heading(given: str, heading: str) -> bool:
    return _letters(given) == _letters(heading) != ""


def find_heading(given: str, headings: Sequence[str], source: str) -> int:
    """Its case, its punctuation and a note in brackets may be left out."""
    bare = [without_notes(heading) for heading in headings]
    found = [at for at, heading in enumerate(headings) if heading == given]
    for spellings in (headings, bare):
        found += [at for at, heading in enumerate(spellings) if same_heading(given, heading)]
    if not found:
        raise InputError(f"{source} has no column {given}. {nearest(given, headings)}")
    return found[0]


def label_of(heading: str) -> str:
    """`screenSize (in)` is "screen size". Initials such as RAM keep their capitals."""
    shouted = heading.isupper() and len(heading) > 4
    initials = [] if shouted else re.findall("[A-Z]{2,5}(?![a-z])", heading)
    words = (word.upper() if word.upper() in initials else word for word in heading_words(heading))
    return " ".join(words) or heading


def _letters(heading: str) -> str:
    return "".join(x for x in unicodedata.normalize("NFKD", heading).lower() if x.isalnum())


def _slot_name(heading: str) -> str:
    """Letters and digits, and no word of SQL: PyDial splits names at `_`, and queries by them."""
    slot = _letters(heading)
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"SELECT {slot} FROM (SELECT 1 AS {slot})")
        except sqlite3.Error:
            return slot and (f"the{slot}" if slot[0].isdigit() else f"{slot}value")
    return _RENAMED.get(slot, slot)


def identifies(heading: str) -> bool:
    """Whether a column of codes identifies its rows, as an id does and a phone number does not."""
    words = heading_words(heading)
    return (
        not words
        or words[-1] in ("id", "ref", "sku", "isbn")
        or HEADING_WORDS["code"].isdisjoint(words)
    )
