"""The ledger's rows. This is imported at the first booking, as SQLAlchemy is slow to load."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from gpdial.support.formats import BOOKINGS
from gpdial.support.places import Place
from gpdial.support.sql import Conflict, Database, Layout

from .entries import UNCONFIRMED, Booking, Entry

_TABLES = sa.MetaData()
_BOOKINGS = sa.Table(
    "bookings",
    _TABLES,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("made", sa.Double, nullable=False),
    *(sa.Column(x, sa.Text, nullable=False) for x in ("domain", "row", "fields")),
    *(sa.Column(x, sa.Text, nullable=False) for x in ("status", "answer")),
)
_LAYOUT = Layout(BOOKINGS, _TABLES, 0x67706462, "gpdial_bookings", wait_seconds=60, flushed=True)


class Ledger:
    def __init__(self, place: Place) -> None:
        self.database = Database(place, _LAYOUT)

    def settle(self, booking: Booking, ask: Callable[[Booking], tuple[str, str]]) -> Entry:
        """`ask` gives the status and the answer, if the booking has none yet."""
        key, domain, row, fields = booking
        new = key, time.time(), domain, json.dumps(row), json.dumps(fields), UNCONFIRMED, ""
        with suppress(Conflict):  # on disk before the back end hears of it
            self.database.change(_BOOKINGS.insert().values(new))
        own = _BOOKINGS.c.key == key
        with self.database.writing() as connection:  # another try waits for this one's answer
            entry = _entry(
                connection.execute(_BOOKINGS.select().where(own).with_for_update()).one()
            )
            if entry.status == UNCONFIRMED and entry.booking == booking:
                status, answer = ask(entry.booking)
                connection.execute(
                    _BOOKINGS.update().where(own).values(status=status, answer=answer)
                )
                return entry._replace(status=status, answer=answer)
        return entry

    def entries(self, key_start: str = "") -> list[Entry]:
        query = _BOOKINGS.select().where(_BOOKINGS.c.key.startswith(key_start, autoescape=True))
        return list(map(_entry, self.database.rows(query.order_by(_BOOKINGS.c.made))))

    def erase(self, key: str) -> bool:
        return bool(self.database.change(_BOOKINGS.delete().where(_BOOKINGS.c.key == key)))


def _entry(stored: Any) -> Entry:
    key, made, domain, row, fields, status, answer = stored
    return Entry(Booking(key, domain, json.loads(row), json.loads(fields)), made, status, answer)
