"""Reading PyDial's `-rules.json` and `-dbase.db`."""

import hashlib
import logging
import sqlite3
from pathlib import Path
from typing import Any

from gpdial.ontology.catalogue import Catalogue, read_catalogue
from gpdial.ontology.domain import Domain
from gpdial.ontology.sqlite_files import read_only, sql_name
from gpdial.ontology.table import MAX_ROWS
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import as_text, read_json, read_text, search_folders

from .cleaning import Rules, StoredRows, clean_domain
from .words_file import read_words

ONTOLOGIES = Path("ontology/ontologies")
RULES, DATABASE, WORDS = "-rules.json", "-dbase.db", "-words.json"

log = logging.getLogger(__name__)


def available_domains(root: Path | None = None) -> dict[str, Path]:
    """Each domain's rules file. The working folder hides the root, which hides the package."""
    found: dict[str, Path] = {}
    for folder in search_folders(root):
        for path in sorted((folder / ONTOLOGIES).glob(f"*{RULES}")):
            found.setdefault(path.name.removesuffix(RULES), path)
    return found


def load_domain(name: str, root: Path | None = None, databases: Path | None = None) -> Domain:
    """Read a domain by name, logging whatever had to be cleaned."""
    available = available_domains(root)
    if name not in available:
        raise InputError(
            f"There is no domain {name}: {ONTOLOGIES / (name + RULES)} is neither in the working "
            f"folder nor under the root{f' {root}' if root else ''}. If it is one of PyDial's, "
            f"pass --root with the folder that holds {ONTOLOGIES}. {nearest(name, available)}"
        )
    domain, catalogue = read_domain(name, available[name], databases)
    if (words := available[name].with_name(name + WORDS)).is_file():
        domain.words = read_words(words, domain, catalogue.retired if catalogue else ())
    return domain


def domain_files(name: str, root: Path | None, databases: Path | None) -> list[Path]:
    """Those that `load_domain` reads, if they are there."""
    rules = available_domains(root).get(name)
    if not rules:
        return []
    return [rules, (databases or rules.parent) / (name + DATABASE), rules.with_name(name + WORDS)]


def read_domain(
    name: str, rules: Path, databases: Path | None = None
) -> tuple[Domain, Catalogue | None]:
    """Without its owner's words. Hand edits to the rules or to PyDial's table are honoured."""
    text, path = read_text(rules), (databases or rules.parent) / (name + DATABASE)
    with read_only(path) as database:
        catalogue = read_catalogue(database, name, path)
        if catalogue and digest(text) in catalogue.rules:
            return catalogue.domain(), catalogue
        stored = _read_rows(database, name, path)
    domain, notes = clean_domain(name, _read_rules(rules), stored, catalogue)
    if notes:
        log.warning("Cleaned %s: %s.", name, "; ".join(notes))
    return domain, catalogue


def digest(rules: str) -> str:
    return hashlib.sha256(rules.encode()).hexdigest()[:16]


def _read_rules(path: Path) -> Rules:
    content = read_json(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold a JSON object.")
    informable = content.get("informable")
    if not isinstance(informable, dict):
        raise InputError(f'{path}: "informable" must map each slot to its list of values.')
    if not isinstance(content.get("type"), str):
        raise InputError(f'{path}: "type" must say what an entity is, such as "restaurant".')

    def words(key: str, listed: Any) -> list[str]:
        if not isinstance(listed, list) or any(isinstance(x, list | dict) for x in listed):
            raise InputError(f'{path}: "{key}" must be a list of words.')
        return [as_text(word) or "" for word in listed]

    return Rules(
        source=str(path),
        entity_type=content["type"],
        values={slot: words(slot, listed) for slot, listed in informable.items()},
        constraint_slots=words("system_requestable", content.get("system_requestable")),
        requestable=words("requestable", content.get("requestable")),
    )


def _read_rows(database: sqlite3.Connection, name: str, path: Path) -> StoredRows:
    if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"The database {path} is empty. It needs a table called {name}.")
    cursor = database.execute(f"SELECT * FROM {sql_name(name)}")
    columns, rows = [column[0] for column in cursor.description], cursor.fetchmany(MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows.")
    return StoredRows(str(path), columns, [[as_text(cell) for cell in row] for row in rows])
