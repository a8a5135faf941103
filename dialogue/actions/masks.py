"""PyDial's mask, and the stricter one for talking to people."""

from collections.abc import Sequence

from gpdial.dialogue.answers import SHOWN
from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_CONSTRAINTS, BY_NAME, FINISHED, Belief
from gpdial.ontology.domain import DONTCARE

from .base import Mask, SummaryAction, SummarySettings
from .informs import name_heard

GUESSED, DOUBTFUL, SURE = 0.25, 0.6, 0.9
FEW, MOST_QUESTIONS, MANY_WISHES = 2 * SHOWN, 2, 3
WORTH_ASKING = 0.15  # the belief below which a value is not put to the user


class PyDialMask(Mask):
    """Rules out only the actions that have nothing to speak of. The settings turn parts off."""

    def __init__(self, actions: Sequence[SummaryAction], settings: SummarySettings) -> None:
        super().__init__(actions, settings)
        self._inform = self.number[("inform",)]  # the actions without a slot follow it
        asked = dict.fromkeys(action.slots[0] for action in actions if action.slots)
        # Once all that can be asked is known, only slots that cannot would tell the matches apart.
        self._enough = min(settings.inform_count_accepted, len(asked))
        # Per slot: the actions allowed when none, one, or two of its values have any mass.
        self._by_values_heard: list[tuple[str, list[int], list[int], list[int]]] = []
        for slot in asked:
            every = [n for n, action in enumerate(actions) if action.slots[:1] == (slot,)]
            but_select = [n for n in every if actions[n].kind != "select"]
            self._by_values_heard.append((slot, [self.number["request", slot]], but_select, every))

    def allowed(self, belief: Belief) -> list[int]:
        settings, slots, inform = self.settings, belief.slots, self._inform
        if settings.request_mask:
            allowed = []
            for slot, with_none, with_one, with_two in self._by_values_heard:
                heard = slots[slot]
                allowed += with_two if heard.p_second else with_one if heard.p_top else with_none
        else:
            allowed = list(range(inform))
        mode, venue = belief.mode, belief.venue
        if not settings.inform_mask:
            allowed += [inform, inform + 1, inform + 2]
        else:
            if mode == BY_CONSTRAINTS:
                enough = len(belief.accepted) >= self._enough
                if enough or not belief.matches.discriminable:
                    allowed.append(inform)
            elif mode == BY_NAME and (venue or name_heard(belief)):
                allowed.append(self.number[("inform_byname",)])
            if belief.alternatives_wanted and venue:
                allowed.append(self.number[("inform_alternatives",)])
        if mode == FINISHED or not settings.bye_mask:
            allowed.append(self.number[("bye",)])
        if venue or not settings.request_mask:
            allowed.append(self.number[("reqmore",)])
        return allowed


class PoliteMask(Mask):
    """Leaves the choices that a person would put up with.

    A simulated user does not mind being asked what it has just said, or having a question
    ignored, so a learner finds uses for both.
    """

    forthcoming = True

    def allowed(self, belief: Belief) -> list[int]:
        return sorted([self.number[action] for action in self._polite(belief)])

    def _polite(self, belief: Belief) -> list[tuple[str, ...]]:
        votes, venue, stated = belief.evidence.votes, belief.venue, belief.evidence.stated
        if belief.discourse.get("bye", 0.0) > 0.5:
            return [("bye",)]
        if votes[BY_NAME] > 0.5 and (venue or name_heard(belief)):
            return [("inform_byname",)]
        if belief.courtesy and belief.offered:
            return [("reqmore",)]

        checks: list[tuple[str, ...]] = []
        requests: list[tuple[str, ...]] = []
        for slot in belief.domain.constraint_slots:
            heard = belief.slots[slot]
            # A value that no row has is better answered with that than put to the user.
            lacking = heard.top != DONTCARE and not belief.domain.rows_with(slot, heard.top)
            if WORTH_ASKING < heard.p_top < SURE and not lacking:
                own: list[tuple[str, ...]] = [("confirm", slot)]
                if heard.p_second > WORTH_ASKING:
                    own.append(("select", slot))
                if (
                    GUESSED < stated.get(slot, {}).get(heard.top, 0.0) < DOUBTFUL
                    and heard.p_top < DOUBTFUL
                ):
                    return own  # such as a word that may be another for the value
                checks += own
            if heard.p_top < DOUBTFUL:
                requests.append(("request", slot))
        if votes[BY_ALTERNATIVES] > 0.5:  # before any offer, this is "just pick one"
            return [("inform_alternatives",)]
        rows, size, discriminable = belief.matches
        asked = [move.act for move in belief.moves if move.act.type == "request"]
        # Once rows are on show, or would be few, a question only holds the user up.
        if (
            not discriminable
            or size <= FEW
            or belief.order
            or len(belief.wishes) >= MANY_WISHES
            or venue
            or len(asked) >= MOST_QUESTIONS
        ):
            return [*checks, ("inform",)]
        requests = [x for x in requests if belief.domain.varies(rows, x[1])]
        wished = belief.excluded or any(value != DONTCARE for _, value in belief.accepted)
        if wished or asked or not requests or not self.settings.inform_mask:
            return [*checks, *requests, ("inform",)]
        return [*checks, *requests]
