"""A product table's columns, as questions whose answers are exact."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from gpdial.ontology.domain import UNKNOWN, normalise
from gpdial.ontology.importing.columns import Column, read_columns
from gpdial.ontology.importing.numbers import FEW_NUMBERS, range_of, read_numbers, thirds
from gpdial.ontology.importing.tables import read_table
from gpdial.support.errors import InputError

from .questions import MAX_OPTIONS, Question

log = logging.getLogger(__name__)


def table_questions(path: Path, digests: Mapping[str, str]) -> list[Question]:
    """`digests` is by each photo's path in its folder. One column must name those files."""
    columns, named = read_columns(read_table(path)), _by_every_name(digests)
    matches = {x: [named.get(_path(cell)) for cell in x.cells] for x in columns}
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
    name, (cells, _) = column.heading, column.merged()
    values = {photo: cell for photo, cell in zip(photos, cells) if photo and cell != UNKNOWN}
    distinct = sorted(set(values.values()))
    if len(distinct) > FEW_NUMBERS and (numbers := read_numbers(distinct, name, None)):
        known = {photo: numbers[cell] for photo, cell in values.items() if cell in numbers}
        ranges = thirds(list(known.values()), prices=False)
        distinct = list(ranges)
        values = {photo: range_of(number, ranges) for photo, number in known.items()}
    if not 2 <= len(distinct) <= min(MAX_OPTIONS, max(2, len(values) - 1)):
        return None
    exact = {photo: distinct.index(value) for photo, value in values.items()}
    text = f"What is its {name.replace('_', ' ').lower()}?"
    return Question(text, tuple((value,) for value in distinct), exact=exact)
