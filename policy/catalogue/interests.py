"""How much a table's customers have been seen to care about each column."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gpdial.dialogue.actions.catalogue import asked_about, is_open
from gpdial.dialogue.belief import Belief
from gpdial.ontology.facets import Facet
from gpdial.support.archive import Arrays

USUAL, USUAL_UNASKED = 0.4, 0.1  # the chance of a wish, before any dialogue
PRIOR_DIALOGUES, PRIOR_ANSWERS = 4, 3  # what those guesses count for


class Interests:
    """Counts by the column's name, so that they outlive an update of the table."""

    def __init__(self, facets: Sequence[Facet]) -> None:
        self._facets, self.counts = facets, Counter[str]()
        self._estimate()

    def count(self, belief: Belief) -> None:
        """Take in the last belief of a dialogue."""
        asked, wished = asked_about(belief), {x.slot for x in belief.wishes}
        self.counts["dialogues"] += 1
        for facet in self._facets:
            cares = not wished.isdisjoint(facet.slots)
            answered = facet.asked_as in asked and not is_open(facet, belief)
            events = {
                "met": True,
                "wished": cares,
                "asked": answered,
                "answered": answered and cares,
            }
            self.counts.update(f"{event} {facet.slot}" for event, so in events.items() if so)
        self._estimate()

    def forget(self) -> None:
        self.counts.clear()
        self._estimate()

    def _estimate(self) -> None:
        """Means of Beta posteriors. Unprompted wishes give the prior for the answers."""
        counts, self.chances = self.counts, list[float]()
        for slot, _, is_usual in self._facets:
            usual, met = USUAL if is_usual else USUAL_UNASKED, counts[f"met {slot}"]
            seen = (counts[f"wished {slot}"] + PRIOR_DIALOGUES * usual) / (met + PRIOR_DIALOGUES)
            answers = counts[f"answered {slot}"] + PRIOR_ANSWERS * seen
            self.chances.append(answers / (counts[f"asked {slot}"] + PRIOR_ANSWERS))
        self.known = counts["dialogues"] / (counts["dialogues"] + 10)

    def arrays(self) -> Arrays:
        counts = np.array(list(self.counts.values()), np.int64)
        return {"counted": np.array(list(self.counts), str), "counts": counts}

    def restore(self, arrays: Arrays) -> None:
        self.counts = Counter(dict(zip(arrays["counted"].tolist(), arrays["counts"].tolist())))
        self._estimate()
