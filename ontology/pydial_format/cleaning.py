"""From rules and a table as people write them to a sound domain, or a reason why not."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.domain import DONTCARE, NOTHING, UNKNOWN, Domain
from gpdial.ontology.table import NAME, Entity, Table
from gpdial.ontology.words import DomainWords
from gpdial.support.errors import InputError, nearest

_NOT_VALUES = ("", DONTCARE, UNKNOWN)


class Rules(NamedTuple):
    source: str
    entity_type: str
    values: dict[str, list[str]]
    constraint_slots: list[str]
    requestable: list[str]


class StoredRows(NamedTuple):
    source: str
    columns: list[str]
    rows: Sequence[Sequence[str | None]]


def clean_domain(
    name: str, rules: Rules, table: StoredRows, catalogue: Catalogue | None = None
) -> tuple[Domain, list[str]]:
    """The domain, and a note for each thing that was mended.

    Values in no row and repeated names stay: PyDial's domains have both, and its results
    depend on them.
    """
    notes: list[str] = []
    listed: dict[str, list[str]] = {NAME: []}
    listed |= {normalise(slot): values for slot, values in rules.values.items()}
    constraint_slots = list(dict.fromkeys(map(normalise, rules.constraint_slots)))
    if naming := [slot for slot in constraint_slots if slot in (NAME, "id")]:
        notes.append(
            f'dropped {_some(naming)} from "system_requestable", as it picks out one entity'
        )
        constraint_slots = [slot for slot in constraint_slots if slot not in naming]
    if NAME not in map(normalise, table.columns):
        notes.append("numbered the rows, as there is no column name")
        named = [
            [*row, f"{rules.entity_type} {number}"] for number, row in enumerate(table.rows, 1)
        ]
        table = StoredRows(table.source, [*table.columns, NAME], named)
    _check_constraint_slots(constraint_slots, listed, rules.source)
    stated = list(dict.fromkeys(map(normalise, rules.requestable)))
    added = [slot for slot in (NAME, *constraint_slots) if slot not in stated]
    if added:
        notes.append(f"made {_some(added)} requestable")
    requestable = stated + added
    entities = _entities(table, list(dict.fromkeys([*requestable, *listed])), set(listed), notes)
    values = {slot: _values(slot, listed[slot], entities, notes) for slot in listed}
    for slot in constraint_slots:
        if not values[slot]:
            raise InputError(f"{rules.source}: the slot {slot} has no values, nor has its column.")
    entity_type = normalise(rules.entity_type)
    words = DomainWords(spellings=_spellings(table, listed))
    typed = None
    if catalogue:  # only the rules were edited, so the columns keep their types and headings
        shown = [x for x in catalogue.table.columns.values() if x.slot in (*requestable, *values)]
        typed, words = Table(shown, catalogue.table.ids), catalogue.words
    slots = values, constraint_slots, requestable
    return Domain(name, entity_type, *slots, entities, words, typed), notes


def _spellings(table: StoredRows, informable: Iterable[str]) -> dict[str, str]:
    """How each value is most often written, where that is not its normal form."""
    columns = [normalise(column) for column in table.columns]
    places = [columns.index(slot) for slot in informable]
    written = Counter(row[place] for place in places for row in table.rows)
    usual = {
        normalise(cell): " ".join(cell.split())
        for cell, _ in reversed(written.most_common())
        if cell
    }
    return {value: spelling for value, spelling in usual.items() if value != spelling}


def _check_constraint_slots(slots: list[str], informable: Iterable[str], source: str) -> None:
    if not slots:
        raise InputError(f'{source}: "system_requestable" must list at least one slot.')
    for slot in slots:
        if slot not in informable:
            raise InputError(
                f'{source}: {slot} is "system_requestable" but not "informable". '
                + nearest(slot, informable)
            )


def _entities(
    table: StoredRows, slots: list[str], informable: set[str], notes: list[str]
) -> list[Entity]:
    columns = [normalise(column) for column in table.columns]
    for slot in slots:
        if slot not in columns:
            raise InputError(f"{table.source} has no column {slot}. {nearest(slot, columns)}")
    spelling = cache(normalise)
    readers = [
        (slot, columns.index(slot), spelling if slot in informable else str.strip) for slot in slots
    ]
    entities: list[Entity] = []
    for row in table.rows:
        entity = {slot: (cell := row[at]) and tidy(cell) for slot, at, tidy in readers}
        if entity[NAME] in (NOTHING, DONTCARE):
            raise InputError(
                f'{table.source}: an entity is named "{entity[NAME]}", which dialogue acts '
                "reserve. Rename it."
            )
        if entity[NAME] and entity[NAME] != UNKNOWN:
            entities.append(
                entity | {slot: UNKNOWN for slot in informable if entity[slot] == DONTCARE}
            )
    if not entities:
        raise InputError(f"{table.source} has no rows with a name.")
    if len(entities) < len(table.rows):
        notes.append(f"dropped {len(table.rows) - len(entities)} rows without a name")
    return entities


def _values(slot: str, listed: list[str], entities: list[Entity], notes: list[str]) -> list[str]:
    spelt = [normalise(value) for value in listed]
    values = dict.fromkeys(value for value in spelt if value not in _NOT_VALUES)
    if reserved := [value for value in spelt if value in _NOT_VALUES]:
        notes.append(f"dropped {_some(reserved)} from the values of {slot}")
    if repeats := len(spelt) - len(reserved) - len(values):
        notes.append(f"dropped {repeats} repeated values of {slot}")
    cells = dict.fromkeys(entity[slot] for entity in entities)
    if unlisted := [cell for cell in cells if cell and cell != UNKNOWN and cell not in values]:
        notes.append(f"added {_some(unlisted)} from the table to the values of {slot}")
    return [*values, *unlisted]


def _some(words: list[str]) -> str:
    more = f" and {len(words) - 3} more" if len(words) > 3 else ""
    return ", ".join(f'"{word}"' for word in words[:3]) + more
