"""What a turn does to the booking that is under way, or to the one just made."""

from gpdial.conversation.turn import Turn
from gpdial.dialogue.acts import REFERENCE, Act, NBest
from gpdial.dialogue.answers import Answer, Kind

from .form import BookingForm

SURE = 0.8  # the confidence that a yes needs, to book
_LEAVING = ("bye", "handover", "identity", "back", "undo", "reqalts", "list", "count", "compare")


def about_the_booking(
    form: BookingForm, turn: Turn, nbest: NBest, question: Act, changed: bool
) -> Answer | None:
    """None if the turn is about something else. `changed` says that it gave new details."""
    kind = turn.act.type
    if REFERENCE in turn.asked and REFERENCE not in form.domain.slots:
        return form.last(Kind.ALREADY_BOOKED)
    if kind == "handover":  # an "OK" to its answer is no yes to the booking
        form.draft.read_back = False
    if turn.pointers or turn.searches or turn.asked or kind in _LEAVING:
        return None
    if form.row is None:
        return _about_the_last(form, kind, REFERENCE in dict(question.items), changed)
    if kind == "cancel":
        return form.drop()
    if kind == "negate" and not changed:
        return form.decline()
    yes = kind in ("affirm", "book") and question.type == "confirm" and not turn.unheard
    if yes and not changed and sum(p for act, p in nbest if act.type == kind) >= SURE:
        return form.commit()
    return None if kind == "confirm" else form.next_question()


def _about_the_last(form: BookingForm, kind: str, just_told: bool, changed: bool) -> Answer | None:
    if not form.draft.booked:
        return None
    if kind == "cancel" or (just_told and changed and kind != "book"):
        return form.last(Kind.CANNOT_CHANGE)
    return form.last(Kind.ALREADY_BOOKED) if just_told and kind == "affirm" else None
