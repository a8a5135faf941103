"""Whether a clause asks about a row, as "is it cheap?" does, and so wants nothing."""

from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME

from .spans import SLOT, VALUE, Span

_WH = ("what", "which", "where", "how", "who", "when")
_AUXILIARIES = ("is", "are", "does", "do", "has", "was", "can", "will")
_SEARCHING = frozenset(("any", "one", "ones", "anything", "something", "find", "show", "possible"))
_PEOPLE = frozenset(("you", "i", "we"))


def asks_about_a_row(clause: list[Span], domain: Domain, offered: bool, mentions: bool) -> bool:
    """`mentions` says that the clause has words from some row's text."""
    words = [word for span in clause for word in span.words]
    opening = next((x for x in clause if x.sense("question", VALUE, SLOT) or x.text in _WH), None)
    if opening and opening.sense("question"):
        return not {"possible", "ok", "okay"} & {*words}
    if not words or words[0] not in _AUXILIARIES or _SEARCHING & {*words}:
        return False
    if _PEOPLE & {*words}:  # "can I work there?", "can you deliver it?"
        return offered and (words[-1] in ("there", "here") or (mentions and "it" in words))
    senses = [sense for span in clause[1:3] for sense in span.senses]
    if words[1:2] == ["there"]:
        return offered and any(sense.slot in domain.yes_no_slots for sense in senses)
    return offered or any(x.slot == NAME and x.is_clear_value for x in senses)
