"""Importing a table, for the first time or over an earlier version of it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.reader import DATABASE, ONTOLOGIES, RULES, WORDS, read_domain
from gpdial.ontology.pydial_format.words_file import read_words, unknown_in_words
from gpdial.ontology.pydial_format.writer import write_catalogue
from gpdial.support.errors import InputError
from gpdial.support.formats import LaterVersion

from .changes import Changes, keep_identities
from .choices import Choices
from .files.reading import read_sheet
from .files.sheet import Sheet
from .importer import make_catalogue
from .roles import Role, roles
from .typed import type_sheet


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
    reserved = name.lower().startswith(("sqlite_", "gpdial_"))
    if reserved or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"A domain's name is letters and digits, such as Wines; {name!r} is not.")
    rules = root / ONTOLOGIES / (name + RULES)
    existing = [x for x in (rules, rules.with_name(name + DATABASE)) if x.exists()]
    if existing and not replace:
        raise InputError(f"{existing[0]} exists. Choose another --name, or pass --replace.")
    earlier, stored, notes = _earlier(name, rules)
    remembered = Choices()
    if earlier and not afresh:
        remembered = Choices(**stored.choices) if stored else Choices(earlier.entity_type)
    sheet = _read(file, choices.table, remembered.table)
    choices = choices.over(remembered.among([column.heading for column in sheet.columns]))
    table, reading_notes = type_sheet(sheet, choices)
    last_id = stored.last_id if stored else 0
    changes = keep_identities(earlier.table, table, last_id) if earlier else None
    catalogue = make_catalogue(table, name, choices, sheet.source)
    catalogue.last_id = max(int(table.ids.max()), last_id)
    domain = catalogue.domain()
    if (words := rules.with_name(name + WORDS)).is_file():
        catalogue.retired = unknown_in_words(words, domain) if earlier else []
        domain.words = read_words(words, domain, catalogue.retired)
        if gone := [" ".join(x) for x in catalogue.retired if not (stored and x in stored.retired)]:
            notes.append(
                f"{words} keeps its words for what the table now lacks: {', '.join(gone)}."
            )
    write_catalogue(catalogue, domain, rules)
    return Imported(domain, rules, roles(sheet, catalogue), notes + reading_notes, changes)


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
