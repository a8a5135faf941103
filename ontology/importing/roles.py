"""What an import made of each column, for its owner to read."""

from typing import NamedTuple

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.columns.column import Column, ColumnType
from gpdial.ontology.columns.words import is_blank
from gpdial.ontology.conditions import LEVELS
from gpdial.ontology.table import NAME

from .files.sheet import Sheet


class Role(NamedTuple):
    """What became of a column."""

    heading: str
    slot: str
    type: str
    unit: str
    use: str


def roles(sheet: Sheet, catalogue: Catalogue) -> list[Role]:
    columns = {column.heading: column for column in catalogue.table.columns.values()}
    found = [
        Role(heading, x.slot, x.type, x.unit, _use(x, catalogue)) for heading, x in columns.items()
    ]
    left_out = [x.heading for x in sheet.columns if x.heading and x.heading not in columns]
    return found + [Role(heading, "", "", "", "left out") for heading in left_out]


def _use(column: Column, catalogue: Catalogue) -> str:
    words = catalogue.words
    if column.slot == NAME:
        return f"names each {catalogue.entity_type}"
    if all(map(is_blank, column.texts)):
        return "empty"
    for slot, ranges in words.ranges.items():
        if words.slots[slot]["ranges_of"] == column.slot:
            spans = (
                f"{x} ({a:.10g} to {b:.10g})" if x in LEVELS else x for x, (a, b) in ranges.items()
            )
            return f"asked: {', '.join(spans)}"
    use = "asked" if column.slot in catalogue.informable else "searched when named"
    if column.type == ColumnType.YES_NO:
        return f"{use}: yes or no"
    if column.members is not None:
        some = ", ".join(f"{value:.20}" for value, _ in column.values.most_common(4))
        more = ", ..." if len(column.values) > 4 else ""
        return f"{use}: {len(column.values)} values ({some}{more})"
    if column.numbers is not None:
        return f"{use}: {' to '.join(map(column.value_at, column.span))}"
    return "searched for words" if column.type == ColumnType.TEXT else "told, and looked up"
