"""What a turn does to the booking that is under way, or to the one just made."""

from gpdial.conversation.turn import Turn
from gpdial.dialogue.acts import REFERENCE, Act, NBest
from gpdial.dialogue.answers import Answer, Kind

from .desk import Desk

SURE = 0.8  # the confidence that a yes needs, to book
_LEAVING = ("bye", "handover", "identity", "back", "undo", "reqalts", "list", "count", "compare")


def about_the_booking(
    desk: Desk, turn: Turn, nbest: NBest, question: Act, changed: bool
) -> Answer | None:
    """None if the turn is about something else. `changed` says that it gave new details."""
    kind = turn.act.type
    if REFERENCE in turn.asked and REFERENCE not in desk.domain.slots:
        return desk.last(Kind.ALREADY_BOOKED)
    if turn.pointers or turn.searches or turn.asked or kind in _LEAVING:
        return None
    if desk.row is None:
        return _about_the_last(desk, kind, REFERENCE in dict(question.items), changed)
    if kind == "cancel":
        return desk.drop()
    if kind == "negate" and not changed:
        return desk.decline()
    yes = kind in ("affirm", "book") and question.type == "confirm" and not turn.unheard
    if yes and not changed and sum(p for act, p in nbest if act.type == kind) >= SURE:
        return desk.commit()
    return None if kind == "confirm" else desk.next_question()


def _about_the_last(desk: Desk, kind: str, just_told: bool, changed: bool) -> Answer | None:
    if not desk.draft.booked:
        return None
    if kind == "cancel" or (just_told and changed and kind != "book"):
        return desk.last(Kind.CANNOT_CHANGE)
    return desk.last(Kind.ALREADY_BOOKED) if just_told and kind == "affirm" else None
