"""Reading a table or a view from SQLite."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from gpdial.ontology.sqlite_files import read_only, sql_name
from gpdial.ontology.table import MAX_ROWS

from .sheet import Cell, Sheet, as_cell, check_size, choose_table, encode_sheet

# GLOB, because LIKE would take the underscore for any letter.
_TABLES = (
    "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
)


def read_database(path: Path, table: str | None) -> Sheet:
    with read_only(path) as database:
        name = choose_table(str(path), [name for (name,) in database.execute(_TABLES)], table)
        query = f"SELECT * FROM {sql_name(name)}"
        counting = database.execute(f"SELECT count(*) FROM ({query} LIMIT {MAX_ROWS + 1})")
        check_size(str(path), counting.fetchone()[0], 0)
        cursor = database.execute(query)
        headings = [column[0] for column in cursor.description]
        notes: list[str] = []
        return encode_sheet(str(path), headings, _rows(cursor, headings, notes), notes)


def _rows(cursor: sqlite3.Cursor, headings: list[str], notes: list[str]) -> Iterator[list[Cell]]:
    binary: set[int] = set()
    for row in cursor:
        if bytes in map(type, row):
            binary.update(place for place, value in enumerate(row) if isinstance(value, bytes))
            row = [None if isinstance(value, bytes) else value for value in row]
        yield list(map(as_cell, row))
    notes.extend(f"Binary data (BLOBs) in {headings[at]} was left out." for at in sorted(binary))
