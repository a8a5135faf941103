"""No one visitor, and no one script, may outweigh all other customers."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from cachetools import LRUCache

MOST = 20  # dialogues a day
LARGEST_SHARE = 0.2  # that one visitor may have of what a version adds


class Quota:
    """It counts by the visitor's address where that is known, and by what was heard."""

    def __init__(self) -> None:
        self._admitted: LRUCache[int, set[str]] = LRUCache(200_000)

    def admits(self, outcome: Any) -> bool:
        """It gives the same answer if it is asked again, as after a rollback."""
        heard = [step[1] for step in json.loads(outcome.state)["steps"]]
        keys = filter(None, (outcome.visitor, f"{outcome.day} {heard}"))
        tallies = [self._admitted.setdefault(hash(key), set()) for key in keys]
        if any(outcome.id not in tally and len(tally) >= MOST for tally in tallies):
            return False
        for tally in tallies:
            tally.add(outcome.id)
        return True


def is_lopsided(visitors: Sequence[str | None]) -> bool:
    """On a quiet site, one visitor's quota could be all that there is to learn from."""
    most = max(Counter(filter(None, visitors)).values(), default=0)
    return most > LARGEST_SHARE * len(visitors)
