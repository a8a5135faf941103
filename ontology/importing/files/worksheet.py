"""The rows of one worksheet, as Excel shows them.

openpyxl reads the workbook's texts and styles. The cells are read here, because its streaming mode
drops merged cells and cannot tell a blank from a formula that was never calculated.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel
from openpyxl.xml.constants import SHEET_MAIN_NS

from gpdial.support.errors import InputError

from .header import Row
from .number_formats import formatted
from .sheet import MAX_COLUMNS, Cell, TypedCell

_ROW, _VALUE, _FORMULA, _INLINE, _RUN, _TEXT = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "v", "f", "is", "r", "t")
)
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)["']""")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")  # a control character
_RECALCULATE = "Open the workbook in Excel or LibreOffice and save it again."


class Merge(NamedTuple):
    columns: range  # from 0
    last_row: int
    cell: Cell


class Worksheet:
    def __init__(self, path: Path, page: Any) -> None:
        """`page` is one of openpyxl's read-only worksheets."""
        self.hidden: bool = page.sheet_state != "visible"
        self._page, self._place = page, f"{path}, sheet {page.title}"
        self._cell = lru_cache(2**16)(self._read_cell)
        self._format = cache(lambda s: ReadOnlyCell(page, 1, 1, None, style_id=s).number_format)

    def width(self) -> int:
        """The most cells that any of its first rows fills. It is 0 if the sheet is empty."""
        widths = (
            len({at for at, cell in enumerate(cells) if cell} | {at for at, _ in formulas})
            for _, cells, formulas in self._stored_rows()
        )
        return max(islice(filter(None, widths), 100), default=0)

    def rows(self, notes: list[str]) -> Iterator[Row]:
        """Those that are not blank, with a merged cell's value in each cell that it covers."""
        starts = self._merged_ranges()
        merges: list[Merge] = []
        width = 0
        for number, cells in self._calculated_rows(notes):
            width = max(width, len(cells))
            cells += [""] * (width - len(cells))
            merges = [merge for merge in merges if merge.last_row >= number]
            for columns, last_row in starts.get(number, ()):
                if columns.start < width and cells[columns.start]:
                    merges.append(Merge(columns, last_row, cells[columns.start]))
            if not any(cells):
                continue
            for columns, _, cell in merges:
                cells += [""] * (columns.stop - len(cells))
                cells[columns.start : columns.stop] = [cell] * len(columns)
            yield Row(number, cells, frozenset(at for merge in merges for at in merge.columns[1:]))

    def _merged_ranges(self) -> dict[int, set[tuple[range, int]]]:
        """Columns and last row, by first row. They follow the cells, so they are searched for."""
        starts = defaultdict(set)
        with self._page._get_source() as source:
            tail = b""
            while chunk := source.read(2**20):
                chunk = tail + chunk
                for found in _MERGE.findall(chunk) if b"mergeCell" in chunk else ():
                    left, top, right, bottom = (n or 0 for n in range_boundaries(found.decode()))
                    starts[top].add((range(left - 1, max(left, min(right, MAX_COLUMNS))), bottom))
                tail = chunk[-100:]
        return starts

    def _calculated_rows(self, notes: list[str]) -> Iterator[tuple[int, list[Cell]]]:
        """Once all are read, says which formulas had no value."""
        lost: dict[int, list[int]] = defaultdict(list)  # row numbers, by column
        kept: Counter[int] = Counter()  # cells with a value, by column
        results: set[str] = set()
        for number, cells, formulas in self._stored_rows():
            kept.update(at for at, cell in enumerate(cells) if cell)
            for at, result in formulas:
                if result is None:
                    lost[at].append(number)
                elif len(results) < 2:
                    results.add(result)
            yield number, cells
        for at, numbers in lost.items():
            others = f", nor have {len(numbers) - 1:,} more below it" if numbers[1:] else ""
            cell = f"{get_column_letter(at + 1)}{numbers[0]}"
            fault = f"{self._place}: the formula in {cell} has no stored value{others}"
            if len(numbers) >= kept[at] - 1 and (kept[at] or numbers[1:]):  # one is the heading
                raise InputError(f"{fault}. {_RECALCULATE}")
            notes.append(f"{fault}. Such cells were read as empty. {_RECALCULATE}")
        if results == {"0"}:  # what XlsxWriter stores, as it cannot calculate
            notes.append(
                f"{self._place}: every formula gives 0, perhaps uncalculated. {_RECALCULATE}"
            )

    def _stored_rows(self) -> Iterator[tuple[int, list[Cell], list[tuple[int, str | None]]]]:
        """Each row's number, its cells, and the column and stored result of its formulas."""
        number = 0
        with self._page._get_source() as source:
            for _, row in iterparse(source):
                if row.tag != _ROW:
                    continue
                number = int(float(row.get("r", number + 1)))
                cells: list[Cell] = []
                formulas, at = [], -1
                for element in row:
                    name, kind = element.get("r"), element.get("t", "n")
                    at = column_index_from_string(name.rstrip("0123456789")) - 1 if name else at + 1
                    value = _inline(element) if kind == "inlineStr" else element.findtext(_VALUE)
                    if element.find(_FORMULA) is not None:
                        formulas.append((at, value if kind == "str" else value or None))
                    if value:
                        cells += [""] * (at + 1 - len(cells))
                        cells[at] = self._cell(kind, value, element.get("s", "0"))
                row.clear()
                yield number, cells, formulas

    def _read_cell(self, kind: str, value: str, style: str) -> Cell:
        epoch = self._page.parent.epoch
        if kind == "b":
            return TypedCell("TRUE", True) if value in ("1", "true") else TypedCell("FALSE", False)
        if kind == "n":
            number = int(value) if value.lstrip("-").isdigit() else float(value)
            return formatted(number, self._format(int(style)), epoch)
        if kind == "d":
            days = to_excel(from_ISO8601(value), epoch)  # type: ignore[no-untyped-call]
            return formatted(days, self._format(int(style)), epoch)
        text: str = self._page._shared_strings[int(value)] if kind == "s" else value
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text).replace("\r\n", "\n").strip()


def _inline(cell: Element) -> str:
    """Its runs of text, without the guides to pronunciation that lie among them."""
    inline = cell.find(_INLINE)
    parts = [] if inline is None else [inline, *inline.findall(_RUN)]
    return "".join(part.findtext(_TEXT, "") for part in parts)
