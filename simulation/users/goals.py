"""What a simulated user wants, and how goals are drawn."""

import logging
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import combinations
from math import comb, prod
from random import Random

import numpy as np
from numpy.typing import NDArray

from gpdial.ontology.domain import DONTCARE, Constraints, Domain
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError
from gpdial.support.sampling import Weighted, pick
from gpdial.support.settings import Count, Settings, Whole

MAX_GOAL_SHAPES = 1_000_000
INHERITED_WEIGHT = 0.9
_INHERITING_TRIES = 20_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GoalSettings(Settings):
    max_constraints: Count = 3
    min_requests: Count = 1
    max_requests: Count = 3
    # Both bounds on a goal's matches are exclusive (quirk Q19). None is PyDial's 1 and 4.
    min_venues: Whole | None = None
    max_venues: Count | None = None

    def conflict(self) -> str | None:
        if self.min_requests > self.max_requests:
            return "`min_requests` is above `max_requests`."
        return None


@dataclass(slots=True)
class Goal:
    constraints: dict[str, str]  # an accepted venue is the constraint on `name`
    requests: dict[str, str | None]  # each with its answer; that to `name` is the venue held
    rejected: str | None = None  # a venue that the user has turned down

    def allows(self, domain: Domain, venue: str | None) -> bool:
        """Whether some row of this name meets the constraints, the accepted name aside."""
        wanted = [x for x in self.constraints.items() if x[1] != DONTCARE and x[0] != NAME]
        return venue != self.rejected and any(
            all(domain.has(entity, slot, value) for slot, value in wanted)
            for entity in domain.named.get(venue, ())
        )

    def is_met(self, domain: Domain) -> bool:
        """Every request is answered, and the venue held meets the final constraints."""
        venue = self.requests[NAME]
        return (
            None not in self.requests.values()
            and self.constraints.get(NAME, DONTCARE) in (venue, DONTCARE)
            and self.allows(domain, venue)
        )

    def shortfall(self, domain: Domain) -> str:
        """Why it is not met."""
        venue = self.requests[NAME]
        if venue is None:
            return "no offer taken"
        held = self.constraints.get(NAME, DONTCARE) in (venue, DONTCARE)
        return "request unanswered" if held and self.allows(domain, venue) else "wrong offer taken"

    def forget_answers(self) -> None:
        self.requests = dict.fromkeys(self.requests)


