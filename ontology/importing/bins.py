"""Ranges of a column of numbers, for what can only choose among values: PyDial and its user."""

from bisect import bisect_left
from collections.abc import Sequence

PRICE_RANGES = ("cheap", "moderate", "expensive")
FEW_NUMBERS = 8  # distinct numbers that are searched as they are, such as stars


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
