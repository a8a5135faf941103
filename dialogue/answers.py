"""What the system has to tell a person, before it is put into words."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

from gpdial.ontology.domain import NOTHING, UNKNOWN, Constraints, Domain
from gpdial.ontology.ranking import Wish
from gpdial.ontology.table import NAME

from .acts import NULL, Act

SHOWN = 3  # rows in one reply


class Kind(StrEnum):
    SAY = auto()  # the act alone, such as a policy's question
    ASIDE = auto()  # the same, in reply to small talk
    LIST = auto()
    MORE = auto()
    NO_MORE = auto()
    NOTHING_FITS = auto()  # the rows are the nearest
    COUNT = auto()
    OPTIONS = auto()  # the values of a slot
    BACK = auto()  # an earlier list
    DESCRIBE = auto()
    FACTS = auto()
    CHECK = auto()  # whether each row meets the asked conditions
    EXTREME = auto()  # the rows are those that come first in `order`
    COMPARE = auto()
    WHICH = auto()  # several rows could be meant
    NO_SUCH_ROW = auto()
    GONE = auto()  # the row that was meant has left the table
    NO_EARLIER = auto()  # nothing to go back to
    NO_INFORMATION = auto()
    CANNOT_SEARCH = auto()
    HAND_OVER = auto()
    IDENTITY = auto()
    CANNOT_BOOK = auto()
    ASK_FIELD = auto()
    READ_BACK = auto()
    WHAT_TO_CHANGE = auto()
    DROPPED = auto()  # the booking that was under way
    BOOKED = auto()
    ALREADY_BOOKED = auto()
    EARLIER_BOOKING = auto()  # one that was made, though its answer was lost
    CANNOT_CHANGE = auto()
    NO_BOOKING = auto()
    REFUSED = auto()
    UNCONFIRMED = auto()  # the back end did not answer


# Those after which a booking under way needs no further question.
BOOKING = frozenset(
    (Kind.ASK_FIELD, Kind.READ_BACK, Kind.WHAT_TO_CHANGE, Kind.REFUSED, Kind.UNCONFIRMED)
) | {Kind.EARLIER_BOOKING, Kind.CANNOT_CHANGE, Kind.WHICH, Kind.HAND_OVER}


@dataclass(slots=True)
class Answer:
    kind: Kind
    act: Act = NULL  # as much of it as one of PyDial's acts can say
    rows: tuple[int, ...] = ()
    slots: tuple[str, ...] = ()  # the facts to give of each row
    wishes: tuple[Wish, ...] = ()  # those in force
    order: str = ""
    matches: int = 0  # the rows that fit them
    among: int = 0  # how many rows `rows` were taken from, if not from the matches
    misses: tuple[tuple[Wish, ...], ...] = ()  # for each row, the wishes that it does not meet
    verdicts: tuple[bool | None, ...] = ()  # for each row; None where its cell is unknown
    asked: tuple[Wish, ...] = ()  # what the verdicts are about
    details: Constraints = ()  # a booking's fields, by their slots
    noted: Constraints = ()  # those just given, if no booking is under way
    note: str = ""  # a booking's reference, or why it was refused
    booking: dict[str, Any] | None = None  # if this turn made one
    unheard: tuple[str, ...] = ()
    then: "Answer | None" = None  # what is said next, in the same reply

    @property
    def parts(self) -> list["Answer"]:
        return [self, *self.then.parts] if self.then else [self]

    @property
    def shown(self) -> tuple[int, ...]:
        """The rows of the first part that has any."""
        return next((part.rows for part in self.parts if part.rows), ())


def row_act(domain: Domain, row: int, slots: Iterable[str]) -> Act:
    """PyDial's act for some facts of a row."""
    entity = domain.entities[row]
    cells = [(x, entity[x]) for x in slots if x != NAME and x in entity]
    told = [(slot, NOTHING if cell in (None, UNKNOWN) else cell) for slot, cell in cells]
    return Act("inform", ((NAME, entity[NAME]), *told))
