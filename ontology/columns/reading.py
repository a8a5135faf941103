"""Reading a column's cells as a given type."""

import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .column import Cells, Column, ColumnType
from .numbers import read_numbers
from .times import WEEKDAYS, read_dates, read_time, read_weekday, weekdays_between
from .words import COLUMN_ENGLISH, comma_separated, is_blank, unaccented, value_of

TRUTH = dict.fromkeys(COLUMN_ENGLISH["yes"].split(), "1") | dict.fromkeys(
    COLUMN_ENGLISH["no"].split(), "0"
)
_SCALES = [
    {word: rank for rank, words in enumerate(scale) for word in comma_separated(words)}
    for scale in COLUMN_ENGLISH["scales"]
]
_SEPARATOR = re.compile(r"\s*(?:[;|\n]|,(?!\d{3}\b))\s*(?![^()]*\))")
_SLASH = re.compile(r"\s*/\s*")
_DAYS = re.compile(r"\s*(?:[,;/&\n]|\band\b)\s*")
_SPANS = dict.fromkeys(("daily", "every day"), "mon-sun")
_SPANS |= {"weekdays": "mon-fri", "weekends": "sat-sun"}


@dataclass
class RawColumn:
    """A column before it has a type."""

    heading: str
    cells: Cells
    typed: Mapping[int, Any] = field(default_factory=dict)  # what the file itself gave a type
    decimal: str | None = None  # for numbers that leave the mark in doubt
    dates: str | None = None  # "dmy" or "mdy", likewise

    @cached_property
    def counts(self) -> list[int]:
        return list(np.bincount(self.cells.codes, minlength=len(self.cells.texts)).tolist())

    @cached_property
    def filled(self) -> dict[int, str]:
        """The cells that say something, by their place."""
        texts, counts = self.cells.texts, self.counts
        filled = {at: text for at, text in enumerate(texts) if counts[at] and not is_blank(text)}
        # Among EU and APAC, NA is North America.
        if "NA" in texts and _are_initials(filled):
            filled[texts.index("NA")] = "NA"
        return filled

    def rows_in(self, places: Iterable[int]) -> int:
        return sum(map(self.counts.__getitem__, places))

    def tags(self, place: int) -> list[str]:
        if isinstance(listed := self.typed.get(place), tuple):
            return list(listed)
        text = self.cells.texts[place]
        if text[:1] + text[-1:] in ("[]", "{}"):  # a list as a program printed it
            return [tag.strip("'\" ") for tag in _SEPARATOR.split(text[1:-1])]
        parts = _SEPARATOR.split(text)
        return _SLASH.split(text) if len(parts) == 1 and self._by_slashes else parts

    @cached_property
    def _by_slashes(self) -> bool:
        return not any(map(_SEPARATOR.search, self.filled.values()))


def with_type(raw: RawColumn, slot: str, kind: ColumnType) -> Column:
    texts, codes = raw.cells
    column = Column(raw.heading, slot, kind, texts, codes)
    numbers: Mapping[int, float] | None = None
    if kind == ColumnType.NUMBER:
        numbers, column.unit, _ = read_numbers(raw.filled, raw.typed, raw.heading, raw.decimal)
    elif kind == ColumnType.TIME:
        numbers = times_of(raw, raw.filled, loose=True)
    elif kind == ColumnType.DATE:
        numbers = read_dates(raw.filled, raw.typed, raw.dates)[0]
    elif kind == ColumnType.YES_NO:
        column.members = _truths(raw)
    elif kind == ColumnType.WEEKDAY:
        days = {at: weekdays_of(text) for at, text in raw.filled.items()}
        column.members = [[WEEKDAYS[day] for day in days.get(at, ())] for at in range(len(texts))]
        numbers = {at: own[0] for at, own in days.items() if len(own) == 1}
    elif kind in (ColumnType.CATEGORY, ColumnType.TAGS):
        column.members = _members(
            raw, raw.tags if kind == ColumnType.TAGS else lambda at: [texts[at]]
        )
        numbers = _ranks(column) if kind == ColumnType.CATEGORY else None
    if numbers is not None:
        column.numbers = np.full(len(texts), np.nan)
        column.numbers[list(numbers)] = list(numbers.values())
    return column


def times_of(raw: RawColumn, cells: Mapping[int, str], loose: bool) -> dict[int, float]:
    times = {
        at: stored.hour * 60 + stored.minute
        if isinstance(stored := raw.typed.get(at), datetime.time)
        else read_time(cell, loose)
        for at, cell in cells.items()
    }
    return {at: minutes for at, minutes in times.items() if minutes is not None}


def weekdays_of(cell: str) -> list[int]:
    """Friday; Tue & Thu; Mon-Fri. Empty unless all of the cell is days."""
    days: list[int] = []
    for part in filter(None, _DAYS.split(cell.lower())):
        ends = [read_weekday(x) for x in re.split(r"\s*(?:[-–]| to )\s*", _SPANS.get(part, part))]
        if ends[0] is None or ends[-1] is None:
            return []
        days += weekdays_between(ends[0], ends[-1])
    return days


def _are_initials(cells: Mapping[int, str]) -> bool:
    letters = all(re.fullmatch("[A-Z]{2,5}", text) for text in cells.values())
    return bool(cells) and letters and not all(text.lower() in TRUTH for text in cells.values())


def _truths(raw: RawColumn) -> list[list[str]]:
    """Where only the yeses are marked, an empty cell is a no."""
    truths = {at: TRUTH.get(text.lower().removesuffix(".0")) for at, text in raw.filled.items()}
    if len(raw.filled) == 1 and None in truths.values():  # such as "vegan", or nothing
        truths = dict.fromkeys(truths, "1")
    if "0" not in truths.values():
        truths |= {at: "0" for at, text in enumerate(raw.cells.texts) if text in ("", "-")}
    return [[truth] if (truth := truths.get(at)) else [] for at in range(len(raw.cells.texts))]


def _members(raw: RawColumn, split: Callable[[int], Sequence[str]]) -> list[list[str]]:
    """Values that differ only in accents become the commonest of them."""
    found = {at: [value_of(part) for part in split(at)] for at in raw.filled}
    counts: Counter[str] = Counter()
    for at, values in found.items():
        for value in values:
            counts[value] += raw.counts[at]
    usual = {unaccented(value): value for value, _ in reversed(counts.most_common())}
    return [
        list(dict.fromkeys(usual[unaccented(value)] for value in found.get(at, ()) if value))
        for at in range(len(raw.cells.texts))
    ]


def _ranks(column: Column) -> dict[int, float] | None:
    """Such as cheap, moderate and expensive."""
    for scale in _SCALES:
        if len(column.values) > 1 and column.values.keys() <= scale.keys():
            return {at: scale[own[0]] for at, own in enumerate(column.members or ()) if own}
    return None
