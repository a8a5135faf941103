"""Opening one of our own versioned SQLite files."""

import sqlite3
from pathlib import Path

from .errors import InputError
from .formats import Format


def open_database(path: Path, application: int, kind: Format, schema: str) -> sqlite3.Connection:
    """What is committed survives `kill -9`, and what is deleted is overwritten."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, check_same_thread=False)
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            marks = f"PRAGMA application_id = {application}; PRAGMA user_version = {kind.version};"
            database.executescript(f"BEGIN; {schema} {marks} COMMIT;")
        if database.execute("PRAGMA application_id").fetchone()[0] != application:
            raise InputError(f"{path} holds something else. Choose another file.")
        kind.check(database.execute("PRAGMA user_version").fetchone()[0], path)
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot open {path}: {error}.") from None
    return database


def purge_journal(database: sqlite3.Connection) -> None:
    """Deleted rows linger in the write-ahead log until it is emptied."""
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
