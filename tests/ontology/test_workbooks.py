"""Reading xlsx workbooks as Excel shows them."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH
from sheets import TABLES, as_written, grid, values

from gpdial.ontology.importing.files.reading import read_sheet
from gpdial.support.errors import InputError


def workbook(rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return book


def read_book(book, table=None, edit=None):
    """`edit` changes the first sheet's XML to what other programs write."""
    saved = io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile("t.xlsx", "w") as target:
        for name in source.namelist():
            part = source.read(name).decode()
            target.writestr(name, edit(part) if edit and name.endswith("sheet1.xml") else part)
    return read_sheet(Path("t.xlsx"), table)


FORMATS = [
    (2134, "00000", "02134"),
    (21341234, "00000-0000", "02134-1234"),
    (0.15, "0%", "15%"),
    (0.285, "0%", "29%"),
    (0.0725, "0.00%", "7.25%"),
    (15, '0"%"', "15%"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (9.5, "[$£-809]#,##0.00", "£9.50"),
    (9.5, "#,##0.00 zł", "9.50 zł"),
    (1200, "#,##0 USD", "1,200 USD"),
    (9.5, BUILTIN_FORMATS[44], "$9.50"),
    (0, '_-"£"* #,##0.00_-;-"£"* #,##0.00_-;_-"£"* "-"??_-;_-@_-', "£-"),
    (0, '0.00;-0.00;"Free"', "Free"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (1234567, "#,##0", "1,234,567"),
    (1234567, '0.0,,"M"', "1.2M"),
    (2.5, '0.0 "kg"', "2.5 kg"),
    (90, '0 "days"', "90 days"),
    (7, "0\\ \\m", "7 m"),
    (2.5, 'General" m"', "2.5 m"),
    (6175551234, "[<=9999999]###-####;(###) ###-####", "(617) 555-1234"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (123456789, '0#" "##" "##" "##" "##', "01 23 45 67 89"),
    (12345, "0.00E+00", "1.23E+04"),
    (0.00099999, "0.0E+00", "1.0E-03"),
    (1.5, "# ?/?", "1 1/2"),
    (0.375, "# ?/8", "3/8"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (5012345678900, "General", "5012345678900"),
    (12, "@", "12"),
    (12, ";;;", "12"),
    (-1, "yyyy-mm-dd", "-1"),
    (True, "General", "TRUE"),
    (date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
    (date(2024, 3, 5), "d.m.yy", "5.3.24"),
    (date(2024, 3, 5), "DD MMM YYYY", "05 Mar 2024"),
    (date(2024, 3, 5), "[$-F800]dddd, mmmm d, yyyy", "Tuesday, March 5, 2024"),
    (date(2024, 3, 5), BUILTIN_FORMATS[14], "2024-03-05"),
    (date(1900, 1, 5), "yyyy-mm-dd;@", "1900-01-05"),
    (datetime(2024, 3, 5, 14, 7), "yyyy-mm-dd hh:mm", "2024-03-05 14:07"),
    (time(0, 5), "h:mm AM/PM", "12:05 AM"),
    (time(19, 30, 9), "hh:mm:ss", "19:30:09"),
    (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
    (timedelta(minutes=3, seconds=7.5), "mm:ss.0", "03:07.5"),
]


@pytest.mark.parametrize(("value", "pattern", "shown"), FORMATS)
def test_number_formats(value, pattern, shown):
    book = workbook([["value"], [value]])
    book.active["A2"].number_format = pattern
    sheet = read_book(book)
    assert grid(sheet)[1] == [shown]
    assert values(sheet, 0) == [pytest.approx(value) if isinstance(value, float) else value]


def test_other_ways_to_store_dates():
    book = workbook([["day"], [date(2024, 3, 5)]])
    book.epoch = MAC_EPOCH
    assert values(read_book(book), 0) == [date(2024, 3, 5)]
    book.iso_dates = True
    assert values(read_book(book), 0) == [date(2024, 3, 5)]


def test_text_in_a_workbook():
    sheet = read_book(workbook([["a"], ["1.200"], ["#DIV/0!"], ["x_x000D_\ny"]]))
    assert (grid(sheet), sheet.columns[0].typed) == ([["a"], ["1.200"], ["#DIV/0!"], ["x\ny"]], {})


@pytest.mark.parametrize(
    ("rows", "merged", "expected"),
    [
        ([["a", "b", "c"], ["Red", "x", 1], [None, "y", 2], ["Rosé", "POA"]], ["A2:A3", "B4:C4"], ["a/b/c", "Red/x/1", "Red/y/2", "Rosé/POA/POA"]),
        ([["Wines"], ["May"], ["a", "b"], ["x", "y"]], ["A1:D1", "A2:B2"], ["a/b", "x/y"]),
        ([["Wines"], [], ["a", "b"], ["x", "y"]], ["A1:B2"], ["a/b", "x/y"]),
        ([["Wine", None, "Price"], ["a", "b", "c", "d"], ["x", "y", 1, 2]], ["A1:B1", "C1:D1"], ["a/b/c/d", "x/y/1/2"]),
        ([["a", "Sales"], [None, 2023, 2024], ["x", 1, 2]], ["A1:A2", "B1:C1"], ["a/2023/2024", "x/1/2"]),
        ([["a", "Size"], ["x", 1, 2], ["y", 3, 4]], ["B1:C1"], ["a/Size/Size", "x/1/2", "y/3/4"]),
        ([["a", "b"], [], ["x", "y"], ["Checked"]], ["A1:A2", "B1:B2", "A4:D4"], ["a/b", "x/y", "Checked/Checked"]),
    ],
)  # fmt: skip
def test_merged_cells(rows, merged, expected):
    assert ["/".join(row) for row in grid(read_book(workbook(rows, *merged)))] == expected


def test_what_is_hidden():
    book = workbook([["a", "b"], ["x", "y"]])
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.create_sheet("Empty")
    lists = book.create_sheet("Lists")
    lists["A1"], lists["A2"], lists["B1"], lists.sheet_state = "colour", "red", "code", "hidden"
    sheet = read_book(book)
    assert grid(sheet) == [["a", "b"], ["x", "y"]]
    assert "Lists" in sheet.notes[0]
    assert grid(read_book(book, "Lists")) == [["colour", "code"], ["red", ""]]
    lists.sheet_state = "visible"
    with pytest.raises(InputError, match="several tables: Sheet, Lists"):
        read_book(book)


def test_a_page_of_notes_is_not_the_table():
    book = workbook([["a", "b"], ["x", "y"]])
    book.create_sheet("Read me", 0).append(["Prices include tax."])
    sheet = read_book(book)
    assert grid(sheet) == [["a", "b"], ["x", "y"]]
    assert "Read me" in sheet.notes[0]


def test_formulas():
    book = workbook([["net", "gross"], [10, "=A2*2"], [20, "=A3*2"]])
    with pytest.raises(InputError, match=r"sheet Sheet: the formula in B2 has no stored .* save"):
        read_book(book)

    def stored(value, kind="n"):
        cell = rf'<c \1 t="{kind}">\2<v>{value}</v>'
        return read_book(book, edit=lambda xml: re.sub(r'<c (r="B\d")>(<f>.*?</f>)<v ?(/>|></v>)', cell, xml))  # fmt: skip

    assert (values(stored(5), 1), stored(5).notes) == ([5, 5], [])
    assert (stored("", "str").columns[1].texts, stored("", "str").notes) == ([""], [])
    assert "every formula gives 0" in stored(0).notes[0]
    total = read_book(workbook([["name", "net"], ["x", 1], ["y", 2], ["Total", "=SUM(B2:B3)"]]))
    assert grid(total)[-1] == ["Total", ""]
    assert "B4 has no stored value" in total.notes[0]


def test_a_workbook_that_unpacks_to_too_much():
    with zipfile.ZipFile("t.xlsx", "w") as archive:
        archive.writestr("about.json", "{}")
        archive.infolist()[0].file_size = 3 * 10**9
    with pytest.raises(InputError, match="limit of 1 GB"):
        read_sheet(Path("t.xlsx"))


@given(TABLES)
def test_any_cell_comes_back_from_a_workbook(rows):
    book = workbook(rows)
    for row in book.active:
        for cell in row:
            cell.data_type = "s"  # not a formula
    assert grid(read_book(book)) == as_written(rows)
