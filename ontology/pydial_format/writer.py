"""Writing a domain in PyDial's layout."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from gpdial.ontology.domain import Domain
from gpdial.support.errors import InputError
from gpdial.support.files import replacing, write_text
from gpdial.support.formats import DOMAIN_WORDS

from .reader import DATABASE, ONTOLOGIES, RULES, WORDS, quoted


def write_domain(domain: Domain, root: Path, overwrite: bool = False) -> Path:
    """Gives the path of the rules, which are written last: they are what makes a domain exist."""
    path = root / ONTOLOGIES / (domain.name + RULES)
    if not overwrite and (existing := list(path.parent.glob(f"{domain.name}-*"))):
        raise InputError(f"{existing[0]} exists. Choose another --name, or pass --replace.")
    slots = list(dict.fromkeys([*domain.requestable, *domain.values]))
    columns = slots if "id" in slots else ["id", *slots]
    rows = (
        [entity.get(column, str(number)) for column in columns]
        for number, entity in enumerate(domain.entities, 1)
    )
    with closing(sqlite3.connect(":memory:")) as database:
        table = quoted(domain.name)
        database.execute(
            f"CREATE TABLE {table} ({', '.join(f'{quoted(c)} TEXT' for c in columns)})"
        )
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
        database.commit()
        with replacing(root / ONTOLOGIES / (domain.name + DATABASE)) as file:
            file.write(database.serialize())
    rules = {
        "type": domain.entity_type,
        "system_requestable": domain.constraint_slots,
        "requestable": domain.requestable,
        "binary": sorted(domain.yes_no_slots),
        "method": ["none", "byconstraints", "byname", "finished", "byalternatives", "restart"],
        "discourseAct": ["ack", "hello", "none", "repeat", "silence", "thankyou"],
        "informable": domain.values,
    }
    words = {"version": DOMAIN_WORDS.version} | {
        name: part for name, part in asdict(domain.words).items() if part
    }
    write_text(
        root / ONTOLOGIES / (domain.name + WORDS),
        json.dumps(words, indent=1, ensure_ascii=False) + "\n",
    )
    write_text(path, json.dumps(rules, indent=1) + "\n")
    return path
