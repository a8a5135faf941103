"""From a sheet to a typed table: which rows count, which column names them, and each type."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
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
from .headings import find_heading, slot_names

FOOTER = 5  # the last rows, among which totals and notes are looked for
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|average)( ?:)?", re.IGNORECASE)


def type_sheet(sheet: Sheet, choices: Choices) -> tuple[Table, list[str]]:
    """The table, and what its owner should know about how it was read."""
    given = [
        x for at, x in enumerate(sheet.columns) if not (at == 0 and _is_index(x))
    ] or sheet.columns
    raws = [
        RawColumn(x.heading, Cells(x.texts, x.codes), x.typed, dates=choices.dates) for x in given
    ]
    raws, notes = _without_footer(raws)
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
        count, examples = (
            raw.rows_in(strays),
            ", ".join(f'"{raw.filled[at]:.30}"' for at in strays[:3]),
        )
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


def _without_footer(raws: list[RawColumn]) -> tuple[list[RawColumn], list[str]]:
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
        """From the surest to the weakest."""
        raw, words = raws[at], heading_words(raws[at].heading)
        distinct = len(raw.filled) / rows
        short = (
            sum(len(text) < 100 for text in islice(raw.filled.values(), 100))
            > min(100, len(raw.filled)) / 2
        )
        wordy = kinds[at] in (ColumnType.TEXT, ColumnType.CATEGORY) and short
        prose = heading_says(raw.heading, "prose")
        called = bool(words) and words[-1] in HEADING_WORDS["names"]
        return (
            words == [NAME] and bool(raw.filled),
            words == ["title"] and len(raw.filled) > min(10, rows / 2),
            called
            and distinct >= 0.5
            and words[-1] in (NAME, "title")
            and kinds[at] != ColumnType.NUMBER,
            called and distinct >= 0.5 and kinds[at] != ColumnType.NUMBER,
            wordy and distinct >= 0.8 and not prose,
            wordy and called and at < 2,
            wordy and distinct >= 0.8,
            kinds[at] == ColumnType.CODE and distinct >= 0.5 and identifies(raw.heading),
        )

    best = max(kinds, key=signs)
    return best if any(signs(best)) else None


def identifies(heading: str) -> bool:
    """An id or a train's number does. A phone number, a link or a latitude does not."""
    words = heading_words(heading)
    return (
        not words
        or words[-1] in ("id", "ref", "sku", "isbn")
        or HEADING_WORDS["code"].isdisjoint(words)
    )
