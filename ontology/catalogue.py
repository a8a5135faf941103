"""An imported domain, and the tables of its database that PyDial does not read."""

import json
import sqlite3
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from gpdial.support.errors import InputError
from gpdial.support.formats import CATALOGUE

from .columns.column import Cells, Column, ColumnType
from .columns.words import is_blank
from .domain import UNKNOWN, Domain
from .table import NAME, Entities, Table
from .words import DomainWords

_SCHEMA = """
CREATE TABLE gpdial_about (about TEXT NOT NULL, ids BLOB NOT NULL, edited INTEGER NOT NULL);
CREATE TABLE gpdial_columns (about TEXT NOT NULL, codes BLOB NOT NULL, numbers BLOB);
CREATE TABLE gpdial_informable (slot TEXT NOT NULL, texts BLOB NOT NULL, codes BLOB NOT NULL);
"""


@dataclass
class Catalogue:
    name: str
    entity_type: str
    table: Table
    informable: Mapping[str, Cells]  # PyDial's view of the names and of the slots that are asked
    words: DomainWords  # those that follow from the table; the owner's are in their own file
    choices: Mapping[str, Any]  # the flags that it was imported with
    # Digests of the rules files that this stands in for: its own, and the one that it replaces.
    rules: list[str] = field(default_factory=list)
    # Slots and values that the owner's words may speak of, though an update has removed them.
    retired: list[list[str]] = field(default_factory=list)
    last_id: int = 0  # so that a new row never takes the id of one that has gone

    def domain(self) -> Domain:
        told = {
            slot: Cells([UNKNOWN if is_blank(text) else text for text in x.texts], x.codes)
            for slot, x in self.table.columns.items()
            if slot not in self.informable
        }
        values = {NAME: self.informable[NAME].texts}
        for slot, (texts, codes) in self.informable.items():
            if slot != NAME:
                tags = self.table.columns[slot].values if slot in self.table.columns else ()
                used = (texts[at] for at in np.flatnonzero(np.bincount(codes)).tolist())
                values[slot] = sorted({*used, *tags} - {UNKNOWN})
        slots = list(dict.fromkeys((NAME, *self.table.columns, *self.informable)))
        entities = Entities({**self.informable, **told})
        asked = [slot for slot in values if slot != NAME]
        domain = Domain(
            self.name, self.entity_type, values, asked, slots, entities, self.words, self.table
        )
        domain.asks_freely = self.choices.get("asked") is None
        return domain

    def store(self, database: sqlite3.Connection, pydial_table: str) -> None:
        """Beside PyDial's table, which from then on notes any edit that is made to it."""
        about = {
            "version": CATALOGUE.version, "entity_type": self.entity_type, "choices": self.choices,
            "words": asdict(self.words), "rules": self.rules, "retired": self.retired,
            "last_id": self.last_id,
        }  # fmt: skip
        database.executescript(_SCHEMA)
        database.execute(
            "INSERT INTO gpdial_about VALUES (?, ?, 0)",
            (json.dumps(about), self.table.ids.astype("<i8").tobytes()),
        )
        for x in self.table.columns.values():
            described = json.dumps([x.heading, x.slot, x.type, x.unit, x.texts, x.members])
            numbers = None if x.numbers is None else x.numbers.astype("<f8").tobytes()
            row = described, x.codes.astype("<i4").tobytes(), numbers
            database.execute("INSERT INTO gpdial_columns VALUES (?, ?, ?)", row)
        for slot, (texts, codes) in self.informable.items():
            row = slot, json.dumps(texts).encode(), codes.astype("<i4").tobytes()
            database.execute("INSERT INTO gpdial_informable VALUES (?, ?, ?)", row)
        for edit in ("INSERT", "UPDATE", "DELETE"):
            database.execute(
                f"CREATE TRIGGER gpdial_{edit} AFTER {edit} ON {pydial_table} "
                "BEGIN UPDATE gpdial_about SET edited = 1; END"
            )


def read_catalogue(database: sqlite3.Connection, name: str, source: object) -> Catalogue | None:
    """None if the database has only PyDial's table, or that has been edited since the import."""
    query = "SELECT count(*) FROM sqlite_master WHERE name IN ('gpdial_about', 'gpdial_UPDATE')"
    if database.execute(query).fetchone()[0] < 2:
        return None
    try:
        text, ids, edited = database.execute("SELECT * FROM gpdial_about").fetchone()
        CATALOGUE.check((about := json.loads(text))["version"], source)
        if edited:
            return None
        columns = []
        for described, codes, numbers in database.execute("SELECT * FROM gpdial_columns"):
            heading, slot, kind, unit, texts, members = json.loads(described)
            by_text = None if numbers is None else np.frombuffer(numbers, "<f8")
            by_row = np.frombuffer(codes, "<i4")
            columns.append(
                Column(heading, slot, ColumnType(kind), texts, by_row, by_text, members, unit)
            )
        informable = {
            slot: Cells(json.loads(texts), np.frombuffer(codes, "<i4"))
            for slot, texts, codes in database.execute("SELECT * FROM gpdial_informable")
        }
        table, words = Table(columns, np.frombuffer(ids, "<i8")), DomainWords(**about["words"])
        kept = about["choices"], about["rules"], about["retired"], about["last_id"]
        return Catalogue(name, about["entity_type"], table, informable, words, *kept)
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{source} is damaged ({error}). Remove it and import again.") from None
