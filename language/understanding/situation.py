"""What an utterance answers."""

import datetime
from dataclasses import dataclass

from gpdial.dialogue.acts import Act
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.ontology.domain import NOTHING, Constraint
from gpdial.ontology.fields import FIELD
from gpdial.ontology.table import NAME


@dataclass
class Situation:
    wanted: str | None  # the slot or booking field that the system has just asked about
    checked: list[Constraint]  # the values that it has put to the user
    offered: bool  # rows are on show
    booking: bool  # it is a question about a booking
    talk_of_booking: bool  # by either side
    today: datetime.date

    @property
    def asked(self) -> str | None:
        """The slot of a search that the system has just asked about."""
        return None if self.booking else self.wanted

    @classmethod
    def after(cls, question: Act, today: datetime.date) -> "Situation":
        items = () if question.type == "inform" else question.items
        booking = any(slot.startswith(FIELD) for slot, _ in items)
        checked = [(s, v) for s, v in items if v is not None and s != NAME and not booking]
        wanted = asked_slot(question) or next((slot for slot, _ in checked), None)
        listed = bool(question.named()) or (question.type == "request" and NAME in dict(items))
        offered = listed or (question.type in ("select", "reqmore") and not checked)
        return cls(wanted, checked, offered, booking, booking, today)


def gist_of(question: Act) -> Act:
    """The question without the row's name and facts, on which no reading depends."""
    if question.type == "inform":
        name = question.named()
        return Act("inform", ((NAME, name if name == NOTHING else "a row"),) if name else ())
    items = tuple((slot, x and "a row" if slot == NAME else x) for slot, x in question.items)
    return question._replace(items=items)
