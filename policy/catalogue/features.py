"""Features of a search through a catalogue: shared by all tables, and each column's own.

They come from the belief, the table, the bot's own past acts and what earlier customers said.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from math import log, prod

import numpy as np

from gpdial.dialogue.actions.catalogue import KINDS, asked_about, is_open, without
from gpdial.dialogue.answers import SHOWN
from gpdial.dialogue.belief import BY_ALTERNATIVES, Belief
from gpdial.ontology.columns.column import MEASURED
from gpdial.ontology.domain import DONTCARE, NOTHING, Domain
from gpdial.ontology.facets import Spreads
from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.bases import hats, one_hot
from gpdial.policy.structured.layout import OWN, FeatureLayout

from .interests import Interests

# `x~v` is the triangular basis function that peaks at v. A name keeps its meaning for good.
DIALOGUE_NAMES = (
    "constant",
    "matches=0", "matches<=3", *(f"log_matches~{x}" for x in (1, 3, 5, 7)),
    *(f"wishes={n}" for n in range(5)), "dontcares",
    *(f"p_a_row_suits~{x}" for x in (0, 0.33, 0.67, 1)), "unsaid_wishes", "best_question", "known",
    "p_all_right", "p_least~0.5", "p_least~0.75", "p_least~1", "p_best_unaccepted",
    *(f"lists={n}" for n in range(6)), "lists*p_no_row_suits", "questions", "useless", "useless>3",
    "turn~1", "turn~8", "turn~15", "turn*p_no_row_suits", *(f"last={kind}" for kind in KINDS[:6]),
    "just_wished", "just_did_not_mind", "just_rejected", "lists_since_none_fit",
)  # fmt: skip
SLOT_NAMES = (
    "interest", "unlike", "interest*unlike", "interest*p_no_row_suits", "behind_the_best_question",
    "times_asked", "p_top", "doubt", "doubt_if_none_fit", "p_second", "concrete", "times_checked",
    "log_rows_without", "times_relaxed", "measured",
)  # fmt: skip
# The prior deviation of an own weight, as a multiple of a shared one's.
TABLE_SCALE, COLUMN_SCALE = 1.5, 0.12
_SHOWING = ("inform", "narrow", "relax")


class CatalogueFeatures:
    """Without `own`, it has only the features that mean the same in every table."""

    def __init__(self, domain: Domain, own: bool = True) -> None:
        self._spreads = Spreads(domain)
        self.facets = facets = self._spreads.facets
        self.interests = Interests(facets)
        self.slots = [slot for facet in facets for slot in facet.slots]
        self._facet_of = [at for at, facet in enumerate(facets) for _ in facet.slots]
        self._measured = {s for s, x in domain.table.columns.items() if x.type in MEASURED}
        self._own = [at for at, facet in enumerate(facets) if facet.asked_as and own]
        names = [facets[at].slot for at in self._own]
        self.layout = FeatureLayout(
            KINDS,
            (*DIALOGUE_NAMES, *(f"open{OWN}{x}" for x in names), *([f"table{OWN}"] if own else [])),
            (*SLOT_NAMES, *(f"about{OWN}{x}" for x in names)),
        )
        self._offset = [TABLE_SCALE] if own else []
        self._blank = np.zeros((len(self.slots) + 1, len(self.layout.slot_names)))
        for place, facet in enumerate(self._own, len(SLOT_NAMES)):
            self._blank[:-1, place] = COLUMN_SCALE * np.equal(self._facet_of, facet)

    def __call__(self, belief: Belief, options: Iterable[int]) -> tuple[Floats, Floats]:
        """The dialogue's features, and a row for each slot. Only those of `options` are filled."""
        spreads, chances = self._spreads.among(belief.matches.rows), self.interests.chances
        unsaid = [is_open(facet, belief) for facet in self.facets]
        # The chance that a column holds a wish, not yet said, that a matching row would miss.
        risks = [p * x.unlike if so else 0.0 for p, x, so in zip(chances, spreads, unsaid)]
        missing = 1 - prod([1 - risk for risk in risks]) if belief.matches.size else 1.0
        missing **= min(SHOWN, belief.matches.size or 1)
        best = max([risk for risk, x in zip(risks, self.facets) if x.asked_as], default=0.0)
        past = Counter(move.action for move in belief.moves)
        dialogue = [
            1.0,
            *_of_the_search(belief),
            *hats(1 - missing, 0, 1, 4),
            sum([p for p, so in zip(chances, unsaid) if so]) / 2,
            best,
            self.interests.known,
            *_of_the_doubt(belief),
            *_of_the_past(belief, missing),
            *[COLUMN_SCALE * unsaid[at] for at in self._own],
            *self._offset,
        ]
        rows, empty = self._blank.copy(), not belief.matches.size
        for option in options:
            slot, at = self.slots[option], self._facet_of[option]
            heard = belief.slots.get(slot)
            p, second = (heard.p_top, heard.p_second) if heard else (0.0, 0.0)
            concrete = bool(heard and p and heard.top != DONTCARE)
            doubt = 2 * min(p, 1 - p) if concrete else 0.0
            rows[option, : len(SLOT_NAMES)] = (
                chances[at],
                spreads[at].unlike,
                2 * risks[at],
                chances[at] * missing,
                2 * (best - risks[at]) if unsaid[at] else 0.0,
                past[f"request_{slot}"] + past[f"narrow_{slot}"],
                p,
                doubt,
                doubt if empty else 0.0,
                second,
                concrete,
                past[f"confirm_{slot}"] + past[f"select_{slot}"],
                log(1 + without(slot, belief)) / 4 if empty else 0.0,
                min(past[f"relax_{slot}"], 2),
                slot in self._measured,
            )
        return np.array(dialogue), rows


def _of_the_search(belief: Belief) -> list[float]:
    size, wishes = belief.matches.size, len(belief.wishes)
    many = hats(log(size), 1, 7, 4) if size > SHOWN else [0.0] * 4
    indifferent = len(belief.accepted) + len(belief.excluded) - wishes
    return [size == 0, 0 < size <= SHOWN, *many, *one_hot(wishes, 5), min(indifferent, 6) / 3]


def _of_the_doubt(belief: Belief) -> list[float]:
    concrete = [x for x in belief.slots.values() if x.values and x.top != DONTCARE]
    sure = [x.p_top for x in concrete if x.accepted]
    unaccepted = max([x.p_top for x in concrete if not x.accepted], default=0.0)
    return [prod(sure), *hats(min(sure, default=1.0), 0.5, 1, 3), unaccepted]


def _of_the_past(belief: Belief, missing: float) -> list[float]:
    kinds = [(move.action or "").partition("_")[0] for move in belief.moves]
    lists, turn, asked = sum(map(kinds.count, _SHOWING)), len(kinds), asked_about(belief)
    wished = {x.slot for x in belief.wishes}
    useless = sum([belief.domain.binned.get(x, x) not in wished and x not in wished for x in asked])
    tops = [max(x, key=x.__getitem__) for x in belief.evidence.stated.values()]
    nothing = takewhile(lambda move: move.act.named() == NOTHING, reversed(belief.moves))
    return [
        *one_hot(lists, 6),
        min(lists, 6) * missing / 2,
        min(len(asked), 8) / 4,
        min(useless, 6) / 3,
        useless > 3,
        *hats(turn, 1, 15, 3),
        min(turn, 15) * missing / 5,
        *[kinds[-1] == kind for kind in KINDS[:6]],
        any(top != DONTCARE for top in tops),
        DONTCARE in tops,
        belief.evidence.votes[BY_ALTERNATIVES],
        min(len(list(nothing)), 3) / 2,
    ]
