"""The talk about a booking: ask for each detail, read all back, and book on a yes."""

import datetime
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from gpdial.dialogue.acts import REFERENCE, Act
from gpdial.dialogue.answers import Answer, Kind
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME

from .entries import BOOKED, REFUSED, UNCONFIRMED, Booking
from .ledger import Bookings


@dataclass
class Draft:
    """A booking so far. It is stored with the dialogue, so a retried yes has the same key."""

    key: str = ""
    attempt: int = 0  # each booking made or refused takes the next
    row: int | None = None  # an id; there is one only while a booking is under way
    details: dict[str, str] = field(default_factory=dict)
    read_back: bool = False  # and nothing has changed since
    unconfirmed: bool = False  # it was sent, and may have been made
    booked: dict[str, Any] | None = None  # the last one's row, details and reference

    def state(self) -> dict[str, Any] | None:
        return asdict(self) if self.key or self.details else None


class BookingForm:
    def __init__(self, domain: Domain, bookings: Bookings, draft: Draft) -> None:
        self.domain, self._bookings, self.draft = domain, bookings, draft
        self._unfit: tuple[tuple[str, str], ...] = ()

    @property
    def row(self) -> int | None:
        """The row that is being booked."""
        return None if self.draft.row is None else self.domain.table.row_of(self.draft.row)

    def note(self, details: Mapping[str, str]) -> bool:
        """Take details, at any time. Gives whether any is new."""
        if not details:
            self._unfit = ()
            return False
        draft, today = self.draft, datetime.date.today()
        read = {
            x.slot: x.read(details[x.slot], today) for x in self.domain.fields if x.slot in details
        }
        new = {slot: x for slot, x in read.items() if x is None or x != draft.details.get(slot)}
        self._unfit = tuple((slot, details[slot]) for slot, x in read.items() if x is None)
        if new and not draft.unconfirmed:
            draft.details = {s: x for s, x in (draft.details | new).items() if x is not None}
            draft.read_back = False
        return bool(new)

    def begin(self, row: int, another: bool = False) -> Answer:
        draft, identity = self.draft, self.domain.table.ids.item(row)
        if not self.domain.fields:
            return Answer(Kind.CANNOT_BOOK, rows=(row,))
        if draft.booked and draft.booked["row"] == identity and draft.row is None and not another:
            return self.last(Kind.ALREADY_BOOKED)
        if not draft.unconfirmed:
            draft.key, draft.row = draft.key or secrets.token_hex(12), identity
        return self.next_question()

    def next_question(self) -> Answer:
        draft = self.draft
        missing = [x.slot for x in self.domain.fields if x.slot not in draft.details]
        draft.read_back = not missing
        if draft.unconfirmed:
            return self._about(Kind.UNCONFIRMED, "confirm")
        if not missing:
            return self._about(Kind.READ_BACK, "confirm")
        slot, unfit = self._unfit[0] if self._unfit else (missing[0], "")
        answer = self._about(Kind.ASK_FIELD, "request")
        answer.act, answer.note, self._unfit = Act("request", ((slot, None),)), unfit, ()
        return answer

    def decline(self) -> Answer:
        """A no to the read-back asks what is wrong. Any other no gives the booking up."""
        if not self.draft.read_back or self.draft.unconfirmed:
            return self.drop()
        self.draft.read_back = False
        return self._about(Kind.WHAT_TO_CHANGE, "confreq")

    def drop(self) -> Answer:
        """The details are kept, for another row."""
        draft = self.draft
        answer = Answer(Kind.DROPPED, Act("reqmore"), note=UNCONFIRMED if draft.unconfirmed else "")
        draft.row, draft.read_back = None, False
        draft.unconfirmed = False  # the key stays, so asking for the same again cannot book twice
        return answer

    def commit(self) -> Answer:
        draft, row = self.draft, self.row
        assert row is not None
        if not draft.read_back:
            return self.next_question()
        wanted = self._booking(row, draft.details)
        entry = self._bookings.make(wanted)
        if entry.status == UNCONFIRMED and entry.booking == wanted:
            draft.unconfirmed = True
            return self._about(Kind.UNCONFIRMED, "confirm")
        draft.attempt += 1
        draft.read_back = draft.unconfirmed = False
        if entry.booking != wanted:  # an earlier yes, whose answer never reached the user
            again = self.next_question()
            if entry.status == REFUSED:
                return self.commit()
            return Answer(Kind.EARLIER_BOOKING, note=entry.answer, then=again)
        if entry.status != BOOKED:
            answer = self._about(Kind.REFUSED, "confreq")
            answer.note = entry.answer
            return answer
        draft.booked = {"row": draft.row, "details": draft.details, REFERENCE: entry.answer}
        draft.row, draft.details = None, {}
        answer = self.last(Kind.BOOKED)
        answer.booking = {REFERENCE: entry.answer, "row": wanted.row, "fields": wanted.fields}
        return answer

    def last(self, kind: Kind) -> Answer:
        """About the booking that was last made."""
        if not (booked := self.draft.booked):
            return Answer(Kind.NO_BOOKING if self.domain.fields else Kind.CANNOT_BOOK)
        row = self.domain.table.row_of(booked["row"])
        rows = () if row is None else (row,)
        named = [(NAME, self.domain.entities[x][NAME]) for x in rows]
        act = Act("inform", (*named, (REFERENCE, booked[REFERENCE])))
        return Answer(
            kind, act, rows, details=self._listed(booked["details"]), note=booked[REFERENCE]
        )

    def reference_of(self, row: int, details: Mapping[str, str]) -> str | None:
        """If this very booking has been made in this dialogue."""
        wanted = self._booking(row, details)
        made = self._bookings.entries(f"{self.draft.key}-") if self.draft.key else ()
        same = (x for x in made if x.status == BOOKED and x.booking[1:] == wanted[1:])
        return next((entry.answer for entry in same), None)

    def _booking(self, row: int, details: Mapping[str, str]) -> Booking:
        domain, key = self.domain, f"{self.draft.key}-{self.draft.attempt}"
        fields = {
            x.name: int(details[x.slot]) if x.type == "count" else details[x.slot]
            for x in domain.fields
        }
        return Booking(key, domain.name, domain.table.cells(row), fields)

    def _about(self, kind: Kind, act_type: str) -> Answer:
        row, details = self.row, self._listed(self.draft.details)
        assert row is not None
        act = Act(act_type, ((NAME, self.domain.entities[row][NAME]), *details))
        return Answer(kind, act, (row,), details=details)

    def _listed(self, details: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        return tuple((x.slot, details[x.slot]) for x in self.domain.fields if x.slot in details)
