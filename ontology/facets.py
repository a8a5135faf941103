"""The columns that people search a table by, and how its rows differ in each."""

from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns.column import FREE_FORM, MEASURED
from .columns.words import is_blank, value_of
from .domain import Domain
from .table import NAME, sample_of

MOST_FACETS = 40
SAMPLED, MOST_CODES = 400, 128  # rows and values, which are enough to tell a spread


class Facet(NamedTuple):
    slot: str
    asked_as: str | None  # the slot by which the bot may ask about it, such as that of its bins
    usual: bool  # the import, or its owner, chose it as one to ask about

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.slot, self.asked_as or self.slot)))


class Spread(NamedTuple):
    entropy: float
    unlike: float  # the chance that two of the rows differ in it (Gini's impurity)


def find_facets(domain: Domain) -> list[Facet]:
    """Those that the bot asks about come first."""
    asked = {domain.binned.get(slot, slot): slot for slot in domain.constraint_slots}
    asked |= {slot: slot for slot in asked if slot in domain.constraint_slots}
    others = [
        slot
        for slot, column in domain.table.columns.items()
        if column.type not in FREE_FORM and len(column.texts) > 1
        if slot not in (*asked, *domain.binned, NAME)
    ]
    facets = [Facet(slot, asked_as, True) for slot, asked_as in asked.items()]
    facets += [Facet(slot, slot if domain.asks_freely else None, False) for slot in others]
    return facets[:MOST_FACETS]


class Spreads:
    def __init__(self, domain: Domain) -> None:
        self._domain, self.facets = domain, find_facets(domain)
        self.among = lru_cache(domain.cache_size // 4)(self._among)

    @cached_property
    def _codes(self) -> NDArray[np.int16]:
        """(rows, facets), with a range of its own for each facet."""
        own = (_codes(self._domain, x) % MOST_CODES for x in self.facets)
        return np.stack([(x + at * MOST_CODES).astype(np.int16) for at, x in enumerate(own)], 1)

    def _among(self, rows: int) -> list[Spread]:
        """For each facet, over a bitset of rows."""
        size, count = self._codes.shape
        chosen = sample_of(rows, size, SAMPLED)
        if not len(chosen):
            return [Spread(0.0, 0.0)] * count
        counts = np.bincount(self._codes[chosen].ravel(), minlength=count * MOST_CODES)
        shares = counts.reshape(count, -1) / len(chosen)
        entropies = -np.vecdot(shares, np.log(shares + 1e-12))
        return list(map(Spread, entropies.tolist(), (1 - np.vecdot(shares, shares)).tolist()))


def commonest_among(domain: Domain, slot: str, rows: int) -> list[str]:
    """A slot's values in a bitset of rows, the commonest first."""
    column, chosen = domain.table.columns.get(slot), sample_of(rows, domain.size, 5000)
    counts: Counter[str] = Counter()
    if column and (slot in domain.tag_slots or slot not in domain.values):
        for code, count in Counter(column.codes[chosen].tolist()).items():
            own = column.members[code] if column.members else [value_of(column.texts[code])]
            counts.update(dict.fromkeys(own, count))
    elif slot in domain.values:
        codes = Counter(domain.codes(slot)[chosen].tolist())
        counts.update({domain.values[slot][code]: n for code, n in codes.items() if code >= 0})
    return [value for value, _ in counts.most_common() if not is_blank(value)]


def _codes(domain: Domain, facet: Facet) -> NDArray[np.int64]:
    """A wish about a number is a bound, which keeps about as many rows as one of its thirds."""
    column = domain.table.columns.get(facet.slot)
    if not column:
        return domain.codes(facet.slot)
    if column.type in MEASURED and len(column.texts) > 8:
        return np.searchsorted(np.nanquantile(column.by_row, [1 / 3, 2 / 3]), column.by_row)
    return column.codes.astype(np.int64)
