"""Forgetting a user, a dialogue or a booking, and saying what is left of it."""

import json
from collections.abc import Sequence
from contextlib import suppress

from gpdial.adaptation.users import check_user_id
from gpdial.support.sql import Conflict, Database

from .refusal import Refusal
from .schemas import Forgotten
from .service import NO_SUCH_DIALOGUE, Service
from .store.tables import about

_UNWIPED = "unwiped"  # in the store, so that any worker finishes the job, after a restart too


class Forgetter:
    def __init__(self, service: Service) -> None:
        self._service, self._store = service, service.store

    def user(self, user: str) -> Forgotten:
        names = self._store.names_of(check_user_id(user))
        left = self._bookings_of(names)
        self._store.delete(names)
        self._service.users.delete(user)
        return self._wiped(len(names), left)

    def dialogue(self, name: str) -> Forgotten:
        if not (row := self._store.row(name)):
            raise Refusal(404, NO_SUCH_DIALOGUE)
        left, states = self._bookings_of([name]), self._store.states([name])
        if row.user and states:
            self._service.users.delete(row.user, json.loads(states[name])["seed"])
        elif row.user:
            left.append("Its user's policy may hold its acts. Forget the user to remove them.")
        self._store.delete([name])
        return self._wiped(1, left)

    def booking(self, key: str) -> Forgotten:
        bookings = self._service.bookings
        if not bookings.entries(key) or not bookings.ledger.erase(key):
            raise Refusal(404, "There is no such booking.")
        return self._wiped(0, [])

    def finish(self) -> None:
        """Wipe what another program's reading has kept in the files."""
        database = self._store.database
        noted = about.c.name == _UNWIPED
        if database.rows(about.select().where(noted)) and not self._scrub(wait_ms=10):
            database.change(about.delete().where(noted))

    def _wiped(self, dialogues: int, left: list[str]) -> Forgotten:
        reasons = self._scrub()
        if reasons and self._store.database.is_file:
            reasons.append("The server goes on trying.")
            with suppress(Conflict):
                self._store.database.change(about.insert().values(name=_UNWIPED))
        return Forgotten(dialogues=dialogues, complete=not (left or reasons), left=left + reasons)

    def _scrub(self, wait_ms: int = 200) -> list[str]:
        service = self._service
        databases: list[Database] = [self._store.database, service.users.table.database]
        databases += [service.bookings.ledger.database] if service.bookings.exist else []
        return list(dict.fromkeys(filter(None, (x.scrub(wait_ms) for x in databases))))

    def _bookings_of(self, names: Sequence[str]) -> list[str]:
        """A booking is a promise to someone, so it is not deleted unasked."""
        made = map(self._service.bookings.entries, self._store.booking_keys(names))
        return [
            f"A booking stays in the ledger. DELETE /admin/bookings/{x.booking.key} removes it."
            for entries in made
            for x in entries
        ]
