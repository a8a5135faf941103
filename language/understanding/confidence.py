"""The features that say whether the best reading of a turn is exactly right."""

import math
from collections.abc import Mapping

from gpdial.dialogue.acts import ROW, SORT, UNHEARD, Act
from gpdial.ontology.domain import DONTCARE, MENTIONS

from .linking.candidates import Candidate, Match
from .linking.linker import Links
from .linking.meanings import steps
from .situation import Situation


def describe_turn(
    act: Act,
    share: float,
    links: Links,
    scores: Mapping[Candidate, float],
    situation: Situation,
    said: str,
) -> list[str]:
    """`share` is the reading's probability if the candidates hold all that was meant."""
    wishes = {slot: value for slot, value in act.items if value and slot != UNHEARD}
    unheard = [value or "" for slot, value in act.items if slot == UNHEARD]
    passed_over = [p for x, p in scores.items() if not any(x.overlaps(y) for y in links)]
    found = [
        *steps("odds", math.log(share / (1.0001 - share)), -1.5, 5, 0.5),
        *steps("passed over", math.log(max(passed_over, default=0) + 1e-9), -5, -1, 1),
        *steps("length", len(said.split()), 4, 40, 6),
        *steps("wishes", len(wishes), 1, 4, 1),
        *steps("unheard", len(unheard), 1, 3, 1),
        *(f"match {x.match}" for x in links),
        *(f"match {x.match} {x.target.type}" for x in links),
        *(f"lacking {note}" for x in links if x.match == Match.LACKING for note in x.notes),
        *(type(value).__name__ for value in wishes.values()),
        *(slot for slot in wishes if slot in (MENTIONS, SORT, ROW)),
        f"act {act.type}",
    ]
    found += ["dontcare"] if DONTCARE in wishes.values() else []
    found += ["excluded"] if act.excluded else []
    if situation.asked:
        answered = situation.asked in wishes
        found += [f"answered {answered}", f"answered {answered} unheard {bool(unheard)}"]
    return list(dict.fromkeys(found))
