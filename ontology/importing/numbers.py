"""Columns of numbers, and the ranges that make them searchable."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

from gpdial.support.errors import InputError

PRICE_RANGES = ("cheap", "moderate", "expensive")
_QUANTITY = re.compile(
    r"([$£€¥]|[a-z]{3} )?\s*([-+]?\d[\d.,' ]*?)(e[-+]?\d\d?)?\s*([$£€¥%]|[a-z]{1,8})?"
)
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
FEW_NUMBERS = 8  # distinct numbers that are searched as they are, such as stars
STRAY_SHARE = 0.1  # of distinct cells, such as "ask" or "#DIV/0!", that may be no number


def read_numbers(cells: Sequence[str], column: str, decimal: str | None) -> dict[str, float] | None:
    """The cells that are numbers, if nearly all are, and in one unit."""
    found = {cell: _QUANTITY.fullmatch(unicodedata.normalize("NFKC", cell)) for cell in cells}
    matches = {cell: match for cell, match in found.items() if match}
    units = {match[1] or match[4] for match in matches.values()} - {None}
    if len(matches) < (1 - STRAY_SHARE) * len(found) or len(units) > 1:
        return None
    readings = [r for mark in decimal or ".," if (r := _read_with(mark, matches)) is not None]
    if len(readings) == 2 and readings[0] != readings[1]:
        cell = next(cell for cell in matches if readings[0][cell] != readings[1][cell])
        if "," not in cell:
            raise InputError(
                f"In the column {column}, {cell} could be {readings[0][cell]:g} or "
                f"{readings[1][cell]:g}. Say which with --decimal . or --decimal ,"
            )
    return readings[0] if readings else None


def _read_with(mark: str, matches: dict[str, re.Match[str]]) -> dict[str, float] | None:
    grouping, numbers = "," if mark == "." else ".", {}
    for cell, match in matches.items():
        whole, _, fraction = re.sub("[' ]", "", match[2]).partition(mark)
        number = f"{whole.replace(grouping, '')}.{fraction}"
        well_grouped = grouping not in whole or _GROUPED[grouping].fullmatch(whole)
        if not well_grouped or not re.fullmatch(r"[-+]?\d{1,15}\.\d*", number):
            return None
        numbers[cell] = float(number + (match[3] or ""))
    return numbers


def thirds(numbers: Sequence[float], prices: bool) -> dict[str, list[float]]:
    """Up to three ranges of about equal numbers of rows: each one's name, least and most."""
    ordered = sorted(numbers)
    distinct = sorted(set(ordered))
    if len(distinct) < 3:
        starts = distinct
    else:  # each range keeps at least one value, however many rows share another
        second = min(max(ordered[len(ordered) // 3], distinct[1]), distinct[-2])
        starts = [
            distinct[0],
            second,
            max(ordered[2 * len(ordered) // 3], distinct[distinct.index(second) + 1]),
        ]
    ends = [distinct[bisect_left(distinct, start) - 1] for start in starts[1:]] + [distinct[-1]]
    names = [
        _shown(low) if low == high else f"{_shown(low)} to {_shown(high)}"
        for low, high in zip(starts, ends)
    ]
    if prices:
        names = list(PRICE_RANGES[:: 1 if len(starts) == 3 else 2])
    return {name: [low, high] for name, low, high in zip(names, starts, ends)}


def range_of(number: float, ranges: dict[str, list[float]]) -> str:
    return next(name for name, (_, most) in ranges.items() if number <= most)


def _shown(number: float) -> str:
    return f"{number:.10g}"
