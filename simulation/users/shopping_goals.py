"""What shoppers want of a table."""

import math
from dataclasses import dataclass
from random import Random

from gpdial.ontology.columns.column import MEASURED, Column, ColumnType, search_words
from gpdial.ontology.columns.words import heading_says
from gpdial.ontology.conditions import AnyOf, Between
from gpdial.ontology.domain import MENTIONS, Domain
from gpdial.ontology.facets import find_facets
from gpdial.ontology.ranking import Wish, fitting
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError

WISHES = 5  # that a shopper has on average, in a table with enough columns
UNASKED = 0.25  # how much less people care about a column that is not worth asking about
IMPOSSIBLE, CHANGEABLE = 1 / 8, 0.1  # shares of goals


@dataclass
class ShoppingGoal:
    wishes: dict[str, Wish]
    flexible: str | None = None  # if nothing meets them all, the slot that they would give up
    second_thought: Wish | None = None  # which takes the place of one of them, part way


def hidden_chances(domain: Domain, population: str = "") -> dict[str, float]:
    """For each column, that a shopper has a wish about it. It follows from the names."""
    weights = {x.slot: 1 if x.usual else UNASKED for x in find_facets(domain)}
    weights = {slot: x for slot, x in weights.items() if slot in domain.table.columns}
    if any(x.slot != NAME for x in domain.table.prose):
        weights[MENTIONS] = UNASKED
    mean = min(0.6, WISHES / max(1, sum(weights.values())))
    # A U-shaped law: most columns matter to nearly everyone, or to nearly no one.
    return {
        slot: Random(f"{population}{domain.name} {slot}").betavariate(mean * x, 1 - mean * x)
        for slot, x in weights.items()
    }


class ShoppingGoals:
    def __init__(self, domain: Domain, population: str = "") -> None:
        self.domain, self.chances = domain, hidden_chances(domain, population)

    def draw(self, rng: Random) -> ShoppingGoal:
        for _ in range(1000):
            row, slots = rng.randrange(self.domain.size), self.chances
            wanted = [slot for slot, chance in slots.items() if rng.random() < chance]
            wanted = wanted or rng.sample(list(slots), min(1, len(slots)))
            if wishes := {slot: x for slot in wanted if (x := self.met_by(row, slot, rng))}:
                break
        else:
            raise InputError(f"Shoppers find no column of {self.domain.name} to search by.")
        goal, draw = ShoppingGoal(wishes), rng.random()
        # The less a column matters to people, the sooner one of them gives way on it.
        for _ in range(20) if draw < IMPOSSIBLE + CHANGEABLE and len(wishes) > 1 else ():
            (slot,) = rng.choices(list(wishes), [1.05 - self.chances[x] for x in wishes])
            other = self.met_by(rng.randrange(self.domain.size), slot, rng)
            if not other or other == wishes[slot] or other.unwanted or wishes[slot].unwanted:
                continue
            fits = fitting(self.domain, list((wishes | {slot: other}).values()))
            if draw < IMPOSSIBLE and not fits:
                return ShoppingGoal(wishes | {slot: other}, flexible=slot)
            if draw >= IMPOSSIBLE and fits and _replaces(other, wishes[slot]):
                return ShoppingGoal(wishes, second_thought=other)
        return goal

    def met_by(self, row: int, slot: str, rng: Random) -> Wish | None:
        """A wish that the row meets. None if its cell is blank."""
        if slot == MENTIONS:
            texts = (x.text(row) for x in self.domain.table.prose if x.slot != NAME)
            words = sorted(x for x in search_words(" ".join(texts)) if len(x) > 4 and x.isalpha())
            return Wish(slot, rng.choice(words)) if words else None
        column, other = self.domain.table.columns[slot], rng.randrange(self.domain.size)
        if column.type in MEASURED:
            return _about_a_number(column, row, other, rng)
        if not column.members or not (own := column.members[column.codes.item(row)]):
            return None
        value, draw = rng.choice(own), rng.random()
        others = [x for x in column.members[column.codes.item(other)] if x not in own]
        if draw > 0.25 or not others or column.type == ColumnType.YES_NO:
            return Wish(slot, value)
        return Wish(slot, others[0], True) if draw < 0.1 else Wish(slot, AnyOf((value, others[0])))


def _about_a_number(column: Column, row: int, other: int, rng: Random) -> Wish | None:
    """The number itself if there are few, and else a bound at that of another row."""
    own, rival = column.by_row.item(row), column.by_row.item(other)
    if math.isnan(own):
        return None
    if len(column.texts) <= 8:
        return Wish(column.slot, column.value_at(own))
    rival = own if math.isnan(rival) else rival
    most = heading_says(column.heading, "price") or (
        own <= rival if own != rival else rng.random() < 0.5
    )
    bound = ("<=", max(own, rival)) if most else (">=", min(own, rival))
    return Wish(column.slot, Between([(bound[0], column.value_at(bound[1]))]))


def _replaces(new: Wish, old: Wish) -> bool:
    """A bound on the other side would be added to the old one."""
    signs = [x.value.bounds[0][0] for x in (new, old) if isinstance(x.value, Between)]
    return len(set(signs)) < 2
