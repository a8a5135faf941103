"""Features that mean the same in every domain: of the dialogue, and of each constraint slot.

They come from the belief, the database and the system's own past acts, and from nothing else.
`layout.py` names them, in this order. Saved weights depend on what each name means. Each group is
packed into bytes, so that one which depends only on a few counts is worked out once.
"""

from functools import lru_cache
from math import log
from struct import Struct
from typing import Any

import numpy as np

from gpdial.dialogue.actions.base import SummaryAction
from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_NAME, FINISHED, NO_METHOD, Belief
from gpdial.ontology.domain import DONTCARE, NOTHING, Domain, Matches
from gpdial.ontology.table import NAME, Entity
from gpdial.policy.gp.regression import Floats

from .bases import hats, one_hot
from .layout import DIALOGUE_FEATURES, FIRST_LAYOUT, SLOT_FEATURES
from .past import Past
from .slot_features import AT, SlotFeatures

_LAST_ACTS = (
    "request", "confirm", "select", "inform", "inform_byname", "inform_alternatives", "reqmore",
)  # fmt: skip
_PACK = [Struct(f"{count}d").pack for count in range(24)]  # by the number of features
_NO_OFFER = _PACK[18](*[0.0] * 18)


class StructuredFeatures:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._slots = domain, domain.constraint_slots
        self._of_slots = SlotFeatures(domain)
        self.size = DIALOGUE_FEATURES + len(self._slots) * SLOT_FEATURES
        self._past = Past()  # the next belief is usually of the same dialogue
        self._last: tuple[Belief | None, Floats, Floats] = None, np.zeros(0), np.zeros(0)

    def __call__(self, belief: Belief) -> Floats:
        """The dialogue's features, then each slot's."""
        dialogue, slots = self.parts(belief)
        return np.concatenate([dialogue, slots[:-1].ravel()])

    def named(self, belief: Belief, action: SummaryAction) -> dict[str, float]:
        """The dialogue's features, and those of the action's slot, which are 0 if it has none.

        Only version 1's: more would change the distances of a stored kernel of one's own.
        """
        last, dialogue, slots = self._last
        if belief is not last:  # it is asked about each action in turn
            _, dialogue, slots = self._last = belief, *self.parts(belief)
        own = slots[self._slots.index(action.slots[0]) if action.slots else -1]
        _, dialogue_names, slot_names = FIRST_LAYOUT
        return dict([*zip(dialogue_names, dialogue.tolist()), *zip(slot_names, own.tolist())])

    def parts(self, belief: Belief) -> tuple[Floats, Floats]:
        """The dialogue's features, and a row for each slot with a last one of zeros for no slot."""
        domain, matches, name = self._domain, belief.matches, belief.venue
        past = self._past = self._past.up_to(belief.moves)
        venue = domain.named[name][0] if name and name in domain.named else None
        fits = bool(name and matches.rows & domain.rows_with(NAME, name))
        by_slot = self._of_slots(belief, matches, past, venue)
        cells, wanted, last = by_slot.data, belief.wanted, belief.moves[-1]
        kind = last.action if last.act.type == "inform" else last.act.type
        user, request, mismatch = self._of_the_user(belief, matches, wanted)
        search, unheard, least_concrete = self._of_the_search(belief, matches)
        groups = (
            user,
            search,
            self._of_the_offer(belief, matches, past, wanted, fits, cells),
            _of_the_turn(len(belief.moves), kind, past.run, past.repeats),
            self._of_the_unsaid(belief, venue, unheard, cells),
            _of_the_answers(past.answers, past.answers_since_offer, len(past.offered)),
            _products(belief, request, mismatch, fits, 0.0 if matches.size else 1 - least_concrete),
        )
        return np.frombuffer(b"".join(groups)), by_slot.reshape(-1, SLOT_FEATURES)

    def _of_the_user(
        self, belief: Belief, matches: Matches, wanted: list[str]
    ) -> tuple[bytes, float, bool]:
        """What the user seems to be doing. Two of these are also given as numbers."""
        discourse, mode, name, request = belief.discourse, belief.mode, belief.slots[NAME], 0.0
        for slot, p in belief.requested.items():
            if p > request and slot != NAME:
                request = p
        names_venue = name.values.get(belief.venue or "", 0.0)
        another = name.p_top >= name.none and name.top != belief.venue  # often misheard
        mismatch = another and not matches.rows & self._domain.rows_with(NAME, name.top)
        features = _PACK[23](
            1.0,
            *belief.method[1:5],
            mode == BY_NAME,
            mode == FINISHED,
            mode == BY_ALTERNATIVES,
            belief.alternatives_wanted,
            discourse.get("thankyou", 0.0) + discourse.get("ack", 0.0),
            discourse.get("hello", 0.0),
            discourse.get("bye", 0.0),
            belief.courtesy,
            request,
            request > 0.5,
            min(len(wanted), 3) / 2 if wanted else 0.0,
            NAME in wanted,
            bool(wanted) and not set(wanted).isdisjoint(self._slots),
            names_venue,
            1 - name.none - names_venue,
            another,
            another and mode == BY_NAME,
            mismatch,
        )
        return features, request, mismatch

    def _of_the_search(self, belief: Belief, matches: Matches) -> tuple[bytes, float, float]:
        """How far the constraints have come, and how sure they are. Two more numbers follow."""
        slots, accepted, concrete = belief.slots, 0, 0
        unheard = dontcare = runner_up = unaccepted = 0.0
        least = least_concrete = all_right = 1.0
        for slot in self._slots:
            heard = slots[slot]
            unheard += heard.none
            if not heard.values:
                continue
            p = heard.p_top
            dontcare += heard.values.get(DONTCARE, 0.0)
            if heard.accepted:
                accepted += 1
                all_right *= p
                least = p if p < least else least
                runner_up = heard.p_second if heard.p_second > runner_up else runner_up
                if heard.top != DONTCARE:
                    concrete += 1
                    least_concrete = p if p < least_concrete else least_concrete
            elif p > unaccepted:
                unaccepted = p
        count = len(self._slots)
        counts = _of_the_counts(
            matches.size, matches.discriminable, accepted, accepted == count, concrete
        )
        features = counts + _PACK[9](
            min(count - unheard - dontcare, 5) / 3,
            *hats(least, 0.4, 1, 4),
            all_right,
            least_concrete,
            runner_up,
            unaccepted,
        )
        return features, unheard, least_concrete

    def _of_the_offer(
        self,
        belief: Belief,
        matches: Matches,
        past: Past,
        wanted: list[str],
        fits: bool,
        cells: Any,
    ) -> bytes:
        """Where the venue on offer stands, and whether an inform would only repeat the last."""
        if not (belief.venue or belief.just_named):
            return _NO_OFFER
        venue, accepted, last = belief.venue, belief.accepted, belief.moves[-1].act
        left = matches.rows
        for name in set(belief.offered):
            left &= ~self._domain.rows_with(NAME, name)
        told, informs = past.told_of(venue)
        concrete = [item for item in accepted if item[1] != DONTCARE]
        right = 1.0 if venue else 0.0
        for clash in cells[AT.p_offer_clashes :: SLOT_FEATURES]:
            right *= 1 - clash
        none = belief.just_named == NOTHING
        just = bool(belief.just_named) and not none
        same_inform = none and not matches.rows and list(last.items[1:]) == concrete
        same_answer = False
        if just:
            said = dict(last.items[1:]).keys()
            same_inform = fits and said == dict(accepted).keys()
            same_answer = said == set(wanted) - {NAME}
        return _PACK[18](
            just,
            none,
            none and bool(last.excluded),
            bool(venue),
            bool(belief.offered),
            fits,
            bool(venue) and not fits,
            fits and just,
            fits and len(concrete) >= 3,
            fits and belief.discourse.get("thankyou", 0.0) + belief.discourse.get("ack", 0.0),
            right,
            bool(venue) and not told.issuperset(dict(concrete)),
            min(informs, 4) / 3,
            bool(matches.rows) and not left,
            same_inform,
            same_answer,
            same_inform and past.repeats >= 1,
            same_answer and past.repeats >= 1,
        )

    def _of_the_unsaid(
        self, belief: Belief, venue: Entity | None, unheard: float, cells: Any
    ) -> bytes:
        """Signs of a wish that has not been heard, such as a question about a slot."""
        clash, requested = 0.0, belief.requested
        for slot, heard in belief.evidence.stated.items():
            if venue and slot in self._slots:
                agrees = DONTCARE, venue[slot]
                clash = max(clash, sum([p for value, p in heard.items() if value not in agrees]))
        return _PACK[10](
            unheard / 4,
            [value for _, value in belief.accepted].count(DONTCARE) / 4,
            max(0, len(belief.accepted) - 5) / 3,
            sum(cells[AT.slot_doubt :: SLOT_FEATURES]),
            sum(cells[AT.entropy_if_unheard :: SLOT_FEATURES]) / 3,
            max(cells[AT.queried_unsaid :: SLOT_FEATURES]),
            max(cells[AT.querying_unsaid :: SLOT_FEATURES]) if requested else 0.0,
            clash,
            belief.evidence.votes[BY_NAME],
            min(sum(requested.values()), 3) / 2 if requested else 0.0,
        )


