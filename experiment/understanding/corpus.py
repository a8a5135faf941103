"""People's turns about tables, with the wishes that each states."""

import csv
import gzip
import json
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from gpdial.dialogue.acts import HELLO, Act
from gpdial.language.glossary import label_words
from gpdial.language.words import ENGLISH
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.words import value_of
from gpdial.ontology.domain import Constraints, Domain
from gpdial.ontology.fields import Field
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.support.files import read_json, read_text

SOURCES = tomllib.loads(read_text(Path(__file__).with_name("sources.toml")))
FOLDS, WOZ_NAMES = SOURCES["folds"], SOURCES["woz"]["names"]
PEOPLE = frozenset(ENGLISH["heading_sorts"]["people"].split())
SAID = "@"  # starts a synthetic label that gives the words of a date or time, not its value
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}

Rows = Sequence[Mapping[str, str]]


class Turn(NamedTuple):
    question: Act
    text: str
    wishes: Constraints  # of a bound, its number alone


@dataclass
class Corpus:
    domain: Domain
    turns: list[Turn]
    labelled: frozenset[str] | None  # the slots that the labels cover. None if synthetic
    fold: int = -1  # that holds it out; with -1, every model learns from it
    calibrates: bool = True  # its errors are like those of real use


def people(shared: Path) -> Iterator[Corpus]:
    folder = shared / "wishes"
    for name, headings in read_json(folder / "tables.json").items():
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            records = list(map(json.loads, lines))
        rng = Random(name)
        domain = imported(name, rows, Choices(name_column="ref", asked=tuple(headings)))
        slots = {
            x.heading: slot for slot, x in domain.table.columns.items() if x.heading in headings
        }
        turns = [_turn(x, slots, rng) for x in records]
        yield Corpus(domain, turns, frozenset(slots.values()), fold_of(name))
        yield _altered(domain, rows, records, slots, rng)
    yield woz(shared / "woz" / "woz_train_en.json", shared / "pydial" / "files")


def real_tables(shared: Path) -> Iterator[Domain]:
    """As their owners would import them, with no flags."""
    for path in sorted(x for pattern in SOURCES["tables"] for x in shared.glob(pattern)):
        with TemporaryDirectory() as folder:
            ignored = ("ref",) if path.parent.name == "wishes" else None
            yield import_domain(
                path, path.stem.title(), Choices(ignored=ignored), Path(folder)
            ).domain


def fold_of(name: str) -> int:
    return next((at for at, x in enumerate(FOLDS) if re.search(x, name, re.IGNORECASE)), -1)


def imported(name: str, rows: Rows, choices: Choices) -> Domain:
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "table.csv")).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return import_domain(path, name, choices, Path(folder)).domain


def woz(file: Path, root: Path) -> Corpus:
    """WOZ 2.0, whose restaurants are those of PyDial's domain of three slots."""
    turns = []
    for turn in (turn for dialogue in read_json(file) for turn in dialogue["dialogue"]):
        asked = [WOZ_NAMES.get(act, act) for act in turn["system_acts"] if isinstance(act, str)]
        pairs = ([WOZ_NAMES.get(x.strip(), x.strip()) for x in pair] for pair in turn["turn_label"])
        wishes = tuple((slot, value) for slot, value in pairs if slot != "request")
        turns.append(Turn(asking(asked[0] if asked else None), turn["transcript"].lower(), wishes))
    domain = load_domain(SOURCES["woz"]["domain"], root)
    return Corpus(domain, turns, frozenset(domain.constraint_slots), fold_of(domain.name))


def asking(slot: str | None) -> Act:
    return Act("request", ((slot, None),)) if slot else HELLO


def _turn(record: Mapping[str, Any], slots: Mapping[str, str], rng: Random) -> Turn:
    """A third lose their capitals, as speech and hurried typing have none."""
    asked = next((slots[x] for x in record["asked"] if x in slots), None)
    wishes = [(slots[x], value_of(value)) for x, value in record["wishes"].items()]
    text = record["text"].lower() if rng.random() < 1 / 3 else record["text"]
    return Turn(asking(asked), text, tuple((x, _TRUTH.get(value, value)) for x, value in wishes))


def _altered(
    domain: Domain,
    rows: Rows,
    records: Sequence[Mapping[str, Any]],
    slots: Mapping[str, str],
    rng: Random,
) -> Corpus:
    """The table with some values missing, and with its party's size as a detail of a booking.

    These tables have every value that was asked for, and a real one does not.
    """
    gone, fields, slots = set[str](), list[Field](), dict(slots)
    for heading, slot in slots.items():
        column = domain.table.columns[slot]
        if column.type == ColumnType.CATEGORY and len(column.values) > 4:
            gone |= {x for x in column.values if rng.random() < 0.2}
        elif column.type == ColumnType.NUMBER and PEOPLE & label_words(heading):
            fields.append(Field(heading, "count"))
            slots[heading] = fields[-1].slot
    kept = [x for x in rows if not any(value_of(x[heading]) in gone for heading in slots)]
    choices = Choices(
        ignored=("ref", *(x.name for x in fields)),
        booking=",".join(f"{x.name}:count" for x in fields) or None,
    )
    altered = imported(domain.name, kept, choices)
    turns = [
        _turn(x, slots, rng)
        for x in records
        if rng.random() < (0.6 if gone & set(map(value_of, x["wishes"].values())) else 0.25)
    ]
    return Corpus(altered, turns, frozenset(slots.values()), fold_of(domain.name), calibrates=False)