class GoalSampler:
    """Draws goals as PyDial's draw-until-it-fits loop does, but from a table.

    A goal's *shape* is its slots and which of them have a concrete value. All admissible goals
    of a shape are equally likely: each has the product of 1 / (values + 1) over the slots.
    """

    def __init__(self, domain: Domain, settings: GoalSettings) -> None:
        self.domain = domain
        self.settings = settings
        self._size = min(settings.max_constraints, len(domain.constraint_slots))
        self._extras = [slot for slot in domain.requestable if slot not in domain.constraint_slots]
        if comb(len(domain.constraint_slots), self._size) << self._size > MAX_GOAL_SHAPES:
            raise InputError(
                f"{domain.name}: {self._size} constraints among {len(domain.constraint_slots)} "
                f"slots are over the limit of {MAX_GOAL_SHAPES:,} kinds of goal. "
                "Lower [goalgenerator] maxconstraints."
            )
        # Rows that agree on some slots have the same sum of these random keys.
        salts = np.random.default_rng(0)
        self._keys = {
            slot: salts.integers(2**63, size=len(domain.choices[slot]))[domain.codes(slot)]
            for slot in domain.constraint_slots
        }
        self._examples = lru_cache(512)(self._find_examples)
        self._bounds = (
            1 if settings.min_venues is None else settings.min_venues,
            settings.max_venues or 4,
        )
        self._shapes = self._weigh_shapes() or self._widen_bounds()

    def draw(self, rng: Random, inheritable: Constraints = ()) -> Goal:
        constraints = self._draw_inheriting(rng, inheritable) if inheritable else None
        if constraints is None:
            slots, concrete = self._shapes.draw(rng)
            examples = self._examples(concrete)
            entity = self.domain.entities[examples[int(rng.random() * len(examples))]]
            constraints = {
                slot: (slot in concrete and entity[slot]) or DONTCARE
                for slot in sorted(slots, key=lambda _: rng.random())
            }
        # `name` is in the pool, and drawing it adds nothing.
        extras = pick(range(self.settings.min_requests - 1, self.settings.max_requests), rng)
        drawn = rng.sample(self._extras, extras) if 0 < extras <= len(self._extras) else ()
        return Goal(constraints, dict.fromkeys((NAME, *drawn)))

    def _groups(self, slots: tuple[str, ...]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows that have a value for all of `slots`, and a key for each one's values."""
        known = np.ones(self.domain.size, dtype=bool)
        keys = np.zeros(len(known), dtype=np.int64)
        for slot in slots:
            known &= self.domain.codes(slot) >= 0
            keys += self._keys[slot]
        return np.flatnonzero(known), keys[known]

    def _group_sizes(self, slots: tuple[str, ...]) -> NDArray[np.int64]:
        return np.unique(self._groups(slots)[1], return_counts=True)[1]

    def _fits(self, sizes: NDArray[np.int64]) -> NDArray[np.bool_]:
        return (self._bounds[0] < sizes) & (sizes < self._bounds[1])

    def _find_examples(self, slots: tuple[str, ...]) -> NDArray[np.int64]:
        """One row for each admissible combination of values."""
        rows, keys = self._groups(slots)
        _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
        return rows[np.sort(first[self._fits(sizes)])]

    def _weigh_shapes(self) -> Weighted[tuple[tuple[str, ...], tuple[str, ...]]] | None:
        goals_with = cache(lambda slots: int(self._fits(self._group_sizes(slots)).sum()))
        weights = {
            (slots, concrete): goals_with(concrete)
            / prod(len(self.domain.choices[s]) for s in slots)
            for slots in combinations(self.domain.constraint_slots, self._size)
            for count in range(self._size + 1)
            for concrete in combinations(slots, count)
            if goals_with(concrete)
        }
        return Weighted(weights, weights.values()) if weights else None

    def _widen_bounds(self) -> Weighted[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Move bounds that no goal meets if they are only the defaults, and else refuse them."""
        shapes = combinations(self.domain.constraint_slots, self._size)
        sizes = np.concatenate([self._group_sizes(slots) for slots in shapes])
        typical = int(np.median(sizes)) if len(sizes) else self.domain.size
        problem = (
            f"{self.domain.name} has no goal of {self._size} constraints with more than "
            f"{self._bounds[0]} and fewer than {self._bounds[1]} matches"
        )
        mend = f"[goalgenerator] minvenuespergoal = 0 and maxvenuespergoal = {2 * typical + 1}"
        if self.settings.min_venues is not None or self.settings.max_venues is not None:
            raise InputError(f"{problem}. Try {mend}.")
        log.warning("%s. Going on with %s.", problem, mend)
        self._bounds = (0, 2 * typical + 1)
        shapes_now = self._weigh_shapes()
        assert shapes_now, "the median group fits the new bounds"
        return shapes_now

    def _draw_inheriting(self, rng: Random, inheritable: Constraints) -> dict[str, str] | None:
        """Favour the slots and values of earlier goals. None if no such goal turns up."""
        domain = self.domain
        slots = _favouring(domain.constraint_slots, {slot for slot, _ in inheritable})
        values = {
            slot: _favouring(domain.choices[slot], {v for s, v in inheritable if s == slot})
            for slot in domain.constraint_slots
        }
        for _ in range(_INHERITING_TRIES):
            constraints: dict[str, str] = {}
            rows = domain.every_row
            while rows and len(constraints) < self._size:
                if (slot := slots.draw(rng)) not in constraints:
                    value = constraints[slot] = values[slot].draw(rng)
                    if value != DONTCARE:
                        rows &= domain.rows_with(slot, value)
            if self._bounds[0] < rows.bit_count() < self._bounds[1]:
                return constraints
        return None


def _favouring(options: tuple[str, ...], favoured: set[str]) -> Weighted[str]:
    share = INHERITED_WEIGHT / max(1, len(favoured))
    rest = (1 - INHERITED_WEIGHT) / max(1, len(options) - len(favoured))
    return Weighted(options, [share if option in favoured else rest for option in options])
