"""What took long to work out, kept under the content that it was worked out from."""

import sqlite3
from collections.abc import Mapping
from pathlib import Path

from gpdial.support.errors import InputError
from gpdial.support.formats import PHOTO_CACHE
from gpdial.support.sqlite import open_database

_APPLICATION = 0x67707669
_SCHEMA = "CREATE TABLE entries (kind TEXT, key BLOB, value BLOB, PRIMARY KEY (kind, key));"


class Cache:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._database = open_database(path, _APPLICATION, PHOTO_CACHE, _SCHEMA)

    def get(self, kind: str, key: str) -> bytes | None:
        found = self._run("SELECT value FROM entries WHERE kind = ? AND key = ?", kind, _bytes(key))
        return found[0][0] if found else None

    def put(self, kind: str, entries: Mapping[str, bytes]) -> None:
        """Each entry is committed, so a stopped job goes on from there."""
        for key, value in entries.items():
            self._run("REPLACE INTO entries VALUES (?, ?, ?)", kind, _bytes(key), value)

    def _run(self, statement: str, *values: str | bytes) -> list[tuple[bytes]]:
        try:
            with self._database:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"Cannot use the cache {self._path}: {error}.") from None


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogateescape")  # a file's name need not be UTF-8
