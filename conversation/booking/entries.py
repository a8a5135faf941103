"""A booking, and what became of it."""

from typing import Any, NamedTuple

BOOKED, REFUSED, UNCONFIRMED = "booked", "refused", "unconfirmed"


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
