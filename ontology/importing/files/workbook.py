"""Reading a worksheet of an xlsx workbook."""

import warnings
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from gpdial.support.errors import InputError

from .header import sheet_from_grid
from .sheet import Sheet, choose_table
from .worksheet import Worksheet

MAX_UNPACKED_BYTES = 10**9
_DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, ValueError, TypeError, SyntaxError, OSError)


def read_workbook(path: Path, table: str | None) -> Sheet:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path} unpacks to more than the limit of 1 GB.")
        with warnings.catch_warnings(action="ignore"):  # of what would be lost if it were saved
            book = load_workbook(path, read_only=True, keep_links=False)
        with closing(book):
            notes: list[str] = []
            page = _choose_page(path, book.worksheets, table, notes)
            return sheet_from_grid(str(path), page.rows(notes), notes)
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not a workbook that can be read: {error}. Save it again as .xlsx, "
            "without a password."
        ) from None


def _choose_page(path: Path, pages: list[Any], table: str | None, notes: list[str]) -> Worksheet:
    sheets = {page.title: Worksheet(path, page) for page in pages}
    widths = {name: sheet.width() for name, sheet in sheets.items()}
    names = filled = [name for name in sheets if widths[name]]
    if table is None and filled:
        visible = [name for name in filled if not sheets[name].hidden]
        if not visible:
            listed = ", ".join(filled)
            raise InputError(f"{path} has only hidden tables: {listed}. Choose one with --table.")
        # Beside a table, a single column is a cover or a page of notes.
        names = [name for name in visible if widths[name] > 1] or visible
        if others := ", ".join(name for name in filled if name not in names):
            notes.append(
                f"Sheets that are hidden or have only one column were left out: {others}. "
                "To read one, name it with --table."
            )
    return sheets[choose_table(str(path), names, table)]