def _products(belief: Belief, request: float, mismatch: bool, fits: bool, doubt: float) -> bytes:
    """The non-linear part: what a turn means depends on whether the offer fits."""
    idle, misfits = belief.evidence.votes[NO_METHOD], belief.venue and not fits
    return _PACK[7](
        request if fits else 0.0,
        request if misfits else 0.0,
        request if mismatch else 0.0,
        idle if fits else 0.0,
        idle if misfits else 0.0,
        belief.alternatives_wanted and fits,
        doubt,
    )


@lru_cache(2**12)
def _of_the_counts(
    matches: int, discriminable: bool, accepted: int, all_accepted: bool, concrete: int
) -> bytes:
    return _PACK[19](
        matches == 0,
        matches == 1,
        2 <= matches <= 3,
        4 <= matches <= 8,
        matches > 8,
        discriminable,
        min(log(1 + matches) / 4, 1.5),
        *one_hot(accepted, 6),
        all_accepted,
        *one_hot(concrete, 5),
    )


@lru_cache(2**12)
def _of_the_turn(turn: int, last_kind: str | None, run: int, repeats: int) -> bytes:
    """The turn, the last action, and how often the system has repeated itself."""
    return _PACK[17](
        *hats(turn, 1, 25, 4),
        turn == 1,
        turn == 2,
        *[last_kind == kind for kind in _LAST_ACTS],
        min(run, 4) / 3,
        repeats >= 1,
        repeats >= 2,
        repeats >= 3,
    )


@lru_cache(2**10)
def _of_the_answers(answers: int, since_offer: int, offers: int) -> bytes:
    return _PACK[3](min(answers, 6) / 3, min(since_offer, 6) / 3, min(offers, 4) / 2)
