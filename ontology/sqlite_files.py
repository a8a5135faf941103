"""Opening a SQLite file to read, and quoting names for it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gpdial.support.errors import InputError


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"The database {path} is missing.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def sql_name(identifier: str) -> str:
    """A table's or a column's name, as text that SQL cannot mistake."""
    return '"' + identifier.replace('"', '""') + '"'
