"""Dialogues as workers read and change them. One transaction serves many requests."""

import json
import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from gpdial.support.places import Place
from gpdial.support.sql import Conflict, Database

from .tables import DAY, LAYOUT, about, dialogues, misses, replies, states, turns

AT_ONCE = 500  # dialogues in one transaction of a chore, so that no turn waits long for it

_names: sa.BindParameter[list[str]] = sa.bindparam("names", expanding=True)
_HEADS = sa.select(*dialogues.c["id", "turns", "closed", "expired"]).where(
    dialogues.c.id.in_(_names)
)
_STATES = states.select().where(states.c.dialogue.in_(_names))
_REPLIES = sa.select(*replies.c["id", "request", "reply"]).where(replies.c.id.in_(_names))
_IS_OPEN = dialogues.c.closed.is_(None)
_OPEN = sa.select(sa.func.count()).where(_IS_OPEN)
# Only if no other worker has changed it since it was read, so that no dialogue forks.
_ADVANCE = dialogues.update().where(
    dialogues.c.id == sa.bindparam("name"), dialogues.c.turns == sa.bindparam("before"), _IS_OPEN
)
_ADVANCE = _ADVANCE.values(bookings=dialogues.c.bookings + sa.bindparam("booked"))
_RESTATE = states.update().where(states.c.dialogue == sa.bindparam("name"))
_KEYS = "booking keys of "  # with a dialogue's id, names a note in `about` that outlives its state
_PARTS = states, turns, misses, replies


@dataclass
class Change:
    """What one request does."""

    name: str
    before: int | None  # the turns that the dialogue had. None starts it
    values: dict[str, Any]  # of its row in `dialogues`
    state: str | None = None
    booked: bool = False
    rows: list[tuple[sa.Table, dict[str, Any]]] = field(default_factory=list)  # to be added


def new_name() -> str:
    """It cannot be guessed. It starts with the time, so that new rows lie together on the disk."""
    return f"{int(time.time() * 16):09x}{secrets.token_urlsafe(16)}"


