"""What a user's act says, given the system act that it answers."""

from collections.abc import Set
from dataclasses import dataclass

from gpdial.dialogue.acts import Act
from gpdial.dialogue.belief import (
    BY_ALTERNATIVES,
    BY_CONSTRAINTS,
    BY_NAME,
    DISCOURSE_ACTS,
    FINISHED,
    NO_METHOD,
    RESTART,
)
from gpdial.ontology.domain import DONTCARE, Constraints, Domain
from gpdial.ontology.table import NAME

_METHOD_OF_TYPE = {"reqalts": BY_ALTERNATIVES, "bye": FINISHED}


@dataclass(slots=True, unsafe_hash=True)  # never changed; freezing it would slow its making
class Reading:
    """The evidence in one hypothesis."""

    stated: Constraints
    excluded: Constraints
    requested: tuple[str, ...]
    method: int
    discourse: str


def needs_context(act: Act) -> bool:
    return act.type in ("affirm", "negate") or "" in dict(act.items)


def read(domain: Domain, act: Act, question: Act, known: Set[str]) -> Reading:
    """What `act` says of the `known` slots, as an answer. Denials lower nothing (quirk Q8)."""
    kind, items, excluded = _yes_or_no_in_context(domain, act, question)
    valued = [(slot, value) for slot, value in items if value is not None and slot in known]
    requested: list[str] = []
    vague = False
    if kind == "confirm":
        requested, valued = [slot for slot, _ in dict.fromkeys(valued)], []
    elif kind == "deny":
        valued = _corrections(valued)
    elif ("", DONTCARE) in items:
        vague = True
        # Only a request says which slot is meant: after a select the answer is lost (quirk Q9).
        if asked := asked_slot(question):
            valued.insert(0, (asked, DONTCARE))
    if kind == "request":
        requested = [slot for slot, value in items if value is None and slot in domain.requestable]
    excluded = excluded and tuple(item for item in excluded if item[0] in known)

    stated = dict(valued)
    if kind in _METHOD_OF_TYPE:
        method = _METHOD_OF_TYPE[kind]
    elif stated or vague or excluded:
        method = BY_NAME if NAME in stated else BY_CONSTRAINTS
    elif kind == "restart":
        method = RESTART
    else:
        # A request votes byname even before any offer (quirk Q4).
        method = BY_NAME if requested else NO_METHOD
    if kind == "affirm":
        stated = dict(confirmed(domain, question)) | stated
    discourse = kind if kind in DISCOURSE_ACTS else "none"
    return Reading(tuple(stated.items()), excluded, tuple(requested), method, discourse)


def spelt_out(act: Act, question: Act) -> Act:
    """With the statements that `read` would lose made plain (quirk Q9)."""
    kind, items, excluded = act
    if kind == "deny" and len(items) == 2 and items[0][0] == items[1][0] and items[0] != items[1]:
        return Act("inform", items[1:], excluded)
    if question.type in ("select", "confirm") and question.items:
        slot = question.items[0][0]
        return Act(kind, tuple((other or slot, value) for other, value in items), excluded)
    return act


def denials(domain: Domain, act: Act, question: Act) -> Constraints:
    """The values that a no, or a deny, speaks against."""
    if act.type not in ("negate", "deny"):
        return ()
    against = act.items[:1] if act.type == "deny" and act.items else ()
    if not against and question.type in ("confirm", "select"):
        against = question.items
    return tuple((slot, value) for slot, value in against if value and slot in domain.slots)


def asked_slot(question: Act) -> str | None:
    if question.type in ("request", "confreq"):
        return next((slot for slot, value in question.items if value is None), None)
    return None


def confirmed(domain: Domain, question: Act) -> Constraints:
    """What a yes to `question` agrees with."""
    if question.type == "confirm" and len(question.items) == 1:
        slot, value = question.items[0]
        if value is not None and slot in domain.slots:
            return ((slot, value),)
    return ()


def _yes_or_no_in_context(domain: Domain, act: Act, question: Act) -> Act:
    if act.items or act.excluded or act.type not in ("affirm", "negate"):
        return act
    if act.type == "affirm" and (agreed := confirmed(domain, question)):
        return Act("inform", agreed)
    if question.type == "request" and (asked := asked_slot(question)) in domain.yes_no_slots:
        return Act("inform", ((asked or "", "1" if act.type == "affirm" else "0"),))
    return act


def _corrections(items: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """`deny(s=a,s=b)` states b. With dontcare on either side it states nothing (quirk Q9)."""
    by_slot: dict[str, list[str]] = {}
    for slot, value in dict.fromkeys(items):
        by_slot.setdefault(slot, []).append(value)
    return [
        (slot, values[1])
        for slot, values in by_slot.items()
        if len(values) == 2 and DONTCARE not in values
    ]
