"""The typed table of a domain that has only PyDial's files."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from gpdial.support.errors import InputError

from .columns.column import MEASURED, Cells, Column, ColumnType
from .columns.guessing import guess_type
from .columns.reading import RawColumn, with_type
from .columns.times import read_dates
from .columns.words import normalise
from .table import NAME, Table


def infer_table(
    cells: Mapping[str, Cells],
    values: Mapping[str, Sequence[str]],
    yes_no_slots: Collection[str],
    spellings: Mapping[str, str],
) -> Table:
    columns = []
    for slot, (texts, codes) in cells.items():
        written = [spellings.get(text, text) for text in texts] if slot in values else texts
        raw = RawColumn(slot, Cells(written, codes))
        if slot == NAME:
            columns.append(with_type(raw, slot, ColumnType.TEXT))
        elif slot in yes_no_slots:
            columns.append(with_type(raw, slot, ColumnType.YES_NO))
        else:
            columns.append(_informable(raw, values[slot]) if slot in values else _guessed(raw))
    return Table(columns, np.arange(1, len(cells[NAME].codes) + 1))


def _guessed(raw: RawColumn) -> Column:
    """There is nobody to ask, so what could be read in two ways stays text."""
    kind = guess_type(raw)
    if kind == ColumnType.DATE and read_dates(raw.filled, {}, None)[1]:
        kind = ColumnType.TEXT
    try:
        return with_type(raw, raw.heading, kind)
    except InputError:
        return with_type(raw, raw.heading, ColumnType.TEXT)


def _informable(raw: RawColumn, values: Sequence[str]) -> Column:
    """The rules say what its values are. If all of them are quantities, they also have an order."""
    column = _guessed(raw)
    if column.type in MEASURED and None not in map(column.number_of, values):
        return column
    column, known = with_type(raw, raw.heading, ColumnType.CATEGORY), set(values)
    column.members = [[x] if (x := normalise(text)) in known else [] for text in column.texts]
    return column
