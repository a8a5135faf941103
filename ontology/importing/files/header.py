"""Finding the table in a grid of cells: titles above it, its header, and its rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from operator import not_
from typing import NamedTuple

from gpdial.support.errors import InputError

from .sheet import Cell, Sheet, check_size, encode_sheet, text_of

_HEAD = 500  # rows that show which columns are in use
_MOST_TITLES = 50
_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*")  # a number, a price, a date or a time


class Row(NamedTuple):
    number: int  # as the owner counts, from 1
    cells: Sequence[Cell]
    spanned: frozenset[int] = frozenset()  # places that repeat a merged cell to their left

    def filled(self) -> set[int]:
        return {place for place, cell in enumerate(self.cells) if cell} - self.spanned

    def figures(self) -> set[int]:
        return {
            place
            for place, cell in enumerate(self.cells)
            if not isinstance(cell, str) or _FIGURE.fullmatch(cell)
        }


def sheet_from_grid(source: str, rows: Iterator[Row], notes: list[str]) -> Sheet:
    """`rows` has no blank ones. Titles are left out, and so is the header if it is repeated."""
    head = []
    for row in islice(rows, _HEAD):
        check_size(source, 0, len(row.filled()))
        head.append(row)
    if not head:
        raise InputError(f"{source} is empty.")
    candidates = range(min(len(head), _MOST_TITLES + 1))
    start = next((at for at in candidates if not _is_title(head[at], head[at + 1 :])), 0)
    if start:
        notes.append(f"The headings are in row {head[start].number}. What is above was left out.")
    header = _trimmed(head[start].cells)
    body = _body(source, header, chain(head[start + 1 :], rows))
    return encode_sheet(source, list(map(text_of, header)), body, notes)


def _trimmed(cells: Sequence[Cell]) -> Sequence[Cell]:
    return cells[: max(place for place, cell in enumerate(cells, 1) if cell)]


def _body(source: str, header: Sequence[Cell], rows: Iterator[Row]) -> Iterator[Sequence[Cell]]:
    width = len(header)
    for row in rows:
        cells = row.cells
        if len(cells) > width:
            if any(cells[width:]) and max(row.filled()) >= width:
                raise InputError(
                    f"{source}, row {row.number} has more cells than the header. Give the column "
                    "a heading, or put quotes around a cell that holds the separator."
                )
            cells = cells[:width]
        if cells != header:
            yield cells


def _is_title(row: Row, below: list[Row]) -> bool:
    """A header heads the columns that the rows below it use. A title does not."""
    if len(below) < 2:  # no room for both a header and a row
        return bool(below) and len(row.filled()) == 1 < len(below[0].filled() - below[0].figures())
    own, following, used = row.filled(), below[0], _used_columns(below)
    if row.spanned & following.filled():
        # It groups the headings below it, unless what is below it is plainly data.
        joined = any(cell and cell == under for cell, under in zip(row.cells, following.cells))
        return joined or len(own) == 1 or bool(used - own - row.spanned) or not following.figures()
    labels = [text_of(row.cells[place]).endswith(":") for place in sorted(own)]
    if labels == [True, False]:  # "Printed:", "1 May"
        return True
    set_apart = following.number - row.number > below[1].number - following.number
    unheaded = used - own
    if unheaded and min(unheaded) < min(own) and (len(own) > 1 or len(used) == 2):
        unheaded.remove(min(unheaded))  # row labels often have no heading
    if not unheaded:
        sentence = len(own) == 1 and len(text_of(row.cells[min(own)]).split()) > 2
        dated = any(not text_of(row.cells[place]).isdigit() for place in row.figures())
        return (set_apart and sentence) or (dated and len(own) == 2 and _is_header(below, used))
    if len(own) == 1:
        return _has_columns(below)
    if following.figures() and not row.figures() and not set_apart:
        return False
    return len(unheaded) >= len(own) or _is_header(below, used) or bool(row.figures() and set_apart)


def _used_columns(rows: list[Row]) -> set[int]:
    """A column needs a heading and a cell, or else a heading and a place in every row."""
    counts = Counter(place for row in rows for place in row.filled())
    used = {place for place, count in counts.items() if count > 1}
    for at, row in enumerate(rows[: min(len(rows) - 1, 4)]):
        if len(filled := row.filled()) > 1:
            roomy = all(len(other.cells) > max(filled) for other in rows[at:])
            return used | filled if roomy else used
    return used


def _has_columns(rows: list[Row]) -> bool:
    """False for a list of single cells, a few of which hold the separator."""
    split = list(dropwhile(not_, (len(row.cells) > 1 for row in rows)))
    return 2 * sum(split) > len(split) or max(len(row.filled()) for row in rows[:4]) > 3


def _is_header(rows: list[Row], used: set[int]) -> bool:
    """Whether the first row has words for every column, one of which holds only figures."""
    first = rows[0]
    if first.figures() or not used <= first.filled():
        return False
    figures = set().union(*(row.figures() for row in rows[1:]))
    return bool(figures.difference(*(row.filled() - row.figures() for row in rows[1:])))
