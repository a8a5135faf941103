"""Reading PyDial's `-rules.json` and `-dbase.db`."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gpdial.ontology.domain import Domain
from gpdial.ontology.words import read_words
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_json, search_folders

from .cleaning import Rules, Table, clean_domain

ONTOLOGIES = Path("ontology/ontologies")
RULES, DATABASE, WORDS = "-rules.json", "-dbase.db", "-words.json"
MAX_ROWS = 1_000_000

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
    rules_path = available[name]
    rules = _read_rules(rules_path)
    table = read_sqlite((databases or rules_path.parent) / (name + DATABASE), name)
    domain, notes = clean_domain(name, rules, table)
    if (words_path := rules_path.with_name(name + WORDS)).is_file():
        words = read_words(words_path, domain.position, domain.requestable)
        domain.words = replace(words, spellings=domain.words.spellings | words.spellings)
    if notes:
        log.warning("Cleaned %s: %s.", name, "; ".join(notes))
    return domain


def quoted(identifier: str) -> str:
    """A table's or a column's name, as text that SQL cannot mistake."""
    return '"' + identifier.replace('"', '""') + '"'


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


def sqlite_tables(path: Path) -> list[str]:
    with _opened(path) as database:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        return [name for (name,) in database.execute(query)]


def read_sqlite(path: Path, name: str) -> Table:
    if not sqlite_tables(path):
        raise InputError(f"The database {path} is empty. It needs a table called {name}.")
    with _opened(path) as database:
        cursor = database.execute(f"SELECT * FROM {quoted(name)}")
        columns = [column[0] for column in cursor.description]
        rows = cursor.fetchmany(MAX_ROWS + 1)
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows.")
    return Table(str(path), columns, [[as_text(cell) for cell in row] for row in rows])


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"The database {path} is missing.")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def as_text(cell: Any) -> str | None:
    """SQLite and JSON both let a 4 be stored as 4, 4.0 or "4", and a yes as true."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool) or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    return str(cell)
