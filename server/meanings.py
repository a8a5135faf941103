"""What a word that was not understood could be made to mean."""

from typing import Any

from rapidfuzz import fuzz, process

from gpdial.language.generation.phrases import Phrases
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.table import NAME

MOST_VALUES = 200  # of one column, the commonest


def meanings(phrases: Phrases) -> list[dict[str, Any]]:
    """Each column, and the values of those that list them."""
    found: list[dict[str, Any]] = []
    for slot, column in phrases.domain.table.columns.items():
        if slot == NAME:
            continue
        found.append({"label": f"the column {phrases.label(slot)}", "slot": slot, "value": None})
        listed = column.type in (ColumnType.CATEGORY, ColumnType.TAGS)
        for value, _ in column.values.most_common(MOST_VALUES) if listed else ():
            label = f"{phrases.label(slot)}: {phrases.value(slot, value)}"
            found.append({"label": label, "slot": slot, "value": value})
    return found


def likeliest_meaning(words: str, next_wish: Any, choices: list[dict[str, Any]]) -> str | None:
    """Its label: what people went on to wish for, or else what is spelt much like it."""
    for choice in choices:
        if (choice["slot"], choice["value"]) == next_wish:
            return str(choice["label"])
    spellings = {x["label"]: x["value"] or x["slot"] for x in choices}
    nearest = process.extractOne(words, spellings, scorer=fuzz.ratio, score_cutoff=65)
    return nearest[2] if nearest else None