class Store:
    def __init__(self, place: Place) -> None:
        self.database = Database(place, LAYOUT)
        own = sa.select(about.c.value).filter_by(name="id")
        if not self.database.value(own):
            with suppress(Conflict):
                self.database.change(about.insert().values(name="id", value=secrets.token_hex(8)))
        self.id: str = self.database.value(own)

    def open_count(self) -> int:
        return int(self.database.value(_OPEN))

    def heads(self, names: Collection[str]) -> dict[str, Any]:
        """Each one's `turns`, `closed` and `expired`."""
        return {row.id: row for row in self._among(_HEADS, names)}

    def states(self, names: Collection[str]) -> dict[str, str]:
        return {row.dialogue: row.state for row in self._among(_STATES, names)}

    def replies(self, keys: Collection[str]) -> dict[str, Any]:
        return {row.id: row for row in self._among(_REPLIES, keys)}

    def apply(self, changes: Sequence[Change]) -> None:
        """All of them, or else none. Raises `Conflict` if any is out of date."""
        added, updated, restated = defaultdict(list), defaultdict(list), []
        for change in sorted(changes, key=lambda x: x.name):  # or two workers could deadlock
            name, values = change.name, change.values
            if change.before is None:
                added[dialogues].append({"id": name, "turns": 0, "bookings": 0, **values})
                added[states].append({"dialogue": name, "state": change.state})
            else:
                checked = {"name": name, "before": change.before, "booked": int(change.booked)}
                updated[*values].append(checked | values)
                restated += [{"name": name, "state": change.state}] if change.state else []
            for table, row in change.rows:
                added[table].append({"dialogue": name, **row})
        with self.database.writing() as connection:
            for rows in updated.values():
                if connection.execute(_ADVANCE, rows).rowcount != len(rows):
                    raise Conflict
            if restated:
                connection.execute(_RESTATE, restated)
            for table, rows in added.items():
                connection.execute(table.insert(), rows)

    def row(self, name: str) -> Any:
        return next(iter(self.database.rows(dialogues.select().filter_by(id=name))), None)

    def transcript(self, name: str) -> Sequence[Any]:
        """Each turn, with its whole `reply` if that is still kept."""
        same = (replies.c.dialogue == turns.c.dialogue) & (replies.c.turn == turns.c.number)
        query = sa.select(turns, replies.c.reply).outerjoin_from(turns, replies, same)
        return self.database.rows(query.where(turns.c.dialogue == name).order_by(turns.c.number))

    def ended(self, after: int) -> Iterator[tuple[str, bool | None]]:
        """The states and ratings that may teach a shared policy, less outcomes up to `after`."""
        own, last = dialogues.c, ""
        query = sa.select(own.id, own.success, own.closed, states.c.state)
        query = query.join_from(dialogues, states, own.id == states.c.dialogue).where(
            own.turns > 0,
            own.user.is_(None),
            own.left_out.is_not(True),
            own.outcome.is_(None) | (own.outcome > after),
        )
        query = query.order_by(own.id).limit(AT_ONCE)
        while page := self.database.rows(query.where(own.id > last)):
            last = page[-1].id
            for _, rating, closed, state in page:
                if closed or json.loads(state)["over"]:
                    yield state, rating

    def names_of(self, user: str) -> list[str]:
        return [x for (x,) in self.database.rows(sa.select(dialogues.c.id).filter_by(user=user))]

    def booking_keys(self, names: Sequence[str]) -> list[str]:
        """What the keys of these dialogues' bookings start with."""
        keys = []
        for start in range(0, len(names), AT_ONCE):
            own = names[start : start + AT_ONCE]
            keys += [key for state in self.states(own).values() for key in _keys_in(state)]
            kept = sa.select(about.c.value).where(about.c.name.in_([_KEYS + x for x in own]))
            keys += [key for (listed,) in self.database.rows(kept) for key in listed.split()]
        return keys

    def delete(self, names: Sequence[str]) -> None:
        for start in range(0, len(names), AT_ONCE):
            with self.database.writing() as connection:
                own = names[start : start + AT_ONCE]
                connection.execute(dialogues.delete().where(dialogues.c.id.in_(own)))
                connection.execute(about.delete().where(about.c.name.in_([_KEYS + x for x in own])))
                _drop_parts(connection, own)

    def tidy(self, idle_seconds: float, keep_days: float) -> bool:
        """Close silent dialogues, and drop old words and replies. Gives whether more is left."""
        now, own, done = time.time(), dialogues.c, 0
        silent = _IS_OPEN & (own.touched < now - idle_seconds)
        if names := self._some(own.id, silent):
            due = sa.case((own.learning & own.outcome.is_(None) & (own.turns > 0), now))
            closing = dialogues.update().where(own.id.in_(names), silent)
            self.database.change(closing.values(closed=now, expired=True, due=due))
        done = max(done, len(names))
        if names := self._some(own.id, (own.words_from < now - DAY * keep_days) & ~_IS_OPEN):
            with self.database.writing() as connection:
                bare = dialogues.update().where(own.id.in_(names))
                connection.execute(bare.values(words_from=None, visitor=None, due=None))
                # Forgetting a user must still be able to name their bookings.
                dropped = connection.execute(_STATES, {"names": names})
                for name, state in dropped.all():
                    if listed := " ".join(_keys_in(state)):
                        connection.execute(about.insert().values(name=_KEYS + name, value=listed))
                _drop_parts(connection, names)
        done = max(done, len(names))
        if keys := self._some(replies.c.id, replies.c.made < now - DAY):
            self.database.change(replies.delete().where(replies.c.id.in_(keys)))
        return max(done, len(keys)) == AT_ONCE

    def _some(self, column: sa.Column[str], chosen: sa.ColumnElement[bool]) -> list[str]:
        return [x for (x,) in self.database.rows(sa.select(column).where(chosen).limit(AT_ONCE))]

    def _among(self, query: sa.Select[Any], names: Collection[str]) -> Sequence[Any]:
        return self.database.rows(query, names=list(names)) if names else ()


def _keys_in(state: str) -> list[str]:
    drafts = (topic["booking"] for topic in json.loads(state).get("topics", {}).values())
    return [draft["key"] for draft in drafts if draft and draft["key"]]


def _drop_parts(connection: sa.Connection, names: Sequence[str]) -> None:
    for table in _PARTS:
        connection.execute(table.delete().where(table.c.dialogue.in_(names)))
