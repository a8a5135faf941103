"""Writing an imported domain in PyDial's layout."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from gpdial.ontology.catalogue import Catalogue
from gpdial.ontology.domain import Domain
from gpdial.ontology.sqlite_files import sql_name
from gpdial.support.files import read_text, replacing, write_text
from gpdial.support.formats import DOMAIN_WORDS

from .reader import DATABASE, WORDS, digest


def write_catalogue(catalogue: Catalogue, domain: Domain, path: Path) -> None:
    """Renaming the database into place is the one step that changes the domain.

    The database knows the digests of the old rules and of the new, and stands in for either. So a
    crash before the rules are written leaves the new version, whole. The words are the owner's.
    """
    rules = {
        "type": domain.entity_type,
        "system_requestable": domain.constraint_slots,
        "requestable": domain.requestable,
        "binary": sorted(domain.yes_no_slots & domain.values.keys()),
        "method": ["none", "byconstraints", "byname", "finished", "byalternatives", "restart"],
        "discourseAct": ["ack", "hello", "none", "repeat", "silence", "thankyou"],
        "informable": domain.values,
    }
    text = json.dumps(rules, indent=1) + "\n"
    catalogue.rules = [digest(text), *([digest(read_text(path))] if path.is_file() else [])]
    with closing(sqlite3.connect(":memory:")) as database:
        table, slots = sql_name(domain.name), domain.requestable
        database.execute(
            f"CREATE TABLE {table} (id TEXT, {', '.join(f'{sql_name(x)} TEXT' for x in slots)})"
        )
        rows = zip(catalogue.table.ids.tolist(), *(domain.cells(slot).listed() for slot in slots))
        database.executemany(f"INSERT INTO {table} VALUES (?{', ?' * len(slots)})", rows)
        catalogue.store(database, table)
        database.commit()
        with replacing(path.with_name(domain.name + DATABASE)) as file:
            file.write(database.serialize())
    if not (words := path.with_name(domain.name + WORDS)).exists():
        empty = {"version": DOMAIN_WORDS.version, "slots": {}, "synonyms": {}}
        write_text(words, json.dumps(empty, indent=1) + "\n")
    write_text(path, text)
