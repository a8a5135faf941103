"""The record of bookings, which sees to it that none is made twice."""

import logging
import secrets
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpdial.support.errors import InputError
from gpdial.support.places import place_of

from .entries import BOOKED, REFUSED, UNCONFIRMED, Booking, Entry, Refused

if TYPE_CHECKING:
    from .table import Ledger

DEFAULT_PATH = Path("_bookings/bookings.sqlite")
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is easily misread

log = logging.getLogger(__name__)


class Bookings:
    """Bookings in a SQLite file or PostgreSQL. `backend` makes each and returns its reference."""

    def __init__(
        self, path: str | Path = DEFAULT_PATH, backend: Callable[[Booking], Any] | None = None
    ) -> None:
        if backend is not None and not callable(backend):
            raise InputError(f"A back end must be a function of a booking, not {backend!r:.80}.")
        place = place_of(path)
        self.path = place.absolute() if isinstance(place, Path) else place
        self.backend = backend

    @cached_property
    def ledger(self) -> "Ledger":
        from .table import Ledger

        return Ledger(self.path)

    @property
    def exist(self) -> bool:
        """A file is made only at the first booking."""
        return not isinstance(self.path, Path) or self.path.exists()

    def make(self, booking: Booking) -> Entry:
        """The entry of its key. The back end is asked only if that is this one, unanswered."""
        return self.ledger.settle(booking, self._ask)

    def entries(self, key_start: str = "") -> list[Entry]:
        """The oldest first."""
        return self.ledger.entries(key_start) if self.exist else []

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


class PretendBookings(Bookings):
    """For simulated users, whose bookings must reach no ledger."""

    def make(self, booking: Booking) -> Entry:
        return Entry(booking, 0.0, BOOKED, "PRETEND")
