"""A table's columns as people keep them: their slots, their values, and which holds names."""

import re
import sqlite3
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import cache

from gpdial.ontology.domain import DONTCARE, NAME, UNKNOWN, normalise
from gpdial.ontology.pydial_format.cleaning import Table
from gpdial.support.errors import InputError, nearest

_BLANK = frozenset(("", "-", "?", "n/a", "na", "#n/a", "null", "nan", "unknown", UNKNOWN, DONTCARE))
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u200b\ud800-\udfff]")
_DETAIL = re.compile(
    r"^(id|no|sku|isbn|code|lat|lon|lng|tel|notes?|comments?)$"
    r"|phone|zip|post(al)?code|addr|email|url|website|descr|intro|itude"
)
# Names that mean something else in a dialogue act, here or in PyDial.
_RENAMED = {
    "type": "kind", "count": "quantity", "option": "choice", "method": "technique",
    "task": "job", "requested": "wanted", "venue": "place", "other": "extra", "more": "further",
}  # fmt: skip


class Column:
    def __init__(self, heading: str, slot: str, cells: list[str]) -> None:
        self.heading, self.slot = heading, slot
        self.cells = cells  # as written, without stray spaces
        self.values = list(map(cache(_value), cells))  # normalised, and UNKNOWN where blank
        self.counts = Counter(value for value in self.values if value != UNKNOWN)

    @property
    def is_detail(self) -> bool:
        """Whether its name is one that nobody searches by."""
        return bool(_DETAIL.search(self.slot))

    def only(self, rows: Sequence[int]) -> "Column":
        return Column(self.heading, self.slot, [self.cells[row] for row in rows])

    def merged(self) -> tuple[list[str], dict[str, str]]:
        """The values, with those that differ only in accents made one; and how each is written."""
        usual: dict[str, str] = {}
        for value, _ in self.counts.most_common():
            usual.setdefault(_unaccented(value), value)
        merged = {value: usual[_unaccented(value)] for value in self.counts}
        written = Counter(zip(self.values, self.cells)).most_common()
        spellings = {
            value: cell
            for value, cell in dict(pair for pair, _ in reversed(written)).items()
            if merged.get(value) == value
            and cell != value
            and not (cell.isupper() and len(cell) > 4)
        }
        return [merged.get(value, UNKNOWN) for value in self.values], spellings


def read_columns(table: Table) -> list[Column]:
    if not table.rows:
        raise InputError(f"{table.source} has no rows under its header.")
    columns: dict[str, Column] = {}
    for place, (heading, cells) in enumerate(zip(table.columns, zip(*table.rows)), 1):
        tidy = list(map(cache(_tidy), cells))
        if not heading.strip() and (not any(tidy) or (place == 1 and all(map(str.isdigit, tidy)))):
            continue  # a spacer, or the row numbers that pandas writes
        slot = _slot_name(heading) or f"column{place}"
        if slot in columns:
            raise InputError(f"{table.source} has two columns called {heading}. Rename one.")
        columns[slot] = Column(_tidy(heading) or slot, slot, tidy)
    return list(columns.values())


def find_column(columns: list[Column], heading: str, source: str) -> Column:
    slot = _slot_name(heading)
    for column in columns:
        if column.slot == slot:
            return column
    headings = [column.heading for column in columns]
    raise InputError(f"{source} has no column {heading}. {nearest(heading, headings)}")


def guess_name_column(columns: list[Column], source: str) -> Column:
    def signs(column: Column) -> tuple[bool, ...]:
        """From the surest to the weakest."""
        unique = len(column.counts) >= 0.8 * len(column.values)
        wordy = sum(any(map(str.isalpha, value)) and len(value) < 80 for value in column.counts)
        identifier = column.slot.endswith("id")
        return (
            column.slot == NAME,
            unique and (column.slot == "title" or column.slot.endswith(NAME)),
            unique and not (column.is_detail or identifier) and wordy > len(column.counts) / 2,
            unique and wordy > 0,
            identifier,
        )

    best = max(columns, key=signs)
    if not any(signs(best)):
        raise InputError(f"No column of {source} looks like names. Choose one with --name-column.")
    return best


def label_of(heading: str) -> str:
    """`screenSize (in)` is "screen size"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_|\(.*\)|\[.*\]|[?:*]", " ", heading)
    return " ".join(words.lower().split()) or heading


def _slot_name(heading: str) -> str:
    """Letters and digits, and no word of SQL: PyDial splits names at `_`, and queries by them."""
    letters = unicodedata.normalize("NFKD", re.sub(r"\(.*\)|\[.*\]", "", heading)).lower()
    slot = "".join(letter for letter in letters if letter.isalnum())
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"SELECT {slot} FROM (SELECT 1 AS {slot})")
        except sqlite3.Error:
            return slot and (f"the{slot}" if slot[0].isdigit() else f"{slot}value")
    return _RENAMED.get(slot, slot)


def _tidy(cell: str | None) -> str:
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", cell or "")).split())


def _value(cell: str) -> str:
    """PyDial's acts cannot carry a double quote."""
    value = normalise(re.sub(r'(?<=\d)"', " inch", cell).replace('"', ""))
    return UNKNOWN if value in _BLANK else value


def _unaccented(value: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", value))
