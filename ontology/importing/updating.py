"""Importing a table, for the first time or over an earlier version of it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import is_blank
from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.reader import DATABASE, ONTOLOGIES, RULES, WORDS, read_domain
from gpdial.ontology.pydial_format.words_file import read_words, unknown_in_words
from gpdial.ontology.pydial_format.writer import write_catalogue
from gpdial.ontology.table import NAME, Table
from gpdial.support.errors import InputError
from gpdial.support.formats import LaterVersion

from .choices import Choices
from .files.reading import read_sheet
from .files.sheet import Sheet
from .importer import Role, make_catalogue, roles
from .typed import identifies, type_sheet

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


class Imported(NamedTuple):
    domain: Domain
    path: Path  # of its rules
    roles: list[Role]
    notes: list[str]
    changes: Changes | None  # if it replaced an earlier version


def import_domain(
    file: Path, name: str, choices: Choices, root: Path, replace: bool = False, afresh: bool = False
) -> Imported:
    """Nothing is written unless all is in order. With `afresh`, earlier choices are forgotten."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or name.lower().startswith(
        ("sqlite_", "gpdial_")
    ):
        raise InputError(f"A domain's name is letters and digits, such as Wines; {name!r} is not.")
    rules = root / ONTOLOGIES / (name + RULES)
    if not replace and (
        existing := [x for x in (rules, rules.with_name(name + DATABASE)) if x.exists()]
    ):
        raise InputError(f"{existing[0]} exists. Choose another --name, or pass --replace.")
    earlier, stored, notes = _earlier(name, rules)
    remembered = Choices()
    if earlier and not afresh:
        remembered = Choices(**stored.choices) if stored else Choices(earlier.entity_type)
    sheet = _read(file, choices.table, remembered.table)
    choices = choices.over(remembered.among([column.heading for column in sheet.columns]))
    table, read = type_sheet(sheet, choices)
    changes = (
        _keep_identities(earlier.table, table, stored.last_id if stored else 0) if earlier else None
    )
    catalogue = make_catalogue(table, name, choices, sheet.source)
    catalogue.last_id = max(int(table.ids.max()), stored.last_id if stored else 0)
    domain = catalogue.domain()
    if (words := rules.with_name(name + WORDS)).is_file():
        catalogue.retired = unknown_in_words(words, domain) if earlier else []
        domain.words = read_words(words, domain, catalogue.retired)
        if gone := [" ".join(x) for x in catalogue.retired if not (stored and x in stored.retired)]:
            notes.append(
                f"{words} keeps its words for what the table now lacks: {', '.join(gone)}."
            )
    write_catalogue(catalogue, domain, rules)
    return Imported(domain, rules, roles(sheet, catalogue), notes + read, changes)


def _read(file: Path, table: str | None, remembered: str | None) -> Sheet:
    """This month's file may call its only sheet something else."""
    if remembered and not table:
        with suppress(InputError):
            return read_sheet(file, remembered)
    return read_sheet(file, table)


def _earlier(name: str, rules: Path) -> tuple[Domain | None, Catalogue | None, list[str]]:
    if not rules.is_file():
        return None, None, []
    try:
        return *read_domain(name, rules), []
    except LaterVersion:
        raise
    except InputError as error:
        return None, None, [f"The earlier version is replaced without being compared. {error}"]


def _keep_identities(old: Table, new: Table, last_id: int) -> Changes:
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
