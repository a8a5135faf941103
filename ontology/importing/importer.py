"""From a sheet to a catalogue: its typed table, and PyDial's view of it."""

import re

import numpy as np

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.columns.column import Cells, Column, ColumnType
from gpdial.ontology.columns.words import heading_words, is_blank, value_of
from gpdial.ontology.domain import DONTCARE, NOTHING, UNKNOWN
from gpdial.ontology.fields import read_fields
from gpdial.ontology.table import NAME, Table
from gpdial.ontology.words import DomainWords
from gpdial.support.errors import InputError

from .bins import FEW_NUMBERS, thirds
from .choices import Choices
from .headings import find_heading, label_of
from .questions import columns_to_ask

MAX_ASKED = 30


def make_catalogue(table: Table, name: str, choices: Choices, source: str) -> Catalogue:
    if choices.asked is None:
        asked = columns_to_ask(table)
    else:
        columns = list(table.columns.values())
        headings = [column.heading for column in columns]
        named = dict.fromkeys(columns[find_heading(x, headings, source)] for x in choices.asked)
        asked = [column for column in named if column.slot != NAME]
    if len(asked) > MAX_ASKED:
        raise InputError(f"--slots names {len(asked)} columns, over the limit of {MAX_ASKED}.")
    entity_type = value_of(choices.entity_type or _noun(table) or _singular(name))
    words, informable = DomainWords(), {NAME: _names(table, entity_type)}
    for column in table.columns.values():
        if column.slot != NAME and (label := label_of(column.heading)) != column.slot:
            words.slots[column.slot] = {"label": label}
    for column in asked:
        slot, cells = _informable(column, column is table.price, table, words)
        informable.setdefault(slot, cells)
    if len(informable) == 1:  # PyDial needs something to ask, even if it never has to
        names = "kind", "sortofthing", f"kind{len(table.columns)}"
        slot = next(x for x in names if x not in table.columns)
        informable[slot] = Cells([entity_type], np.zeros(len(table), np.int32))
    if choices.booking:
        words.booking.update(read_fields(choices.booking))
    return Catalogue(name, entity_type, table, informable, words, vars(choices))


def _names(table: Table, entity_type: str) -> Cells:
    """In acts each row needs a name of its own, so one that is taken or missing gains the id."""
    column = table.columns.get(NAME)
    spelt = [value_of(text) for text in column.texts] if column else []
    given = Cells(spelt, column.codes).listed() if column else [""] * len(table)
    taken, names = {"", NOTHING, DONTCARE, UNKNOWN}, []
    for name, identity in zip(given, table.ids.tolist()):
        while name in taken:
            name = f"{name or entity_type} #{identity}"
        taken.add(name)
        names.append(name)
    return Cells(names, np.arange(len(table), dtype=np.int32))


def _informable(column: Column, price: bool, table: Table, words: DomainWords) -> tuple[str, Cells]:
    """A column's slot in PyDial, and its cells there. Of several tags it gets the first."""
    if column.members is not None:
        words.spellings.update(_spellings(column))
        return column.slot, Cells(
            [own[0] if own else UNKNOWN for own in column.members], column.codes
        )
    if column.numbers is None:
        values = [UNKNOWN if is_blank(text) else value_of(text) for text in column.texts]
        return column.slot, Cells(values, column.codes)
    numbers = column.numbers.tolist()
    known = column.by_row[~np.isnan(column.by_row)]
    slot = "pricerange" if price and "pricerange" not in table.columns else f"{column.slot}range"
    few = len(set(numbers)) <= FEW_NUMBERS + np.isnan(column.numbers).sum() and not price
    if price and slot in table.columns:  # the owner has ranges of their own
        return _informable(table.columns[slot], False, table, words)
    if few or column.type != ColumnType.NUMBER or slot in table.columns:
        values = [UNKNOWN if np.isnan(x) else column.value_at(x) for x in numbers]
        return column.slot, Cells(values, column.codes)
    ranges = words.ranges[slot] = thirds(known.tolist(), price)
    words.slots[slot] = {"ranges_of": column.slot}
    if slot != "pricerange":
        words.slots[slot]["label"] = label_of(column.heading)
    # A NaN sorts after the last range, which is where the unknown cells go.
    places = np.searchsorted([most for _, most in ranges.values()], column.numbers)
    return slot, Cells([*ranges, UNKNOWN], places.astype(np.int32)[column.codes])


def _spellings(column: Column) -> dict[str, str]:
    """How the values are most often written."""
    spellings = {}
    for at in np.argsort(column.counts, kind="stable").tolist():
        if (value := value_of(text := column.texts[at])) in column.values and value != text:
            spellings[value] = " ".join(text.split())
    return spellings


def _noun(table: Table) -> str | None:
    """A table called Shop, with its names under `Product`, holds products."""
    words = heading_words(table.columns[NAME].heading) if NAME in table.columns else ()
    return next((word for word in words if word in ("product", "item", "dish")), None)


def _singular(name: str) -> str:
    """Each of the BoardGames is a "board game"."""
    plural = re.sub(r"(?<!mov)ies$", "y", " ".join(heading_words(name)))
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=bus)es$|(?<![su])s$", "", plural)
