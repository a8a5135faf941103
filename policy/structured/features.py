"""Features that mean the same in every domain: of the dialogue, and of each constraint slot.

They come from the belief, the database and the system's own past acts, and from nothing else.
`layout.py` names them, in this order. Saved weights depend on what each name means.
"""

from functools import lru_cache
from math import log, prod
from operator import itemgetter

import numpy as np

from gpdial.dialogue.actions.base import SummaryAction
from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_NAME, FINISHED, NO_METHOD, Belief
from gpdial.ontology.domain import DONTCARE, LARGE, NOTHING, Domain
from gpdial.ontology.table import NAME, Entity, sample_of

from .layout import DIALOGUE_FEATURES, DIALOGUE_NAMES, FIRST_LAYOUT, SLOT_FEATURES, SLOT_NAMES
from .past import Past

_LAST_ACTS = (
    "request", "confirm", "select", "inform", "inform_byname", "inform_alternatives", "reqmore",
)  # fmt: skip


def hats(x: float, low: float, high: float, count: int) -> list[float]:
    """Triangular basis functions, evenly spaced: their weights draw a broken line through x."""
    heights = [0.0] * count
    if low < x < high:
        place = (x - low) / (high - low) * (count - 1)
        left = int(place) if place < count - 1 else count - 2
        heights[left], heights[left + 1] = 1 - (place - left), place - left
    else:
        heights[0 if x <= low else -1] = 1.0
    return heights


def one_hot(index: int, count: int) -> list[float]:
    """The last place stands for all beyond it."""
    flags = [0.0] * count
    flags[min(index, count - 1)] = 1.0
    return flags


