"""Turns that give a policy nothing to go on. They are answered by rule, and not learnt from."""

from gpdial.dialogue.acts import HELLO, REQMORE, Act, NBest
from gpdial.dialogue.answers import Answer, Kind
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.ontology.domain import NOTHING, Domain

COURTESIES = ("ack", "thankyou", "affirm", "negate")


def small_talk(nbest: NBest, kind: str, question: Act, domain: Domain) -> Act | None:
    """What to say to a turn whose likeliest type is `kind`, or None if it is the policy's."""
    if any(act.items or act.excluded for act, _ in nbest):
        return None
    if kind in ("null", "silence", "repeat", "help", "hello"):
        return question
    if kind not in COURTESIES:
        return None
    if question.type == "inform":
        return HELLO if kind == "affirm" and question.named() == NOTHING else REQMORE
    if question in (HELLO, REQMORE):
        return HELLO if kind == "affirm" else REQMORE
    takes_yes = question.type == "confirm" or asked_slot(question) in domain.yes_no_slots
    return None if kind == "negate" or (kind == "affirm" and takes_yes) else question


def means_goodbye(heard: Act, question: Act) -> bool:
    """A no, or only thanks, to "anything else?"."""
    return question == REQMORE and heard in (Act("negate"), Act("thankyou"))


def stock_answer(heard: Act) -> Answer | None:
    """Those that are the same in every domain."""
    if heard.type == "handover":
        return Answer(Kind.HAND_OVER, Act("handover"))
    return Answer(Kind.IDENTITY) if heard.type == "identity" else None
