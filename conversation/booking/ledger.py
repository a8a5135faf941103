"""The record of bookings, which sees to it that none is made twice."""

import json
import logging
import secrets
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gpdial.support.errors import InputError
from gpdial.support.formats import BOOKINGS
from gpdial.support.settings import instance
from gpdial.support.sqlite import open_database

DEFAULT_PATH = Path("_bookings/bookings.sqlite")
BOOKED, REFUSED, UNCONFIRMED = "booked", "refused", "unconfirmed"
APPLICATION = 0x67706462  # "gpdb"
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is easily misread
_SCHEMA = """
CREATE TABLE IF NOT EXISTS bookings (
    key TEXT PRIMARY KEY, made REAL NOT NULL, domain TEXT NOT NULL, row TEXT NOT NULL,
    fields TEXT NOT NULL, status TEXT NOT NULL, answer TEXT NOT NULL
);
"""

log = logging.getLogger(__name__)


class Booking(NamedTuple):
    key: str  # the same whenever this booking is tried again
    domain: str
    row: dict[str, str]  # by the table's headings
    fields: dict[str, Any]


class Entry(NamedTuple):
    booking: Booking
    made: float
    status: str
    answer: str  # the reference, or the reason for a refusal


class Refused(Exception):
    """A back end raises this, with a reason for the user, when it has not made a booking."""


class Bookings:
    """A SQLite file of bookings. `backend` makes each and returns its reference."""

    def __init__(
        self, path: str | Path = DEFAULT_PATH, backend: Callable[[Booking], Any] | None = None
    ) -> None:
        if backend is not None and not callable(backend):
            raise InputError(f"A back end must be a function of a booking, not {backend!r:.80}.")
        path = Path(path) if isinstance(path, str) else instance(Path).require("path", path)
        self.path = path.absolute()
        self.backend = backend

    def make(self, booking: Booking) -> Entry:
        """The entry of this key. It is sent only if it has no answer yet, and is this booking."""
        key, domain, row, fields = booking
        with closing(self._open()) as database:
            with database:  # on disk before the back end hears of it
                database.execute(
                    "INSERT OR IGNORE INTO bookings VALUES (?, ?, ?, ?, ?, ?, '')",
                    (key, time.time(), domain, json.dumps(row), json.dumps(fields), UNCONFIRMED),
                )
            with database:
                database.execute("BEGIN IMMEDIATE")  # another try waits for this one's answer
                query = "SELECT * FROM bookings WHERE key = ?"
                entry = _entry(*database.execute(query, (key,)).fetchone())
                if entry.status == UNCONFIRMED and entry.booking == booking:
                    entry = Entry(entry.booking, entry.made, *self._ask(entry.booking))
                    database.execute(
                        "UPDATE bookings SET status = ?, answer = ? WHERE key = ?",
                        (entry.status, entry.answer, key),
                    )
        return entry

    def entries(self) -> list[Entry]:
        """The oldest first."""
        if not self.path.exists():
            return []
        with closing(self._open()) as database:
            return [_entry(*x) for x in database.execute("SELECT * FROM bookings ORDER BY rowid")]

    def _open(self) -> sqlite3.Connection:
        database = open_database(self.path, APPLICATION, BOOKINGS, _SCHEMA)
        database.executescript("PRAGMA synchronous = FULL; PRAGMA busy_timeout = 60000")
        return database

    def _ask(self, booking: Booking) -> tuple[str, str]:
        if self.backend is None:
            return BOOKED, "".join(secrets.choice(_LETTERS) for _ in range(8))
        try:
            reference = self.backend(booking)
        except Refused as refusal:
            return REFUSED, str(refusal)
        except Exception as error:  # it may have booked before it failed
            log.error("The back end failed on booking %s: %r", booking.key, error)
            return UNCONFIRMED, ""
        if isinstance(reference, bool) or not isinstance(reference, str | int) or reference == "":
            log.error("The back end gave %.80r for the reference of %s.", reference, booking.key)
            return UNCONFIRMED, ""
        return BOOKED, str(reference)


def _entry(key: str, made: float, domain: str, row: str, fields: str, *outcome: str) -> Entry:
    return Entry(Booking(key, domain, json.loads(row), json.loads(fields)), made, *outcome)
