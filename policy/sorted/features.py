"""PyDial's feature vector, in which each slot's probabilities are sorted."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from gpdial.dialogue.belief import DISCOURSE_ACTS, METHODS, Belief, summarised
from gpdial.ontology.domain import NOTHING, Constraints, Domain
from gpdial.ontology.table import NAME
from gpdial.policy.gp.regression import Floats

Layout = dict[str, int]  # each block's name and length, in the vector's order
SEARCHES, FLAGS_PER_SEARCH = 5, 5


def layout_of(domain: Domain, aliases: Mapping[str, str]) -> Layout:
    blocks = {"goal_discourseAct": len(DISCOURSE_ACTS), "goal_method": len(METHODS)}
    blocks |= {_goal(slot, aliases): len(values) + 2 for slot, values in domain.values.items()}
    pairs = [aliases.get(slot, slot) for slot in domain.requestable if slot != "location"]
    pairs += [f"info_{flag}" for flag in range(SEARCHES * FLAGS_PER_SEARCH)]
    pairs += ["lastActionInformNone", "offerHappened"]
    return dict(sorted((blocks | {f"hist_{name}": 2 for name in pairs}).items()))


def search_flags(domain: Domain, accepted: Constraints, excluded: Constraints = ()) -> list[bool]:
    """For the k = 1..5 first constraints: no match, one, 2 to 4, more, and discriminable."""
    flags = []
    for count in range(1, SEARCHES + 1):
        _, size, discriminable = domain.search(accepted[:count], excluded)
        flags += [size == 0, size == 1, 2 <= size <= 4, size > 4, discriminable]
    return flags


class SortedFeatures:
    """Writes one domain's beliefs into a layout, which may be that of another domain.

    Blocks that the layout lacks are dropped, those that the domain lacks stay as if nothing had
    been heard, and long ones are cut.
    """

    def __init__(self, domain: Domain, aliases: Mapping[str, str], layout: Layout) -> None:
        self._domain = domain
        start = dict(zip(layout, np.cumsum([0, *layout.values()]).tolist()))
        self._blank = np.zeros(sum(layout.values()))
        for block, at in start.items():
            if block not in ("goal_discourseAct", "goal_method"):
                self._blank[at + block.startswith("hist_")] = 1.0
        goals = {slot: _goal(slot, aliases) for slot in domain.values}
        self._goals = [
            (slot, start[block], start[block] + layout[block])
            for slot, block in goals.items()
            if block in layout
        ]
        requests = {slot: f"hist_{aliases.get(slot, slot)}" for slot in domain.requestable}
        self._requests = {slot: start[block] for slot, block in requests.items() if block in start}
        self._discourse = {
            act: start["goal_discourseAct"] + i for i, act in enumerate(DISCOURSE_ACTS)
        }
        self._method = start["goal_method"]
        # The block named after `lastActionInformNone` holds another flag (quirk Q15).
        flags = [f"info_{flag}" for flag in range(SEARCHES * FLAGS_PER_SEARCH)]
        self._flags = [
            start[f"hist_{f}"] for f in (*flags, "lastActionInformNone", "offerHappened")
        ]
        self._flagged = lru_cache(2**11)(self._with_flags)
        self._search_flags = lru_cache(2**14)(lambda *query: tuple(search_flags(domain, *query)))

    def __call__(self, belief: Belief) -> Floats:
        flags = self._search_flags(belief.most_probable_first()[:SEARCHES], belief.excluded)
        just_offered = belief.just_named not in (None, NOTHING)
        vector = self._flagged(flags, bool(belief.offered), just_offered).copy()
        cells: Any = vector.data  # writes through a memoryview cost a third of NumPy's
        for slot, at, end in self._goals:
            heard = belief.slots[slot]
            if heard.p_top:
                cells[at] = heard.none
                for place, p in zip(range(at + 1, end), heard.values.values()):
                    cells[place] = p
        for place, p in enumerate(summarised(belief.method), self._method):
            cells[place] = p
        for act, p in belief.discourse.items():
            cells[self._discourse[act]] = p
        for slot, p in belief.requested.items():
            if slot in self._requests:
                at = self._requests[slot]
                cells[at], cells[at + 1] = p, 1 - p
        return vector

    def _with_flags(self, searches: tuple[bool, ...], *offers: bool) -> Floats:
        vector = self._blank.copy()
        raised = np.array(self._flags)[np.array(searches + offers)]
        vector[raised], vector[raised + 1] = 1.0, 0.0
        return vector


def _goal(slot: str, aliases: Mapping[str, str]) -> str:
    return NAME if slot == NAME else f"goal_{aliases.get(slot, slot)}"
