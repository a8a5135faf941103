"""Leaving out the totals and notes that people write under a table."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gpdial.ontology.columns.column import Cells, ColumnType
from gpdial.ontology.columns.reading import RawColumn, with_type

FOOTER = 5  # the last rows, among which totals and notes are looked for
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|average)( ?:)?", re.IGNORECASE)


def without_footer(raws: list[RawColumn]) -> tuple[list[RawColumn], list[str]]:
    size = end = len(raws[0].cells.codes)
    while end > max(1, size - FOOTER) and _is_footer(raws, end - 1):
        end -= 1
    notes = [
        f'Left out the row "{next(filter(None, _row(raws, row)), ""):.40}" under the table, as '
        "totals or a note."
        for row in range(end, size)
    ]
    kept = [replace(raw, cells=Cells(raw.cells.texts, raw.cells.codes[:end])) for raw in raws]
    return kept, notes


def _row(raws: Sequence[RawColumn], row: int) -> list[str]:
    return [raw.cells.texts[raw.cells.codes[row]] for raw in raws]


def _is_footer(raws: Sequence[RawColumn], row: int) -> bool:
    """A product called Total has words in its other cells, or numbers that add nothing up."""
    filled = {at: cell for at, cell in enumerate(_row(raws, row)) if cell}
    first = min(filled, default=0)
    if len(filled) <= 1:  # a note is a sentence, where a name is a few words
        cell = filled.get(first, "")
        sentence = len(cell.split()) > 4 or re.match(r"[*#(]|.*(: |\.$)|.* \d{4}\b|.* in ", cell)
        return len(raws) > 2 and bool(sentence or _TOTAL.fullmatch(cell))
    if not _TOTAL.fullmatch(filled.pop(first)):
        return False
    wordy = [
        at for at, x in enumerate(_row(raws, 0)) if at != first and x and not re.search(r"\d", x)
    ]
    return filled.keys().isdisjoint(wordy) and (
        bool(wordy) or any(_adds_up(raws[at], row) for at in filled)
    )


def _adds_up(raw: RawColumn, row: int) -> bool:
    *above, last = with_type(replace(raw, decimal="."), "", ColumnType.NUMBER).by_row[: row + 1]
    return row > 1 and bool(np.isclose(last, np.nansum(above), rtol=1e-3))
