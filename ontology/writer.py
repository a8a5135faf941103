"""Writing a domain in PyDial's layout."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from ..files import replacing, write_text
from .domain import Domain
from .reader import DATABASE, ONTOLOGIES, RULES, quoted


def write_domain(domain: Domain, root: Path) -> Path:
    """Gives the path of the rules, which are written last: they are what makes a domain exist."""
    slots = list(dict.fromkeys([*domain.requestable, *domain.values]))
    columns = slots if "id" in slots else ["id", *slots]
    rows = (
        [entity.get(column, str(number)) for column in columns]
        for number, entity in enumerate(domain.entities, 1)
    )
    with closing(sqlite3.connect(":memory:")) as database:
        table = quoted(domain.name)
        database.execute(f"CREATE TABLE {table} ({', '.join(f'{quoted(c)} TEXT' for c in columns)})")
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
    path = root / ONTOLOGIES / (domain.name + RULES)
    write_text(path, json.dumps(rules, indent=1) + "\n")
    return path
