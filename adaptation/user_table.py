"""Users' records in a database. `Users` imports this when made, as SQLAlchemy is slow to load."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from gpdial.support.formats import USERS_STORE
from gpdial.support.places import Place
from gpdial.support.sql import Conflict, Database, Layout

PAGE = 500  # records that are read at once

_TABLES = sa.MetaData()
_RECORDS = sa.Table(
    "dialogues",
    _TABLES,
    sa.Column("number", sa.Integer, primary_key=True),
    *(sa.Column(x, sa.Text, nullable=False) for x in ("user", "digest", "record")),
    sa.UniqueConstraint("user", "digest"),
)
_LAYOUT = Layout(USERS_STORE, _TABLES, 0x67706475, "gpdial_users")
_column = _RECORDS.c


class UserTable:
    def __init__(self, place: Place) -> None:
        self.database = Database(place, _LAYOUT)

    def add(self, record: Mapping[str, Any]) -> None:
        """Adding it again changes nothing."""
        content = f"{record['domain']} {json.dumps(record['dialogue'])}"
        new = _RECORDS.insert().values(
            user=record["user"],
            digest=hashlib.sha256(content.encode()).hexdigest()[:32],
            record=json.dumps(record, separators=(",", ":")),
        )
        with suppress(Conflict):
            self.database.change(new)

    def digests(self, user: str) -> list[str]:
        """One for each of a user's records, the oldest first."""
        query = sa.select(_column.digest).where(_column.user == user).order_by(_column.number)
        return [digest for (digest,) in self.database.rows(query)]

    def records(self, user: str, skipped: int = 0) -> dict[str, Any]:
        """By their digests, the oldest first."""
        query = (
            sa.select(_column.digest, _column.record)
            .where(_column.user == user)
            .order_by(_column.number)
        )
        return {x.digest: json.loads(x.record) for x in self.database.rows(query.offset(skipped))}

    def delete(self, user: str, digests: list[str] | None = None) -> int:
        chosen = sa.true() if digests is None else _column.digest.in_(digests)
        return self.database.change(_RECORDS.delete().where(_column.user == user, chosen))

    def lines(self) -> Iterator[str]:
        query = sa.select(_column.number, _column.record).order_by(_column.number).limit(PAGE)
        last = 0
        while page := self.database.rows(query.where(_column.number > last)):
            yield from (x.record + "\n" for x in page)
            last = page[-1].number
