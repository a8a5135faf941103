"""Dialogues and their outcomes in SQLite. What has been written survives `kill -9`."""

import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gpdial.support.formats import SERVER_STORE
from gpdial.support.sqlite import open_database, purge_journal

APPLICATION = 0x67706469  # "gpdi"
_SCHEMA = """
CREATE TABLE store (id TEXT NOT NULL);
INSERT INTO store VALUES (lower(hex(randomblob(8))));
CREATE TABLE dialogues (id TEXT PRIMARY KEY, touched REAL NOT NULL, state TEXT NOT NULL);
CREATE TABLE outcomes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    ended REAL NOT NULL,
    success INTEGER NOT NULL,
    state TEXT NOT NULL
);
"""


class Store:
    """Open dialogues are in one table. An outcome moves a dialogue to the other, for good."""

    def __init__(self, path: Path) -> None:
        self._database = open_database(path, APPLICATION, SERVER_STORE, _SCHEMA)
        self.id: str = self._one("SELECT id FROM store")

    def close(self) -> None:
        self._database.close()

    def open_count(self) -> int:
        return int(self._one("SELECT count(*) FROM dialogues"))

    def add(self, state: str) -> str:
        name = secrets.token_urlsafe(16)
        with self._database as database:
            database.execute("INSERT INTO dialogues VALUES (?, ?, ?)", (name, time.time(), state))
        return name

    def update(self, name: str, state: str) -> None:
        with self._database as database:
            database.execute(
                "UPDATE dialogues SET touched = ?, state = ? WHERE id = ?",
                (time.time(), state, name),
            )

    def state(self, name: str) -> str | None:
        state: str | None = self._one("SELECT state FROM dialogues WHERE id = ?", name)
        return state

    def ended(self, name: str) -> tuple[str, bool] | None:
        row = self._database.execute(
            "SELECT state, success FROM outcomes WHERE id = ?", (name,)
        ).fetchone()
        return (row[0], bool(row[1])) if row else None

    def end(self, name: str, success: bool) -> int:
        """Gives the outcome's number."""
        with self._database as database:
            added = database.execute(
                "INSERT INTO outcomes (id, ended, success, state) "
                "SELECT id, ?, ?, state FROM dialogues WHERE id = ?",
                (time.time(), success, name),
            )
            database.execute("DELETE FROM dialogues WHERE id = ?", (name,))
        return added.lastrowid or 0

    def outcomes_after(self, number: int) -> Iterator[tuple[int, int, str]]:
        query = "SELECT number, success, state FROM outcomes WHERE number > ? ORDER BY number"
        return self._database.execute(query, (number,))

    def expire(self, before: float) -> list[str]:
        with self._database as database:
            rows = database.execute(
                "DELETE FROM dialogues WHERE touched < ? RETURNING id", (before,)
            )
            return [name for (name,) in rows]

    def forget(self, user: str) -> list[str]:
        """Delete a user's dialogues, open or ended, and give their ids."""
        query = "DELETE FROM {} WHERE json_extract(state, '$.user') = ? RETURNING id"
        with self._database as database:
            tables = ("dialogues", "outcomes")
            names = [
                row[0] for table in tables for row in database.execute(query.format(table), (user,))
            ]
        purge_journal(database)
        return names

    def _one(self, query: str, *parameters: str) -> Any:
        row = self._database.execute(query, parameters).fetchone()
        return row[0] if row else None
