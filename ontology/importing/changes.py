"""Matching the rows of a table to those of its earlier version, and saying what has changed."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import is_blank
from gpdial.ontology.table import NAME, Table

from .headings import identifies

EXAMPLES = 5


class Changes(NamedTuple):
    """How a table differs from its earlier version. Rows are given by their names."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    columns_added: list[str]
    columns_removed: list[str]
    columns_retyped: list[str]

    def sentences(self) -> list[str]:
        said = []
        for field, names in self._asdict().items():
            noun, _, verb = field.rpartition("_")
            more = f" and {len(names) - EXAMPLES:,} more" if len(names) > EXAMPLES else ""
            if names:
                said.append(
                    f"{(noun or 'rows').capitalize()} {verb}: {', '.join(names[:EXAMPLES])}{more}."
                )
        return said or ["No row or column has changed."]


def keep_identities(old: Table, new: Table, last_id: int) -> Changes:
    """Give each new row the id of the old one that it is, or else one that was never used."""
    shared = [slot for slot in new.columns if slot in old.columns]
    contents = [_row_hashes(table, shared) for table in (old, new)]
    codes = [x for x in shared if new.columns[x].type == ColumnType.CODE and x != NAME]
    unique = [
        x
        for x in codes
        if len(new.columns[x].texts) == len(new) and identifies(new.columns[x].heading)
    ]
    keys = [
        [_row_hashes(table, [slot]) for table in (old, new)]
        for slot in (*unique, NAME)
        if slot in shared
    ]
    was = np.full(len(new), -1)
    _pair(was, contents[0], contents[1], repeats=True)
    unchanged = was >= 0
    for before, after in keys:
        _pair(was, before, after, repeats=False)
    added = np.flatnonzero(was < 0)
    new.ids = old.ids[was]
    new.ids[added] = max(last_id, int(old.ids.max())) + 1 + np.arange(len(added))
    return Changes(
        _names(new, added),
        _names(old, np.setdiff1d(np.arange(len(old)), was)),
        _names(new, np.flatnonzero((was >= 0) & ~unchanged)),
        [x.heading for slot, x in new.columns.items() if slot not in shared],
        [x.heading for slot, x in old.columns.items() if slot not in shared],
        [
            f"{new.columns[x].heading} to {new.columns[x].type}"
            for x in shared
            if new.columns[x].type != old.columns[x].type
        ],
    )


def _row_hashes(table: Table, slots: Sequence[str]) -> NDArray[np.int64]:
    total = np.zeros(len(table), np.int64)
    for slot in slots:
        column = table.columns[slot]
        meanings = column.members if column.type == ColumnType.YES_NO else None
        texts = map(str, meanings) if meanings else ("" if is_blank(x) else x for x in column.texts)
        total += np.array([hash((slot, text)) for text in texts], np.int64)[column.codes]
    return total


def _pair(
    was: NDArray[np.int64], old: NDArray[np.int64], new: NDArray[np.int64], repeats: bool
) -> None:
    """Note in `was` the old row with each new row's key, among those not yet paired.

    Without `repeats`, a key that several rows have pairs none of them.
    """
    free, waiting = np.setdiff1d(np.arange(len(old)), was), np.flatnonzero(was < 0)
    rows: dict[int, list[int]] = {}
    for row, key in zip(free[::-1].tolist(), old[free[::-1]].tolist()):
        rows.setdefault(key, []).append(row)
    keys = new[waiting].tolist()
    uses = Counter(() if repeats else keys)
    for row, key in zip(waiting.tolist(), keys):
        if (same := rows.get(key)) and (repeats or len(same) == uses[key] == 1):
            was[row] = same.pop()


def _names(table: Table, rows: NDArray[np.int64]) -> list[str]:
    column = table.columns.get(NAME)
    return [(column and column.text(row)) or f"row {row + 1}" for row in rows.tolist()]
