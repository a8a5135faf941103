"""Reading a table of things from CSV, TSV, xlsx, JSON records or SQLite."""

import csv
import datetime
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any

from gpdial.ontology.pydial_format.cleaning import Table
from gpdial.ontology.pydial_format.reader import MAX_ROWS, as_text, read_sqlite, sqlite_tables
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_json, read_text

MAX_COLUMNS = 500
MAX_UNPACKED_BYTES = 10**9
_DELIMITERS = ",;\t|"
_HEAD = 50  # rows in which the header and the delimiter are looked for


def read_table(path: Path, sheet: str | None = None) -> Table:
    """`sheet` picks a worksheet, an SQLite table or a JSON key, where there are several."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if suffix in (".csv", ".tsv", ".txt"):
        return _find_header(_delimited_rows(path), path)
    if suffix in (".xlsx", ".xlsm"):
        return _find_header(_worksheet_rows(path, sheet), path)
    if suffix == ".json":
        return _records(path, sheet)
    if suffix in (".db", ".sqlite", ".sqlite3"):
        return read_sqlite(path, _choose(sqlite_tables(path), sheet, path))
    raise InputError(f"Cannot import {path}. Save it as .csv, .tsv, .xlsx, .json or .sqlite.")


def _choose(names: Sequence[str], wanted: str | None, path: Path) -> str:
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    if wanted is None and names:
        raise InputError(
            f"{path} holds several tables: {', '.join(names)}. Choose one with --table."
        )
    raise InputError(
        f"{path} has no table {wanted}. {nearest(wanted, names)}" if wanted else f"{path} is empty."
    )


def _delimited_rows(path: Path) -> list[list[str | None]]:
    text = read_text(path)
    declared = re.match(r"sep=(.)\n", text)  # Excel's own first line
    text = text[declared.end() :] if declared else text

    def rows(delimiter: str, strict: bool) -> Any:
        return csv.reader(
            io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
        )

    def regularity(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(rows(delimiter, False), _HEAD) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    try:
        delimiter = declared[1] if declared else max(_DELIMITERS, key=regularity)
        read: list[list[str | None]] = list(islice(rows(delimiter, False), MAX_ROWS + _HEAD))
        last = next((cell for row in reversed(read) for cell in reversed(row) if cell), "")
        if last.endswith("\n") and not text.rstrip().endswith('"'):
            raise csv.Error(f'a " is never closed, before {last[:30]!r}')
    except csv.Error as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    return read


def _worksheet_rows(path: Path, sheet: str | None) -> list[list[str | None]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 1 GB.")
        with closing(load_workbook(path, read_only=True, data_only=True)) as book:
            for page in book.worksheets:
                page.reset_dimensions()  # some programs write the wrong ones
            filled = {
                page.title: page
                for page in book.worksheets
                if any(any(row) for row in islice(page.iter_rows(values_only=True), _HEAD))
            }
            rows = filled[_choose(list(filled), sheet, path)].iter_rows(values_only=True)
            return [[_cell_text(cell) for cell in row] for row in islice(rows, MAX_ROWS + _HEAD)]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}.") from None


def _records(path: Path, key: str | None) -> Table:
    content = read_json(path)
    if isinstance(content, dict):
        lists = [name for name, part in content.items() if isinstance(part, list) and part]
        content = content[_choose(lists, key, path)] if lists else None
    if not isinstance(content, list) or not all(isinstance(record, dict) for record in content):
        raise InputError(f'{path} must hold a list of records, such as [{{"name": "..."}}].')
    columns = list(dict.fromkeys(column for record in content for column in record))
    _check_size(len(content), len(columns), path)
    return Table(
        str(path), columns, [[_cell_text(record.get(c)) for c in columns] for record in content]
    )


def _cell_text(cell: Any) -> str | None:
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    if isinstance(cell, dict):
        return ", ".join(f"{name} {_flat_text(part)}" for name, part in cell.items())
    return ", ".join(map(_flat_text, cell)) if isinstance(cell, list) else as_text(cell)


def _flat_text(part: Any) -> str:
    return json.dumps(part) if isinstance(part, dict | list) else as_text(part) or ""


def _find_header(rows: Iterable[list[str | None]], path: Path) -> Table:
    """Skip titles and notes above the table, blank rows, and the header if it is repeated."""
    filled = [[cell and cell.strip() for cell in row] for row in rows]
    numbered = [(number, row) for number, row in enumerate(filled, 1) if any(row)]
    if not numbered:
        raise InputError(f"{path} is empty.")
    head = [row for _, row in numbered[:_HEAD]]
    usual = median_low(_width(row) for row in head)
    full = median_low(sum(map(bool, row)) for row in head)
    # The header is the first row that is about as full as most. One heading may be missing.
    least = max(min(2, full), full - 1)
    start = next(
        (
            at
            for at, row in enumerate(head)
            if sum(map(bool, row)) >= least and len(row) >= usual - (usual > 3)
        ),
        0,
    )
    header, width = head[start], _width(head[start])
    _check_size(len(numbered), width, path)
    body = []
    for number, row in numbered[start + 1 :]:
        if any(row[width:]):
            raise InputError(
                f"{path}, row {number} has more cells than the header. Give the column a heading, "
                "or put quotes around a cell that holds the separator."
            )
        if row[:width] != header[:width]:
            body.append(row[:width] + [None] * (width - len(row)))
    return Table(str(path), [cell or "" for cell in header[:width]], body)


def _width(row: list[str | None]) -> int:
    return max(place for place, cell in enumerate(row, 1) if cell)


def _check_size(rows: int, columns: int, path: Path) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"{path} is over the limit of {MAX_ROWS:,} rows and {MAX_COLUMNS} columns."
        )
