"""Made-up domains of many shapes, for training a policy that suits any."""

from random import Random

from .domain import UNKNOWN, Domain
from .table import NAME, Entity

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def generate_domain(
    name: str, rng: Random, slots: int | None = None, rows: int | None = None
) -> Domain:
    """Skewed, correlated slots, some with unknown cells or with values that no row has."""
    slots = slots or rng.choice([2, 3, 3, 4, 5, 6, 6, 8, 10, 12])
    rows = rows or round(8 * 40 ** rng.random() ** 0.7)
    names = _words(slots + rng.randint(2, 9), rng)
    constraint_slots, details = names[:slots], names[slots:]
    kinds = [rng.randrange(8) for _ in range(rows)]  # rows of a kind tend to agree
    values, columns = {NAME: _words(rows, rng)}, {}
    for slot in constraint_slots:
        count = rng.choice([2, 2, 3, 3, 3, 4, 5, 5, 7, 10, 15, 30, 70, 150])
        listed = values[slot] = ["0", "1"] if count == 2 else _words(count, rng)
        used = listed[: max(2, round(count * rng.uniform(0.3, 1)))] if count > 10 else listed
        skew, agreement = rng.uniform(0, 1.5), rng.uniform(0, 0.7)
        unknown = rng.uniform(0, 0.6) if rng.random() < 0.15 else 0
        drawn = rng.choices(used, [(rank + 1) ** -skew for rank in range(len(used))], k=rows + 8)
        columns[slot] = [
            UNKNOWN
            if rng.random() < unknown
            else drawn[-1 - kind if rng.random() < agreement else row]
            for row, kind in enumerate(kinds)
        ]
    columns[NAME] = values[NAME]
    columns |= {slot: [str(row) for row in range(rows)] for slot in details}
    entities: list[Entity] = [dict(zip(columns, cells)) for cells in zip(*columns.values())]
    return Domain(name, "thing", values, constraint_slots, [NAME, *names], entities)


def _words(count: int, rng: Random) -> list[str]:
    words: dict[str, None] = {}
    while len(words) < count:
        words["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 5)))] = None
        words.pop(NAME, None)
    return list(words)
