"""Reading CSV and TSV."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from gpdial.support.errors import InputError

from .header import Row, sheet_from_grid
from .sheet import Sheet
from .text import open_text

_DELIMITERS = "\t;,|"  # a tie goes to the first, which is the less likely to be part of a cell
_SAMPLE = 200  # lines in which the delimiter is looked for
_LONGEST_CELL = 10**7  # so that a quote that is never closed does not fill the memory
_QUOTED = r'"[^"]*+(?:""[^"]*+)*+"'
_QUOTED_CELL = re.compile(rf"(?<![^{_DELIMITERS}\n]) *+{_QUOTED} *(?![^{_DELIMITERS}\n])")


def read_delimited(path: Path) -> Sheet:
    notes: list[str] = []
    file = open_text(path, notes)
    sample = list(islice(filter(str.strip, file), _SAMPLE))
    delimiter = _find_delimiter("".join(sample), "\t" if path.suffix.lower() == ".tsv" else ",")
    if declared := re.match(r'"?sep=(.)"?\W*\n', "".join(sample[:1])):  # Excel's own first line
        delimiter = declared[1]
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        if delimiter != "\t" or _is_quoted(file, sample, notes):
            file.seek(0)
            cells = _quoted_rows(file, delimiter, path, notes)
        else:
            file.seek(0)
            cells = (line.split("\t") for line in file)
        stripped = ((at, [*map(str.strip, row)]) for at, row in enumerate(cells, 1) if row)
        filled = (Row(number, row) for number, row in stripped if any(row))
        return sheet_from_grid(str(path), islice(filled, 1 if declared else 0, None), notes)
    finally:
        csv.field_size_limit(limit)  # it is shared by the whole process


def _find_delimiter(sample: str, default: str) -> str:
    """The one that splits the most lines, from the header on."""
    lines = [line for line in _QUOTED_CELL.sub("x", sample).split("\n") if line.strip()]
    scores = {}
    for delimiter in _DELIMITERS:
        counts = [line.count(delimiter) for line in lines]
        if split := [count for count in counts if count]:
            first = counts.index(split[0])
            whole = counts[first:].count(0)
            if first == 0 or len(split) > max(whole, 1):
                usual, regular = Counter(split).most_common(1)[0]
                scores[delimiter] = (len(split) - 2 * whole, regular, usual)
    return max(scores, key=scores.__getitem__, default=default)


def _records(file: TextIO, delimiter: str) -> Iterator[tuple[int, list[str], list[str] | None]]:
    """Each record's first line number, its lines, and its cells (None if its quotes are wrong)."""
    lines: list[str] = []

    def recorded() -> Iterator[str]:
        for line in file:
            lines.append(line)
            yield line

    reader = csv.reader(recorded(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number, lines = reader.line_num + 1, []
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        yield number, lines, cells


def _quoted_rows(file: TextIO, delimiter: str, path: Path, notes: list[str]) -> Iterator[list[str]]:
    doubted = False
    for number, lines, cells in _records(file, delimiter):
        if cells is None:
            cells = _split_loosely("".join(lines), delimiter)
        if cells is None:
            raise InputError(
                f'Cannot read {path}: a " on line {number} is never closed. Close it or, if it is '
                "part of the cell, write it twice and put quotes around the cell."
            )
        if len(lines) > 1 and not doubted and _are_rows(lines, delimiter, max(len(cells) - 1, 2)):
            doubted = True
            notes.append(
                f"Lines {number} to {number + len(lines) - 1} were read as one row, because quotes "
                'join them. If they are separate rows, look for a stray ".'
            )
        yield cells


def _split_loosely(record: str, delimiter: str) -> list[str] | None:
    """Allows spaces after a closing quote, and keeps the quotes of a cell such as `"Big" Joe`."""
    stop = re.escape(delimiter)
    cell = re.compile(
        rf'(?: *({_QUOTED}) *|( *"[^"{stop}\n]*"[^{stop}\n]*|(?! *")[^{stop}\n]*)){stop}'
    )
    record, cells, at = record.rstrip("\n") + delimiter, [], 0
    while at < len(record):
        if not (match := cell.match(record, at)):
            return None
        quoted, plain = match.groups()
        if plain and plain.lstrip().startswith('"') and plain.count('"') % 2:
            return None
        cells.append(quoted[1:-1].replace('""', '"') if quoted else plain)
        at = match.end()
    return cells


def _are_rows(lines: Iterable[str], delimiter: str, delimiters: int) -> bool:
    return all(line.count(delimiter) == delimiters for line in lines if line.strip())


def _is_quoted(file: TextIO, sample: list[str], notes: list[str]) -> bool:
    """Whether a TSV's quotes wrap cells, as Excel's do. Most programs write them as plain text."""
    # A line with an open quote may be only a part of a row.
    whole = (_QUOTED_CELL.sub("x", line) for line in sample if line.count('"') % 2 == 0)
    usual = max((line.count("\t") for line in whole), default=0)
    file.seek(0)
    wrapped, header = False, True
    for number, lines, cells in _records(file, "\t"):
        if '"' in lines[0]:
            raw = lines[0].rstrip("\n").split("\t")
            joined = len(lines) > 1 or len(cells or ()) < len(raw)
            if cells is None or (joined and usual and _swallows(lines, cells, usual)):
                notes.append(f'Quotes were kept as text: the " on line {number} wraps no cell.')
                return False
            # Excel quotes only the cells that need it, and others quote the headings too.
            inside = (cell for cell, written in zip(cells, raw) if written.lstrip().startswith('"'))
            wrapped = wrapped or joined or any(header or re.search('[",;]', c) for c in inside)
        header = header and len(cells or ()) <= usual
    return wrapped


def _swallows(lines: list[str], cells: list[str], tabs: int) -> bool:
    """Whether stray quotes have joined cells or lines that were whole without them."""
    return (len(lines) > 1 or len(cells) <= tabs) and _are_rows((lines[0], lines[-1]), "\t", tabs)
