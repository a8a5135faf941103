"""Which rows come first: in an order, or in nearness to wishes that no row meets."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .conditions import Between
from .domain import Domain, members
from .likeness import LIKE
from .table import flags_of


class Wish(NamedTuple):
    slot: str
    value: str  # or a condition
    unwanted: bool = False


def row_set(rows: Iterable[int]) -> int:
    return sum(1 << row for row in set(rows))


def fitting(domain: Domain, wishes: Sequence[Wish]) -> int:
    """The bitset of the rows that meet all the wishes."""
    wanted, unwanted = (tuple(x[:2] for x in wishes if x.unwanted == no) for no in (False, True))
    return domain.search(wanted, unwanted).rows


def meets(domain: Domain, row: int, wish: Wish) -> bool:
    return bool(fitting(domain, [wish]) >> row & 1)


def first_rows(domain: Domain, rows: int, order: str, most: int) -> list[int]:
    """`order` is a slot, with a minus for the greatest first, or `LIKE` and words."""
    if not order:
        return list(islice(members(rows), most))
    places = np.flatnonzero(flags_of(rows, domain.size))
    if order.startswith(LIKE):
        return _least(places, -domain.table.likeness.to(order[1:])[places], most)
    numbers = domain.table.columns[order.removeprefix("-")].by_row[places]
    return _least(places, -numbers if order.startswith("-") else numbers, most)


def nearest_rows(
    domain: Domain, wishes: Sequence[Wish], order: str, most: int, without: str = ""
) -> dict[int, tuple[Wish, ...]]:
    """Rows that miss one wish, or else as few as can be, each with the wishes that it misses."""
    # A number is given up first, as a row may miss it by little.
    wishes = sorted(wishes, key=lambda wish: _ends(domain, wish) is None)
    ways = [[wish] for wish in wishes if fitting(domain, [x for x in wishes if x != wish])]
    if given_up := [wish for wish in wishes if wish.slot == without]:
        ways = [given_up]
    if not ways:
        kept: list[Wish] = []
        for wish in reversed(wishes):
            kept += [wish] if fitting(domain, [*kept, wish]) else []
        ways = [[wish for wish in wishes if wish not in kept]]
    found = []
    for dropped in ways[:most]:
        rows = fitting(domain, [x for x in wishes if x not in dropped])
        best = _nearest_to(domain, rows, dropped[0], order, most)
        found.append(
            [(row, tuple(x for x in dropped if not meets(domain, row, x))) for row in best]
        )
    return dict(islice(filter(None, chain(*zip_longest(*found))), most))


def _nearest_to(domain: Domain, rows: int, wish: Wish, order: str, most: int) -> list[int]:
    if not (ends := _ends(domain, wish)):
        return first_rows(domain, rows, order, most)
    places = np.flatnonzero(flags_of(rows, domain.size))
    numbers = domain.table.columns[wish.slot].by_row[places]
    return _least(places, np.maximum(ends[0] - numbers, numbers - ends[1]), most)


def _ends(domain: Domain, wish: Wish) -> tuple[float, float] | None:
    """The least and the greatest number that a wish allows, if it is about numbers."""
    column = domain.table.columns.get(wish.slot)
    if not column or column.numbers is None or wish.unwanted:
        return None
    bounds = (
        wish.value.bounds if isinstance(wish.value, Between) else [(x, wish.value) for x in "><"]
    )
    ends = {sign[0]: x for sign, value in bounds if (x := column.number_of(value)) is not None}
    return (ends.get(">", -np.inf), ends.get("<", np.inf)) if ends else None


def _least(places: NDArray[np.int64], keys: NDArray[np.float64], most: int) -> list[int]:
    """Unknown keys come last. For so few rows, a scan for each beats a sort."""
    keys, found = np.fmin(keys, np.finfo(float).max), []
    for _ in range(min(most, len(places))):
        keys[at := keys.argmin()] = np.inf
        found.append(int(places[at]))
    return found
