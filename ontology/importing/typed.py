"""From a sheet to a typed table: each column's type, and which column names the rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from gpdial.ontology.columns.column import MEASURED, Cells, Column, ColumnType
from gpdial.ontology.columns.guessing import guess_type
from gpdial.ontology.columns.numbers import read_numbers
from gpdial.ontology.columns.reading import RawColumn, with_type
from gpdial.ontology.columns.times import read_dates
from gpdial.ontology.columns.words import HEADING_WORDS, heading_says, heading_words
from gpdial.ontology.table import NAME, Table
from gpdial.support.errors import InputError

from .choices import GUESS, Choices
from .files.sheet import Sheet, SheetColumn
from .footer import without_footer
from .headings import find_heading, identifies, slot_names


def type_sheet(sheet: Sheet, choices: Choices) -> tuple[Table, list[str]]:
    """The table, and what its owner should know about how it was read."""
    first, *others = sheet.columns
    given = others if others and _is_index(first) else sheet.columns
    raws = [
        RawColumn(x.heading, Cells(x.texts, x.codes), x.typed, dates=choices.dates) for x in given
    ]
    raws, notes = without_footer(raws)
    headings, source = [raw.heading for raw in raws], sheet.source
    slots = slot_names(headings, source)
    ignored = {find_heading(x, headings, source) for x in choices.ignored or ()}
    stated = {find_heading(x, headings, source): kind for x, kind in choices.types.items()}
    kinds = {
        at: guess_type(raw) if stated.get(at, GUESS) == GUESS else ColumnType(stated[at])
        for at, raw in enumerate(raws)
        if at not in ignored
    }
    if not any(raws[at].filled for at in kinds):
        raise InputError(f"{source} has no cells under its header, but for columns left out.")
    if choices.name_column:
        naming: int | None = find_heading(choices.name_column, headings, source)
    else:
        naming = _guess_name_column(raws, kinds)
    decimal = choices.decimal or _proved_decimal(
        [raws[at] for at in kinds if kinds[at] == ColumnType.NUMBER]
    )
    columns = []
    for at, raw in enumerate(raws):
        raw.decimal, raw.heading = decimal, raw.heading or (NAME if at == naming else slots[at])
        if at == naming:
            kind = ColumnType.CODE if kinds.get(at) == ColumnType.CODE else ColumnType.TEXT
            columns.append(with_type(raw, NAME, kind))
        elif at in kinds:
            columns.append(_read(raw, slots[at], kinds[at], at in stated, notes))
    if mixed := [x.heading for x in columns if x.slot == "currency" and len(x.values) > 1]:
        notes.append(
            f"{mixed[0]} differs between rows, but prices are compared as they are written."
        )
    return Table(columns, np.arange(1, len(raws[0].cells.codes) + 1)), sheet.notes + notes


def _read(raw: RawColumn, slot: str, kind: ColumnType, stated: bool, notes: list[str]) -> Column:
    if kind == ColumnType.DATE and (cell := read_dates(raw.filled, raw.typed, raw.dates)[1]):
        doubt = f"In the column {raw.heading}, {cell} could have its day or its month first."
        if stated:
            raise InputError(f"{doubt} Say which with --dates dmy or --dates mdy.")
        notes.append(f"{doubt} It is kept as text until you pass --dates dmy or --dates mdy.")
        kind = ColumnType.TEXT
    column = with_type(raw, slot, kind)
    if kind in MEASURED and column.numbers is not None:
        strays = [
            at for at in np.flatnonzero(np.isnan(column.numbers)).tolist() if at in raw.filled
        ]
    else:
        strays = [at for at in raw.filled if column.members and not column.members[at]]
    if strays and len(strays) == len(raw.filled) and stated:
        raise InputError(
            f"No cell of {raw.heading} can be read as {kind}, such as {raw.filled[strays[0]]}."
        )
    if strays:
        count = raw.rows_in(strays)
        examples = ", ".join(f'"{raw.filled[at]:.30}"' for at in strays[:3])
        notes.append(
            f"In the column {raw.heading}, {count:,} of the cells cannot be read as "
            f"{f'{kind} {column.unit}'.strip()} ({examples}). They are told as written, and meet "
            "no wish about it."
        )
    return column


def _is_index(column: SheetColumn) -> bool:
    """The row numbers that pandas and R write first."""
    return bool(re.fullmatch(r"|Unnamed: 0", column.heading)) and all(
        map(str.isdigit, column.texts)
    )


def _proved_decimal(raws: Sequence[RawColumn]) -> str | None:
    """One file has one decimal mark, so a column that leaves it in doubt follows the others."""
    marks = set()
    for raw in raws:
        with suppress(InputError):
            some = dict(islice(raw.filled.items(), 1000))
            marks.add(read_numbers(some, raw.typed, raw.heading, None).decimal)
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None


def _guess_name_column(raws: Sequence[RawColumn], kinds: dict[int, ColumnType]) -> int | None:
    rows = len(raws[0].cells.codes)

    def signs(at: int) -> tuple[bool, ...]:
        """The signs that this column names the rows, the surest first."""
        raw, words = raws[at], heading_words(raws[at].heading)
        distinct = len(raw.filled) / rows
        sample = list(islice(raw.filled.values(), 100))
        short = sum(len(text) < 100 for text in sample) > len(sample) / 2
        wordy = kinds[at] in (ColumnType.TEXT, ColumnType.CATEGORY) and short
        prose = heading_says(raw.heading, "prose")
        called = bool(words) and words[-1] in HEADING_WORDS["names"]
        named = called and distinct >= 0.5 and kinds[at] != ColumnType.NUMBER
        return (
            words == [NAME] and bool(raw.filled),
            words == ["title"] and len(raw.filled) > min(10, rows / 2),
            named and words[-1] in (NAME, "title"),
            named,
            wordy and distinct >= 0.8 and not prose,
            wordy and called and at < 2,
            wordy and distinct >= 0.8,
            kinds[at] == ColumnType.CODE and distinct >= 0.5 and identifies(raw.heading),
        )

    best = max(kinds, key=signs)
    return best if any(signs(best)) else None
