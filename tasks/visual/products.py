"""A product table's columns, as questions whose answers are exact."""

import logging
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from gpdial.ontology.columns.column import Cells, Column, ColumnType
from gpdial.ontology.columns.words import is_blank, normalise, unaccented, value_of
from gpdial.ontology.importing.bins import FEW_NUMBERS, range_of, thirds
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.files.reading import read_sheet
from gpdial.ontology.importing.typed import type_sheet
from gpdial.support.errors import InputError

from .questions import MAX_OPTIONS, Question

log = logging.getLogger(__name__)


def table_questions(path: Path, digests: Mapping[str, str]) -> list[Question]:
    """`digests` is by each photo's path in its folder. One column must name those files."""
    table, _ = type_sheet(read_sheet(path), Choices())
    columns, named = list(table.columns.values()), _by_every_name(digests)
    matches = {
        x: [named.get(_path(cell)) for cell in Cells(x.texts, x.codes).listed()] for x in columns
    }
    key = max(matches, key=lambda column: len(set(matches[column]) - {None}))
    if not any(photos := matches[key]):
        raise InputError(f"No column of {path} holds the names of the photos' files.")
    if missing := photos.count(None):
        log.warning("%d rows of %s name no photo in the column %s.", missing, path, key.heading)
    asked = {x.heading: _question(x, photos) for x in columns if x is not key}
    if unasked := [name for name, question in asked.items() if not question]:
        log.info("Not asked, for having too few or too many values: %s.", ", ".join(unasked))
    return [question for question in asked.values() if question]


def _by_every_name(digests: Mapping[str, str]) -> dict[str, str]:
    """A photo may be named by its path or, if no other shares it, by its name or its stem."""
    paths = {PurePosixPath(_path(name)): digest for name, digest in digests.items()}
    names = {(short, digest) for x, digest in paths.items() for short in (x.name, x.stem)}
    counts = Counter(short for short, _ in names)
    short_names = {short: digest for short, digest in names if counts[short] == 1}
    return short_names | {str(path): digest for path, digest in paths.items()}


def _path(text: str) -> str:
    return normalise(text).replace("\\", "/").removeprefix("./")


def _question(column: Column, photos: Sequence[str | None]) -> Question | None:
    name, rows = column.heading, {photo: row for row, photo in enumerate(photos) if photo}
    spelt = {unaccented(value): value for value in column.values}
    cells = {photo: value_of(column.text(row)) for photo, row in rows.items()}
    values = {photo: spelt.get(unaccented(x), x) for photo, x in cells.items() if not is_blank(x)}
    distinct = sorted(set(values.values()))
    if len(distinct) > FEW_NUMBERS and column.type == ColumnType.NUMBER:
        numbers = {photo: float(column.by_row[rows[photo]]) for photo in values}
        known = {photo: number for photo, number in numbers.items() if not math.isnan(number)}
        ranges = thirds(list(known.values()), prices=False)
        distinct = list(ranges)
        values = {photo: range_of(number, ranges) for photo, number in known.items()}
    if not 2 <= len(distinct) <= min(MAX_OPTIONS, max(2, len(values) - 1)):
        return None
    exact = {photo: distinct.index(value) for photo, value in values.items()}
    text = f"What is its {name.replace('_', ' ').lower()}?"
    return Question(text, tuple((value,) for value in distinct), exact=exact)