class StructuredFeatures:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        slots = domain.constraint_slots
        sizes = [len(domain.choices[slot]) for slot in slots]
        self._starts = np.cumsum([0, *sizes])  # each slot's counts start with its unknown cells
        self._codes = np.stack([domain.codes(slot) + 1 for slot in slots], 1) + self._starts[:-1]
        self._sampled = LARGE + 1 if domain.size <= LARGE else 5000  # rows, for a slot's spread
        self._spreads = lru_cache(domain.cache_size // 4)(self._find_spreads)
        everything = self._spreads(domain.every_row)
        self._slots = [(s, log(size) / 4, x[0]) for s, size, x in zip(slots, sizes, everything)]
        self.size = DIALOGUE_FEATURES + len(slots) * SLOT_FEATURES
        self._last: tuple[Belief | None, list[float]] = None, []

    def __call__(self, belief: Belief) -> list[float]:
        """The dialogue's features, then each slot's."""
        past = Past(belief)
        venue = self._domain.named[belief.venue][0] if belief.venue in self._domain.named else None
        by_slot, clashes = self._of_slots(belief, past, venue)
        first = [
            1.0,
            *self._of_the_user(belief),
            *self._of_the_search(belief),
            *self._of_the_offer(belief, past, clashes),
            *self._of_the_past(belief, past),
        ]
        unsaid = self._of_the_unsaid(belief, past, venue, by_slot)
        return [*first, *unsaid, *_products(belief, first), *by_slot]

    def named(self, belief: Belief, action: SummaryAction) -> dict[str, float]:
        """The dialogue's features, and those of the action's slot, which are 0 if it has none.

        Only version 1's: more would change the distances of a stored kernel of one's own.
        """
        last, values = self._last
        if belief is not last:  # it is asked about each action in turn
            self._last = belief, (values := self(belief))
        own = [0.0] * SLOT_FEATURES
        if action.slots:
            place = self._domain.constraint_slots.index(action.slots[0])
            own = values[DIALOGUE_FEATURES + place * SLOT_FEATURES :][:SLOT_FEATURES]
        return dict([*zip(FIRST_LAYOUT.dialogue_names, values), *zip(FIRST_LAYOUT.slot_names, own)])

    def _of_the_user(self, belief: Belief) -> list[float]:
        """What the user seems to be doing."""
        discourse, wanted, name = belief.discourse, belief.wanted, belief.slots[NAME]
        request = max([p for slot, p in belief.requested.items() if slot != NAME], default=0.0)
        names_venue = name.values.get(belief.venue or "", 0.0)
        names_another = name.p_top >= name.none and name.top != belief.venue  # often misheard
        return [
            *belief.method[1:5],
            belief.mode == BY_NAME,
            belief.mode == FINISHED,
            belief.mode == BY_ALTERNATIVES,
            belief.alternatives_wanted,
            discourse.get("thankyou", 0.0) + discourse.get("ack", 0.0),
            discourse.get("hello", 0.0),
            discourse.get("bye", 0.0),
            belief.courtesy,
            request,
            request > 0.5,
            min(len(wanted), 3) / 2,
            NAME in wanted,
            any(slot in self._domain.constraint_slots for slot in wanted),
            names_venue,
            1 - name.none - names_venue,
            names_another,
            names_another and belief.mode == BY_NAME,
            names_another and not belief.matches.rows & self._domain.rows_with(NAME, name.top),
        ]

    def _of_the_search(self, belief: Belief) -> list[float]:
        """How far the constraints have come, and how sure they are."""
        _, size, discriminable = belief.matches
        slots = [belief.slots[slot] for slot in self._domain.constraint_slots]
        accepted = [heard for heard in slots if heard.accepted]
        sure = [heard.p_top for heard in accepted]
        concrete = [heard.p_top for heard in accepted if heard.top != DONTCARE]
        mass = sum([1 - heard.none - heard.values.get(DONTCARE, 0.0) for heard in slots])
        return [
            size == 0,
            size == 1,
            2 <= size <= 3,
            4 <= size <= 8,
            size > 8,
            discriminable,
            min(log(1 + size) / 4, 1.5),
            *one_hot(len(accepted), 6),
            len(accepted) == len(slots),
            *one_hot(len(concrete), 5),
            min(mass, 5) / 3,
            *hats(min(sure, default=1.0), 0.4, 1, 4),
            prod(sure),
            min(concrete, default=1.0),
            max([heard.p_second for heard in accepted], default=0.0),
            max([heard.p_top for heard in slots if not heard.accepted], default=0.0),
        ]

    def _of_the_offer(self, belief: Belief, past: Past, clashes: list[float]) -> list[float]:
        """Where the venue on offer stands, and whether an inform would only repeat the last."""
        domain, venue, accepted = self._domain, belief.venue, belief.accepted
        rows = left = belief.matches.rows
        for name in belief.offered:
            left &= ~domain.rows_with(NAME, name)
        fits = bool(venue and rows & domain.rows_with(NAME, venue))
        none = belief.just_named == NOTHING
        just = bool(belief.just_named) and not none
        concrete = [item for item in accepted if item[1] != DONTCARE]
        said = {slot for slot, _ in past.last.items[1:]}
        same_offer = just and fits and said == {slot for slot, _ in accepted}
        same_inform = same_offer or (none and not rows and list(past.last.items[1:]) == concrete)
        same_answer = just and said == set(belief.wanted) - {NAME}
        return [
            just,
            none,
            none and bool(past.last.excluded),
            bool(venue),
            bool(belief.offered),
            fits,
            bool(venue) and not fits,
            fits and just,
            fits and len(concrete) >= 3,
            fits and belief.discourse.get("thankyou", 0.0) + belief.discourse.get("ack", 0.0),
            prod([1 - clash for clash in clashes]) if venue else 0.0,
            bool(venue) and any(slot not in past.told for slot, _ in concrete),
            min(past.offers, 4) / 3,
            bool(rows) and not left,
            same_inform,
            same_answer,
            same_inform and past.repeats >= 1,
            same_answer and past.repeats >= 1,
        ]

    def _of_the_past(self, belief: Belief, past: Past) -> list[float]:
        """The turn, the last action, and how often the system has repeated itself."""
        turn, action = len(belief.moves), belief.moves[-1].action
        kind = action if past.last.type == "inform" else past.last.type
        return [
            *hats(turn, 1, 25, 4),
            turn == 1,
            turn == 2,
            *[kind == other for other in _LAST_ACTS],
            min(past.run, 4) / 3,
            past.repeats >= 1,
            past.repeats >= 2,
            past.repeats >= 3,
        ]

    def _of_the_unsaid(
        self, belief: Belief, past: Past, venue: Entity | None, by_slot: list[float]
    ) -> list[float]:
        """Signs of a wish that has not been heard, such as a question about a slot."""
        dontcares = [value for _, value in belief.accepted].count(DONTCARE)
        clashes = [
            sum([p for value, p in heard.items() if value not in (DONTCARE, venue[slot])])
            for slot, heard in belief.evidence.stated.items()
            if venue and slot in self._domain.constraint_slots
        ]
        return [
            sum([belief.slots[slot].none for slot in self._domain.constraint_slots]) / 4,
            dontcares / 4,
            max(0, len(belief.accepted) - 5) / 3,
            sum(by_slot[_DOUBT::SLOT_FEATURES]),
            sum(by_slot[_ENTROPY_LEFT::SLOT_FEATURES]) / 3,
            max(by_slot[_QUERIED::SLOT_FEATURES]),
            max(by_slot[_QUERYING::SLOT_FEATURES]),
            max(clashes, default=0.0),
            belief.evidence.votes[BY_NAME],
            min(sum(belief.requested.values()), 3) / 2,
            min(past.answers, 6) / 3,
            min(past.answers_since_offer, 6) / 3,
            min(len(past.offered), 4) / 2,
        ]

    def _of_slots(
        self, belief: Belief, past: Past, venue: Entity | None
    ) -> tuple[list[float], list[float]]:
        """Every slot's features, and for each slot the probability that the offer is wrong."""
        domain, matches = self._domain, belief.matches
        (last_slot, last_value), last_type = past.last_item, past.last.type
        features: list[float] = []
        clashes = []
        for (slot, size, variety), (entropy, unknown) in zip(
            self._slots, self._spreads(matches.rows)
        ):
            heard = belief.slots[slot]
            values, none, top, accepted = heard.values, heard.none, heard.top, heard.accepted
            doubt, unsaid, untold = 0.0, 1.0, False
            if values:
                dontcare, concrete = values.get(DONTCARE, 0.0), top != DONTCARE
                clash = 1 - none - dontcare - values.get(venue[slot] or "", 0.0) if venue else 0.0
                clashes.append(clash)
                if concrete:
                    unsaid = 1 - heard.p_top
                    doubt = 4 * heard.p_top * unsaid
                    untold = bool(accepted and venue) and slot not in past.told
                to_blame = False
                if accepted and concrete and not matches.size:
                    others = tuple([item for item in belief.accepted if item[0] != slot])
                    to_blame = domain.search(others, belief.excluded).size > 0
                features += hats(heard.p_top, 0, 1, 6)
                features += (
                    heard.p_second,
                    dontcare,
                    accepted,
                    accepted and concrete,
                    clash,
                    to_blame,
                    concrete and not domain.rows_with(slot, top),
                    min(past.checked.get((slot, top), 0), 3) / 2,
                )
            else:
                features += _UNHEARD
            asked, requested = past.asked.get(slot, 0), belief.requested.get(slot, 0.0)
            features += (
                entropy,
                entropy > 1e-6,
                entropy * none,
                unknown,
                size,
                size * none,
                variety * none,
                1.5 if asked > 3 else asked / 2,
                asked > 0,
                slot in past.told,
                requested,
            )
            if slot == last_slot:
                same_check = last_type == "confirm" and last_value == top
                features += (
                    1.0,
                    last_type == "request",
                    same_check,
                    last_type == "select",
                    min(past.run, 4) / 3,
                )
            else:
                features += _NOT_JUST_ASKED
            features += (
                unsaid if slot in past.answered else 0.0,
                unsaid * requested,
                doubt,
                0.0 if matches.size else doubt,
                none if venue else 0.0,
                untold,
            )
        return features, clashes

    def _find_spreads(self, rows: int) -> list[tuple[float, float]]:
        """For each slot, over these rows: half its entropy, and the share of unknown cells."""
        chosen = sample_of(rows, len(self._codes), self._sampled)
        counts = np.bincount(self._codes[chosen].ravel(), minlength=self._starts[-1])
        shares, starts = counts / max(1, len(chosen)), self._starts[:-1]
        entropies = -np.add.reduceat(shares * np.log(shares + 1e-12), starts)
        return list(zip((entropies.clip(0, 4) / 2).tolist(), shares[starts].tolist()))


def _products(belief: Belief, first: list[float]) -> list[float]:
    """The non-linear part: what a turn means depends on whether the offer fits."""
    request, mismatch, fit, misfit, least = _FACTORS(first)
    idle = belief.evidence.votes[NO_METHOD]
    return [
        request * fit,
        request * misfit,
        request * mismatch,
        idle * fit,
        idle * misfit,
        belief.alternatives_wanted * fit,
        0.0 if belief.matches.size else 1 - least,
    ]


_FACTORS = itemgetter(
    *map(
        DIALOGUE_NAMES.index,
        ("p_request", "names_a_mismatch", "offer_fits", "offer_misfits", "p_least_concrete"),
    )
)
_ENTROPY_LEFT, _QUERIED, _QUERYING, _DOUBT = map(
    SLOT_NAMES.index, ("entropy_if_unheard", "queried_unsaid", "querying_unsaid", "slot_doubt")
)
_UNHEARD = (1.0, *[0.0] * 13)
_NOT_JUST_ASKED = (0.0,) * 5
