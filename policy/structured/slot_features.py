"""The features of each constraint slot, which an action about that slot sees.

Most are a product of what has been heard of the slot and of something about the matching rows.
Both factors are kept, as a turn seldom changes them. The few others are nearly always 0, and are
written only where they are not.
"""

from functools import lru_cache
from math import log
from struct import Struct
from types import SimpleNamespace
from typing import Any

import numpy as np

from gpdial.dialogue.belief import Belief, SlotBelief
from gpdial.ontology.domain import DONTCARE, LARGE, Domain, Matches
from gpdial.ontology.table import Entity, sample_of
from gpdial.policy.gp.regression import Floats

from .bases import hats
from .layout import SLOT_FEATURES, SLOT_NAMES
from .past import Past

AT = SimpleNamespace(**{name: place for place, name in enumerate(SLOT_NAMES)})
_pack = Struct(f"{SLOT_FEATURES}d").pack
_BLANK = [0.0] * SLOT_FEATURES
_NO_SLOT = _pack(*_BLANK)


class SlotFeatures:
    def __init__(self, domain: Domain) -> None:
        self._domain, self._slots = domain, domain.constraint_slots
        self._row_of = {slot: place * SLOT_FEATURES for place, slot in enumerate(self._slots)}
        sizes = [len(domain.choices[slot]) for slot in self._slots]
        self._starts = np.cumsum([0, *sizes])  # each slot's counts start with its unknown cells
        self._codes = np.stack([domain.codes(x) + 1 for x in self._slots], 1) + self._starts[:-1]
        self._sampled = LARGE + 1 if domain.size <= LARGE else 5000  # rows, for a slot's spread
        self._of_the_table = factors = np.ones((len(sizes) + 1, SLOT_FEATURES))
        factors[:-1, AT.log_values] = factors[:-1, AT.log_values_if_unheard] = [
            log(size) / 4 for size in sizes
        ]
        factors[:-1, AT.table_entropy_if_unheard] = self._spreads(domain.every_row)[0]
        kept = min(domain.cache_size // 4, 2**24 // factors.nbytes)
        self._factors = lru_cache(kept)(self._of_the_matches)

    def __call__(
        self, belief: Belief, matches: Matches, past: Past, venue: Entity | None
    ) -> Floats:
        """A row for each slot, and last a row of zeros for no slot, all end to end."""
        slots, row_of, told = belief.slots, self._row_of, past.told_of(belief.venue)[0]
        heard = [slots[slot].features or self._heard(slot, slots[slot]) for slot in self._slots]
        heard.append(_NO_SLOT)
        features: Floats = np.frombuffer(b"".join(heard)) * self._factors(matches.rows)
        cells: Any = features.data  # writes through a memoryview cost a third of NumPy's

        if venue:
            for slot, row in row_of.items():
                own = slots[slot]
                cells[row + AT.unheard_at_an_offer] = own.none
                if values := own.values:
                    agrees = values.get(DONTCARE, 0.0) + values.get(venue[slot] or "", 0.0)
                    cells[row + AT.p_offer_clashes] = 1 - own.none - agrees
                    if own.accepted and own.top != DONTCARE and slot not in told:
                        cells[row + AT.concrete_but_untold] = 1.0
        if not matches.size:
            for slot, value in belief.accepted:
                if value != DONTCARE and slot in row_of:
                    others = tuple([item for item in belief.accepted if item[0] != slot])
                    left = self._domain.search(others, belief.excluded).size
                    cells[row_of[slot] + AT.blocks_every_match] = left > 0
        for slot, p in belief.requested.items():
            if slot in row_of:
                cells[row_of[slot] + AT.p_slot_requested] = p
                cells[row_of[slot] + AT.querying_unsaid] = p * _unsaid(slots[slot])
        self._write_the_past(cells, belief, past, told)
        return features

    def _write_the_past(self, cells: Any, belief: Belief, past: Past, told: frozenset[str]) -> None:
        slots, row_of = belief.slots, self._row_of
        for slot in told:
            if slot in row_of:
                cells[row_of[slot] + AT.told] = 1.0
        for slot in past.answered:
            if slot in row_of:
                cells[row_of[slot] + AT.queried_unsaid] = _unsaid(slots[slot])
        for slot, times in past.asked.items():
            if slot in row_of:
                cells[row_of[slot] + AT.times_asked] = 1.5 if times > 3 else times / 2
                cells[row_of[slot] + AT.asked] = 1.0
        for (slot, value), times in past.checked.items():
            if slot in row_of and slots[slot].top == value and slots[slot].values:
                cells[row_of[slot] + AT.times_checked] = 1.5 if times > 3 else times / 2
        kind, items, _ = belief.moves[-1].act
        if items and kind != "inform" and items[0][0] in row_of:
            slot, value = items[0]
            row = row_of[slot]
            cells[row + AT.just_about_it] = 1.0
            cells[row + AT.just_requested] = kind == "request"
            cells[row + AT.just_confirmed_top] = kind == "confirm" and value == slots[slot].top
            cells[row + AT.just_selected] = kind == "select"
            cells[row + AT.about_it_in_a_row] = min(past.run, 4) / 3

    def _heard(self, slot: str, heard: SlotBelief) -> bytes:
        """The factors that follow from the belief about this slot alone."""
        row = _BLANK.copy()
        row[:6] = hats(heard.p_top, 0, 1, 6)
        row[AT.entropy] = row[AT.varies] = row[AT.unknown_cells] = row[AT.log_values] = 1.0
        row[AT.entropy_if_unheard] = row[AT.log_values_if_unheard] = heard.none
        row[AT.table_entropy_if_unheard] = heard.none
        if heard.values:
            row[AT.p_second], row[AT.p_dontcare] = heard.p_second, heard.values.get(DONTCARE, 0.0)
            row[AT.slot_accepted] = heard.accepted
            if heard.top != DONTCARE:
                row[AT.slot_concrete] = heard.accepted
                row[AT.top_in_no_row] = not self._domain.rows_with(slot, heard.top)
                doubt = 4 * heard.p_top * (1 - heard.p_top)
                row[AT.slot_doubt] = row[AT.slot_doubt_if_none_fit] = doubt
        heard.features = _pack(*row)
        return heard.features

    def _of_the_matches(self, rows: int) -> Floats:
        """The factors that follow from the table, and from the rows of it that match."""
        factors = self._of_the_table.copy()
        entropies, factors[:-1, AT.unknown_cells] = self._spreads(rows)
        factors[:-1, AT.entropy] = factors[:-1, AT.entropy_if_unheard] = entropies
        factors[:-1, AT.varies] = entropies > 1e-6
        factors[:, AT.slot_doubt_if_none_fit] = not rows
        return factors.ravel()

    def _spreads(self, rows: int) -> tuple[Floats, Floats]:
        """For each slot, over these rows: half its entropy, and the share of unknown cells."""
        chosen = sample_of(rows, len(self._codes), self._sampled)
        counts = np.bincount(self._codes[chosen].ravel(), minlength=self._starts[-1])
        shares, starts = counts / max(1, len(chosen)), self._starts[:-1]
        entropies = -np.add.reduceat(shares * np.log(shares + 1e-12), starts)
        return np.minimum(np.maximum(entropies, 0), 4) / 2, shares[starts]


def _unsaid(heard: SlotBelief) -> float:
    """The probability that the user's wish about this slot is not the likeliest one heard."""
    return 1.0 if heard.top == DONTCARE else 1 - heard.p_top
