"""Reading a table or a view from SQLite."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from gpdial.ontology.table import MAX_ROWS
from gpdial.support.errors import InputError

from .sheet import Cell, Sheet, as_cell, check_size, choose_table, encode_sheet

# GLOB, because LIKE would take the underscore for any letter.
_TABLES = (
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)


def read_database(path: Path, table: str | None) -> Sheet:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            name = choose_table(str(path), [name for (name,) in database.execute(_TABLES)], table)
            query = 'SELECT * FROM "{}"'.format(name.replace('"', '""'))
            (length,) = database.execute(
                f"SELECT count(*) FROM ({query} LIMIT {MAX_ROWS + 1})"
            ).fetchone()
            check_size(str(path), length, 0)
            cursor = database.execute(query)
            headings = [column[0] for column in cursor.description]
            notes: list[str] = []
            return encode_sheet(str(path), headings, _rows(cursor, headings, notes), notes)
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _rows(cursor: sqlite3.Cursor, headings: list[str], notes: list[str]) -> Iterator[list[Cell]]:
    binary: set[int] = set()
    for row in cursor:
        if bytes in map(type, row):
            binary.update(place for place, value in enumerate(row) if isinstance(value, bytes))
            row = [None if isinstance(value, bytes) else value for value in row]
        yield list(map(as_cell, row))
    notes.extend(f"Binary data (BLOBs) in {headings[at]} was left out." for at in sorted(binary))
