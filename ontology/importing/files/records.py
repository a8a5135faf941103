"""Reading JSON records and JSON Lines."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from gpdial.support.errors import InputError

from .sheet import Cell, Sheet, TypedCell, as_cell, check_size, choose_table, encode_sheet, text_of
from .text import open_text

Record = dict[str, Any]
Keys = tuple[str, ...]  # the way from a record to a value inside it


def read_records(path: Path, table: str | None) -> Sheet:
    notes: list[str] = []
    try:
        with open_text(path, notes) as file:
            content = _parse(file, path, notes)
        tables = dict(_tables(content, ()))
        if not tables:
            raise InputError(f'{path} must hold a list of records, such as [{{"name": "..."}}].')
        records = tables[""] if "" in tables else tables[choose_table(str(path), [*tables], table)]
        check_size(str(path), sum(map(bool, records)), 0)
        places: dict[Keys, int] = {}
        rows = []
        for record in records:
            rows.append(_row(record, places))
            record.clear()  # so that the table is not in memory twice
            check_size(str(path), 0, len(places))
    except RecursionError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    headings = [" ".join(_text(key) for key in keys) for keys in places]
    sheet = encode_sheet(str(path), headings, rows, notes)
    # A null in place of an object is no column of its own.
    objects = {" ".join(keys[:end]) for keys in places for end in range(1, len(keys))}
    return sheet._replace(
        columns=[c for c in sheet.columns if c.heading not in objects or any(c.texts)]
    )


def _parse(file: TextIO, path: Path, notes: list[str]) -> Any:
    repeated: list[str] = []

    def as_object(pairs: list[tuple[str, Any]]) -> Record:
        record = dict(pairs)
        if len(record) < len(pairs) and not repeated:
            repeated.append(Counter(key for key, _ in pairs).most_common(1)[0][0])
            notes.append(f'An object has the key "{repeated[0]}" twice. The last one was kept.')
        return record

    decode = json.JSONDecoder(
        object_pairs_hook=as_object,
        parse_float=_fraction,
        parse_int=_integer,
        parse_constant=lambda name: None if name == "NaN" else name,
        strict=False,  # tabs and line breaks may be typed inside a string
    ).decode
    if path.suffix.lower() == ".json":
        if not (text := file.read()).strip():
            raise InputError(f"{path} is empty.")
        try:
            return decode(text)
        except ValueError as error:
            # JSON Lines are often saved as .json.
            first_line = text.partition("\n")[0].rstrip()
            if not (str(error).startswith("Extra data") and first_line.endswith("}")):
                raise InputError(f"{path} is not valid JSON: {error}.") from None
        file.seek(0)
    records = []
    for number, line in enumerate(file, 1):
        if line.strip():
            try:
                records.append(decode(line))
            except ValueError as error:
                raise InputError(f"{path}, line {number} is not valid JSON: {error}.") from None
            if not isinstance(records[-1], dict):
                raise InputError(
                    f'{path}, line {number} must be a record, such as {{"name": "..."}}.'
                )
            check_size(str(path), len(records), 0)
    return records


@lru_cache(2**12)
def _integer(literal: str) -> Cell:
    return TypedCell(literal, int(literal))


@lru_cache(2**12)
def _fraction(literal: str) -> Cell:
    return TypedCell(literal, float(literal)) if math.isfinite(float(literal)) else literal


def _tables(content: Any, keys: Keys) -> Iterator[tuple[str, list[Record]]]:
    """Each list of records, named by the keys that lead to it."""
    if isinstance(content, list):
        records = [record for record in content if record is not None]
        if (records or not keys) and all(isinstance(record, dict) for record in records):
            yield ".".join(keys), records
    elif isinstance(content, dict):
        if _is_keyed(content):
            yield ".".join(keys), _keyed_records(content)
            return
        inner = [table for key, part in content.items() for table in _tables(part, (*keys, key))]
        yield from inner
        outermost = content and not inner and not keys
        if outermost and all(isinstance(part, dict) for part in content.values()):
            yield "", _keyed_records(content)


def _is_keyed(content: Record) -> bool:
    """Whether an object holds only records, most of which share a field."""
    if len(content) < 2 or not all(isinstance(part, dict) for part in content.values()):
        return False
    fields = Counter(field for part in content.values() for field in part)
    return 2 * max(fields.values(), default=0) > len(content)


def _keyed_records(content: dict[str, Record]) -> list[Record]:
    first = next(iter(content.values()))
    if first and all(map(str.isdecimal, first)) and min(map(len, first)) < 4:
        # pandas writes an object of columns, each keyed by row number. Longer keys may be years.
        numbers = dict.fromkeys(number for column in content.values() for number in column)
        return [{heading: column.get(n) for heading, column in content.items()} for n in numbers]
    for field in first:
        if all(_shown(record.get(field)) == key for key, record in content.items()):
            return list(content.values())  # the records hold their keys already
    heading = "key" if any("id" in record for record in content.values()) else "id"
    while any(heading in record for record in content.values()):
        heading = f"record {heading}"
    return [{heading: key} | record for key, record in content.items()]


def _row(record: Record, places: dict[Keys, int]) -> list[Cell]:
    """`places` gains the columns that it lacks."""
    row: list[Cell] = [""] * len(places)

    def add(part: Record, keys: Keys) -> None:
        for key, value in part.items():
            if isinstance(value, dict):
                add(value, (*keys, key))
            elif (place := places.setdefault((*keys, key), len(places))) < len(row):
                row[place] = _cell(value)
            else:
                row.append(_cell(value))

    add(record, ())
    return row


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, TypedCell):
        return value
    if not isinstance(value, list):
        return as_cell(value)
    if any(isinstance(member, list | dict) for member in value):
        return "; ".join(filter(None, map(_shown, value)))
    return as_cell(tuple(filter(None, map(_shown, value))))


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(
            f"{_text(k)} {text}" for k, part in value.items() if (text := _shown(part))
        )
    return text_of(_cell(value))


def _text(text: str) -> str:
    """JSON can escape half of an emoji, which no file could be written with."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).strip()
