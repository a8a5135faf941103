"""What a reader gives: headings, and each cell as its owner sees it."""

import datetime
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.ontology.table import MAX_ROWS
from gpdial.support.errors import InputError, nearest

MAX_COLUMNS = 500
_BATCH = 500  # rows that are turned into columns at a time; more would fall out of the CPU's cache
_MOST_INDEXED = 100_000  # a full index of every column at once would double the memory needed

# A value whose type the file itself states. A list is a tuple of its members' texts.
Typed = bool | int | float | datetime.date | datetime.time | datetime.timedelta | tuple[str, ...]


class SheetColumn(NamedTuple):
    """Cells that are alike are kept once."""

    heading: str  # "" if it has none
    texts: list[str]  # as shown, without spaces around; "" for an empty cell
    codes: NDArray[np.int32]  # for each row, its cell's place in `texts`
    typed: dict[int, Typed]  # by place in `texts`, for the cells that the file did not hold as text


class Sheet(NamedTuple):
    source: str
    columns: list[SheetColumn]  # all of one length, which is at least 1
    notes: list[str]  # sentences for the owner, about anything that was left out or is in doubt


class TypedCell(NamedTuple):
    text: str
    value: Typed


Cell = str | TypedCell  # a text has no spaces around it, and only an empty cell is false


def make_sheet(source: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Sheet:
    """From rows of `str`, `None` or `Typed`. A short row ends in empty cells."""
    return encode_sheet(source, headings, (list(map(as_cell, row)) for row in rows), [])


def as_cell(value: str | Typed | None) -> Cell:
    """A value with the text that it shows when no format is given."""
    if isinstance(value, str):
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return TypedCell("yes" if value else "no", value)
    if isinstance(value, float):
        # 15 digits are what Excel and SQLite show: more are the noise of binary fractions.
        return TypedCell(f"{value:.15g}", value) if math.isfinite(value) else str(value)
    if isinstance(value, tuple):
        return TypedCell(", ".join(value), value) if value else ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    return TypedCell(str(value), value)


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


def encode_sheet(
    source: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]], notes: list[str]
) -> Sheet:
    """Leaves out blank rows, and columns with neither a heading nor a cell.

    `rows` may add to `notes` as it is read.
    """
    check_size(source, 0, len(headings))
    encoders = [_Encoder() for _ in headings]
    filled, length = filter(any, rows), 0
    while batch := list(islice(filled, _BATCH)):
        length += len(batch)
        check_size(source, length, len(headings))
        # The headings go first, so that there is a column for each even if all rows are short.
        for encoder, cells in zip(encoders, zip_longest(headings, *batch, fillvalue="")):
            encoder.add(cells[1:])
    if not length:
        raise InputError(f"{source} has no rows.")
    columns = [encoders.pop(0).column(heading.strip()) for heading in headings]
    return Sheet(source, [c for c in columns if c.heading or any(c.texts)], notes)


class _Encoder:
    """Numbers the distinct cells of one column."""

    def __init__(self) -> None:
        self._places: dict[Cell, int] = defaultdict(count().__next__)
        self._earlier: list[Cell] = []  # cells that have left `_places`, and so may recur
        self._codes: list[NDArray[np.int32]] = []

    def add(self, cells: Sequence[Cell]) -> None:
        self._codes.append(_look_up(cells, self._places))
        if len(self._places) > _MOST_INDEXED:
            self._earlier += self._places
            self._places.clear()

    def column(self, heading: str) -> SheetColumn:
        places: dict[Cell, int] = defaultdict(count().__next__)
        codes = _look_up([*self._earlier, *self._places], places)[np.concatenate(self._codes)]
        typed = {place: cell.value for cell, place in places.items() if not isinstance(cell, str)}
        return SheetColumn(heading, list(map(text_of, places)), codes, typed)


def _look_up(cells: Sequence[Cell], places: dict[Cell, int]) -> NDArray[np.int32]:
    return np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"{source} is over the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS} columns."
        )


def choose_table(source: str, names: Sequence[str], wanted: str | None) -> str:
    """The worksheet, SQLite table or JSON key to read."""
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    if not names:
        raise InputError(f"{source} is empty.")
    if wanted is None:
        raise InputError(
            f"{source} holds several tables: {', '.join(names)}. Choose one with --table."
        )
    raise InputError(f"{source} has no table {wanted}. {nearest(wanted, names)}")
