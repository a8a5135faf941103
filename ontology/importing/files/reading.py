"""Choosing the reader for a file."""

from pathlib import Path

from gpdial.support.errors import InputError

from .database import read_database
from .delimited import read_delimited
from .records import read_records
from .sheet import Sheet


def read_sheet(path: Path, table: str | None = None) -> Sheet:
    """`table` picks a worksheet, an SQLite table or a JSON key, where there are several."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if suffix in (".csv", ".tsv", ".txt"):
        return read_delimited(path)
    if suffix in (".xlsx", ".xlsm"):
        from .workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(path, table)
    if suffix in (".json", ".jsonl", ".ndjson"):
        return read_records(path, table)
    if suffix in (".db", ".sqlite", ".sqlite3"):
        return read_database(path, table)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(
            f"Cannot import {path}: {suffix} workbooks are not read. Open it in your spreadsheet "
            "program and save it as .xlsx."
        )
    raise InputError(f"Cannot import {path}. Save it as .csv, .tsv, .xlsx, .json or .sqlite.")
