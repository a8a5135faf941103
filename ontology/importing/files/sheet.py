"""What a reader gives: headings, and each cell as its owner sees it."""

import datetime
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.support.errors import InputError, nearest

MAX_ROWS, MAX_COLUMNS = 1_000_000, 500
_BATCH = 500  # rows that are turned into columns at a time; more would fall out of the CPU's cache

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
    places: list[dict[Cell, int]] = [defaultdict(count().__next__) for _ in headings]
    codes: list[list[NDArray[np.int32]]] = [[] for _ in headings]
    filled, length = filter(any, rows), 0
    while batch := list(islice(filled, _BATCH)):
        length += len(batch)
        check_size(source, length, len(headings))
        # The headings go first, so that there is a column for each even if all rows are short.
        for cells, place, parts in zip(zip_longest(headings, *batch, fillvalue=""), places, codes):
            parts.append(np.fromiter(map(place.__getitem__, cells[1:]), np.int32, len(batch)))
    if not length:
        raise InputError(f"{source} has no rows.")
    columns = [_column(heading, places.pop(0), codes.pop(0)) for heading in headings]
    return Sheet(source, [c for c in columns if c.heading or any(c.texts)], notes)


def _column(heading: str, cells: dict[Cell, int], codes: list[NDArray[np.int32]]) -> SheetColumn:
    typed = {place: cell.value for cell, place in cells.items() if not isinstance(cell, str)}
    return SheetColumn(heading.strip(), list(map(text_of, cells)), np.concatenate(codes), typed)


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
