"""What a person could say next: the values that are left, and short answers for buttons."""

from gpdial.dialogue.answers import Answer, Kind
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.domain import Domain
from gpdial.ontology.ranking import fitting
from gpdial.ontology.table import NAME

from .phrases import Phrases

MOST_VALUES = 5
_PLACES = ("The first one", "The second one", "The third one")
_OF_FIELDS = {"count": [*"1234"], "day": [day.capitalize() for day in WEEKDAYS]}
_NO_CHOICE_OF_ROWS = (Kind.FACTS, Kind.CHECK, Kind.EXTREME, Kind.BOOKED, Kind.ALREADY_BOOKED)


def short_answers(phrases: Phrases, answer: Answer, belief: Belief | None) -> list[str]:
    """The built-in parser understands each."""
    domain, asked = phrases.domain, asked_slot(answer.act)
    if field := next((x for x in domain.fields if x.slot == asked), None):
        return [*(field.options or _OF_FIELDS.get(field.type, ()))]
    if answer.act.type == "confirm":
        return ["Yes", "No"]
    if asked in domain.yes_no_slots:
        return ["Yes", "No", "Don't mind"]
    if asked:
        values = commonest_values(phrases, asked, belief)[:MOST_VALUES]
        return [*(phrases.value(asked, value) for value in values), "Don't mind"]
    if answer.kind == Kind.COUNT:
        return ["List them"]
    if not answer.rows or answer.kind in _NO_CHOICE_OF_ROWS or answer.act.type == "confreq":
        return []
    choices = list(_PLACES[: len(answer.rows)])
    if len(answer.rows) == 1:
        choices = ["Tell me more", "Book it"] if domain.fields else ["Tell me more"]
    if answer.kind in (Kind.LIST, Kind.MORE) and answer.matches > len(answer.rows):
        choices.append("Show more")
    missed = dict.fromkeys(wish.slot for wishes in answer.misses for wish in wishes)
    return choices + [f"Any {phrases.label(x)}" for x in missed if x in phrases.words and x != NAME]


def commonest_values(phrases: Phrases, slot: str, belief: Belief | None) -> list[str]:
    """Those that would leave something, given the other wishes."""
    return phrases.commonest(slot, other_matches(phrases.domain, slot, belief))


def other_matches(domain: Domain, slot: str, belief: Belief | None) -> int:
    """The rows that fit, were nothing wished for this slot."""
    own, wishes = domain.binned.get(slot, slot), belief.wishes if belief else ()
    return fitting(
        domain, [x for x in wishes if x.unwanted or domain.binned.get(x.slot, x.slot) != own]
    )
