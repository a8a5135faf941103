"""What the user is doing, and so the act that an utterance's content makes."""

import re

from gpdial.dialogue.acts import IN_HAND, ROW, SAME, SORT, TYPE, UNHEARD, Act, Item
from gpdial.ontology.columns.column import FREE_FORM
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import DONTCARE, NOTHING, Domain
from gpdial.ontology.table import NAME

from .content import Content
from .spans import THING

_ASKS = re.compile(
    r"(and |but |so )?(wh\w+|how|is|are|does|do|can (i|we|you (?!find|show|get))|will)\b"
    r"(?! (about|there|you have))"
)


def act_of(content: Content, question: Act, said: str, domain: Domain) -> Act:
    """`said` is the utterance's words, with spaces between."""
    details = content.details
    wishes: list[Item] = [
        *content.pointed,
        *content.stated.items(),
        *((SAME, x) for x in content.same),
    ]
    kind, items = _type(content, wishes, question, said, domain)
    unheard = [
        (UNHEARD, phrase) for phrase in content.unheard if kind not in ("bye", "restart", "options")
    ]
    if kind == "null" and (unheard or details):
        asks = "question" in content.cues or _ASKS.match(said)
        kind = "confirm" if asks and not details else "inform"
    return Act(
        kind, tuple(dict.fromkeys([*items, *details.items(), *unheard])), tuple(content.excluded)
    )


def _type(
    content: Content, wishes: list[Item], question: Act, said: str, domain: Domain
) -> tuple[str, list[Item]]:
    """What the user is doing, and the items that go with it."""
    cues, details = content.cues, content.details
    requested: list[Item] = [(slot, None) for slot in content.requested]
    if "restart" in cues:
        return "restart", wishes
    if "describe" in cues and content.pointed and not requested:
        requested = [(NAME, None)]
    if kind := _question_about_the_table(content, said, domain):
        return kind, [*wishes, *content.questioned, *requested]
    if "cancel" in cues and not content.stated:
        return "cancel", []
    if "book" in cues or ("choose" in cues and not requested and "question" not in cues):
        return ("book" if "book" in cues else "choose"), [*wishes, *requested]
    if content.questioned and not (content.stated or requested or content.excluded):
        return "confirm", [*content.pointed, *content.questioned]
    if requested or content.questioned:
        return "request", [
            *wishes,
            *requested,
            *((slot, None) for slot, _ in content.questioned if slot in domain.requestable),
        ]
    answer = next((cue for cue in ("negate", "affirm") if cue in cues), None)
    if wishes or content.excluded or details:
        if cues & {"reqalts", "list"} and not content.pointed and not details:
            return ("reqalts" if "reqalts" in cues else "list"), wishes
        if "question" in cues and content.unheard and not content.stated:
            return "confirm", wishes
        return (answer if answer and question.type == "confirm" else "inform"), wishes
    return _bare_type(content, question, answer, domain)


def _question_about_the_table(content: Content, said: str, domain: Domain) -> str | None:
    cues, columns = content.cues, domain.table.columns
    rows = [x for x in content.pointed if x != (ROW, "shown")]
    ranked = SORT in content.stated or any(
        isinstance(x, Between) and x.bounds[0][1] == IN_HAND
        for _, x in (*content.stated.items(), *content.questioned)
    )
    choosing = re.search(r"\bwhich (one |of |\w+ )?(is|has|costs|are|of|one)\b", said)
    if (
        "compare" in cues
        or (ranked and len(rows) > 1)
        or (ranked and choosing and (SORT not in content.stated or rows))
    ):
        return "compare"
    about_a_row = rows or re.search(r"\b(it|its|they|their|this|that one)\b", said)
    listed = [x for x in content.requested if x not in columns or columns[x].type not in FREE_FORM]
    if listed and not about_a_row and "options" in cues:
        return "options"
    if (
        "count" in cues
        and not content.requested
        and not (about_a_row and content.unheard)
        and not rows
    ):
        return "count"
    return None


def _bare_type(
    content: Content, question: Act, answer: str | None, domain: Domain
) -> tuple[str, list[Item]]:
    """For an utterance that names no slot or row. `answer` is its yes or no."""
    cues, offered = content.cues, question.named() not in (None, NOTHING)
    for cue in ("undo", "back", "list"):
        if cue in cues:
            return cue, []
    if "bye" in cues:
        return "bye", []
    if "reqalts" in cues or (answer == "negate" and offered and "thankyou" not in cues):
        return "reqalts", []
    if answer:
        return answer, []
    if "describe" in cues:
        return "request", [(NAME, None)]
    if "indifferent" in cues:
        return "inform", [("", DONTCARE)]
    for cue in ("repeat", "help", "thankyou"):
        if cue in cues:
            return cue, []
    if THING in cues:
        return "inform", [(TYPE, domain.entity_type)]
    for cue in ("hello", "ack"):
        if cue in cues and not content.unheard:
            return cue, []
    return "null", []
