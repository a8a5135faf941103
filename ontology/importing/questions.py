"""Which columns the bot asks about: those that a customer could answer."""

import re

import numpy as np

from gpdial.ontology.columns.column import Column, ColumnType
from gpdial.ontology.columns.words import heading_says, heading_words
from gpdial.ontology.table import NAME, Table

from .bins import FEW_NUMBERS

MOST_GUESSED = 8
MOST_VALUES, MOST_FAMILIAR_VALUES = 30, 500


def columns_to_ask(table: Table) -> list[Column]:
    worth = {
        column: np.inf if column is table.price else _worth(column, len(table))
        for column in table.columns.values()
        if column.slot != NAME
    }
    return [x for x in sorted(worth, key=lambda x: -worth[x]) if worth[x] > 0][:MOST_GUESSED]


def _worth(column: Column, rows: int) -> float:
    """How much an answer would tell, less for a long list of values. 0 if it is not to be asked."""
    words = heading_words(column.heading)
    if not _is_plain(column.heading, words):
        return 0.0
    if column.members is not None:
        counts = np.array(list(column.values.values()))
        known = int(column.counts[[bool(own) for own in column.members]].sum())
        familiar = heading_says(column.heading, "familiar")
        longest = max(map(len, column.values), default=0)
        if len(counts) > (MOST_FAMILIAR_VALUES if familiar else MOST_VALUES) or longest > 40:
            return 0.0
        abbreviated = longest < 4 and column.numbers is None and column.type != ColumnType.YES_NO
        if abbreviated and not familiar:
            return 0.0
    elif column.type == ColumnType.NUMBER and (
        column.unit or words[-1].endswith("s") or heading_says(column.heading, "countable")
    ):
        numbers = column.by_row[~np.isnan(column.by_row)]
        distinct, counts = np.unique(numbers, return_counts=True)
        known = len(numbers)
        # Stars, bedrooms or gigabytes: a few round numbers, which repeat.
        if len(distinct) > min(FEW_NUMBERS, known / 2) or (distinct % 1).any():
            return 0.0
    else:
        return 0.0
    if len(counts) < 2 or 2 * known < rows or counts.max() > 0.95 * known:
        return 0.0
    shares = counts / counts.sum()
    penalty = 0.1 * np.log(len(counts)) if len(counts) > MOST_VALUES else 0.0
    return float(min(-(shares * np.log(shares)).sum(), 2.0) - penalty)


def _is_plain(heading: str, words: list[str]) -> bool:
    """Not `Man.trans.avail`, `sqft_lot15` or `Rating color code`."""
    shortened = re.search(r"[a-z]\.[a-z]", heading, re.IGNORECASE)
    spelt = all(
        word.isalpha() and (re.search("[aeiouy]", word) or word.upper() in heading)
        for word in words
    )
    coded = heading_says(heading, "numbering") and words[:2] != ["number", "of"]
    qualified = heading_says(heading, "qualifiers")
    return spelt and 0 < len(words) <= 4 and not (shortened or coded or qualified)
