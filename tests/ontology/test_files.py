"""Reading CSV, TSV, JSON and SQLite."""

import csv
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import TABLES, as_csv, as_written, grid, read, values

from gpdial.ontology.importing.files.reading import read_sheet
from gpdial.ontology.importing.files.sheet import make_sheet
from gpdial.support.errors import InputError

WINES = [
    ["Name", "Region", "Price", "Notes"],
    ["Château Bel", "Rhône", "12,50 €", 'Plums; "oak"'],
    ["None", "NA", "007", ""],
    ["Mont|Ver", "Jura", "1.200", "Two\nlines"],
]


def database(script, rows=()):
    Path("t.db").unlink(missing_ok=True)
    with closing(sqlite3.connect("t.db")) as connection, connection:
        connection.executescript(script)
        for row in rows:
            connection.execute(f"INSERT INTO t VALUES ({', '.join('?' * len(row))})", row)
    return Path("t.db")


def test_cells_that_are_alike_are_kept_once():
    rows = [[1, "x"], ["1"], [True, None], [None, " "], [1, " x "], [("a", "b"), date(2024, 5, 1)]]
    sheet = make_sheet("rows", ["a", "a", ""], rows)
    assert grid(sheet) == [["a", "a"], ["1", "x"], ["1", ""], ["yes", ""], ["1", "x"], ["a, b", "2024-05-01"]]  # fmt: skip
    assert sheet.columns[0].texts == ["1", "1", "yes", "a, b"]
    assert values(sheet, 0) == [1, None, True, 1, ("a", "b")]


def test_cells_that_recur_far_apart_are_kept_once():
    (column,) = make_sheet("rows", ["a"], ([str(n % 110_000)] for n in range(230_000))).columns
    assert column.texts == [str(n) for n in range(110_000)]
    assert column.codes.tolist() == [n % 110_000 for n in range(230_000)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("name\nBel\nMont\n", ["name", "Bel", "Mont"]),
        ("name\nBel;Air\nMont\nVer\n", ["name", "Bel;Air", "Mont", "Ver"]),
        ("My list of wines\n\nname\nBel\nMont\n", ["name", "Bel", "Mont"]),
        ("name\n\nBel\nMont\n", ["name", "Bel", "Mont"]),
        ("name,price\nBel,3\n", ["name/price", "Bel/3"]),
        ("Wines\nname,price\nBel,3\n", ["name/price", "Bel/3"]),
        (",name\n0,Bel\n1,Mont\n", ["/name", "0/Bel", "1/Mont"]),
        ("Wines,,\n,a,b\nBel,x,y\nMont,x,z\n", ["/a/b", "Bel/x/y", "Mont/x/z"]),
        (",Wines,\na,b,c\nBel,x,y\nMont,x,z\n", ["a/b/c", "Bel/x/y", "Mont/x/z"]),
        ("Wines,,,\na,b,c,d\nBel,,,\nMont,,,\nVer,,,x\n", ["a/b/c/d", "Bel///", "Mont///", "Ver///x"]),
        ("Wines\na,b,c,d\nBel\nMont\nVer,x\n", ["a/b/c/d", "Bel///", "Mont///", "Ver/x//"]),
        ("a,,c\nBel,x,3\nMont,y,4\n", ["a//c", "Bel/x/3", "Mont/y/4"]),
        ("a,,c\nBel,x,p\nMont,y,q\n", ["a//c", "Bel/x/p", "Mont/y/q"]),
        ("a,,c\nBel,,3\n", ["a/c", "Bel/3"]),
        ("a,b,a\nBel,,3\n", ["a/b/a", "Bel//3"]),
        ("Printed:,May\na,b\nBel,x\n", ["a/b", "Bel/x"]),
        ("Printed,2024-05-01\na,b\nBel,3\n", ["a/b", "Bel/3"]),
        ("Shop,Wines\na,b,c\nBel,x,3\nMont,y,4\n", ["a/b/c", "Bel/x/3", "Mont/y/4"]),
        ("Sales\nname,2023,2024\nBel,1,2\nMont,3,4\n", ["name/2023/2024", "Bel/1/2", "Mont/3/4"]),
        ("name,2023\nBel,n/a\nMont,3\n", ["name/2023", "Bel/n/a", "Mont/3"]),
        ("Wines, May, 2024\na;b\nBel;1,5\nMont;2,5\n", ["a/b", "Bel/1,5", "Mont/2,5"]),
        ("sep=;\na;b,c\nx;y,z\n", ["a/b,c", "x/y,z"]),
        ("a,b\nx,1\na,b\nx,1\nTotal,2\nChecked in May\n", ["a/b", "x/1", "x/1", "Total/2", "Checked in May/"]),
        ('a,b\n"Big" Joe, "x, y" \n12",z\n', ["a/b", '"Big" Joe/x, y', '12"/z']),
    ],
)  # fmt: skip
def test_finding_the_table(content, expected):
    assert ["/".join(row) for row in grid(read(content))] == expected


def test_titles_are_not_dropped_in_silence():
    assert "row 3" in read("Wines\n\na,b\nx,y\n").notes[0]
    assert read("a,b\nx,y\n").notes == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", " ,\n\n", "is empty"),
        ("t.csv", "name,colour\n", "no rows"),
        ("t.csv", "Wines\nname,colour\n", "no rows"),
        ("t.csv", "name,colour\na,red\nb,blue,extra\n", "row 3 has more cells"),
        ("t.csv", "name,colour\na,red,1,2,3\nb,blue\nc,red\n", "row 2 has more cells"),
        ("t.csv", "a,b\n1,5,2,5\n3,5,4,5\n5,5,6,5\n", "row 2 has more cells"),
        ("t.csv", "name\nLee, J\nAl\nBo\nDoe, J\nCy\n", "row 2 has more cells"),
        ("t.csv", 'name,colour\na,red\nb,"blue\nc,red\n', "line 3 is never closed"),
        ("t.csv", 'name,colour\na,"red\nb,blue\nc,"red"\n', "line 2 is never closed"),
        ("t.csv", 'name,colour\na,"red', "line 2 is never closed"),
        ("t.csv", b"name\n\x81\xe9\n", "Save it as UTF-8"),
        ("t.csv", "name\nBel\n".encode("utf-16-le"), "NUL characters"),
        ("t.csv", "c," * 501 + "\nx\n", "500 columns"),
        ("t.json", "", "is empty"),
        ("t.json", "[]", "no rows"),
        ("t.json", "[1, 2]", "list of records"),
        ("t.json", '{"name": "Bel"}', "list of records"),
        ("t.json", '[{"a": 1}', "not valid JSON"),
        ("t.json", "[" * 10**5, "not valid JSON"),
        ("t.json", json.dumps([{f"c{k}": 1} for k in range(501)]), "500 columns"),
        ("t.json", '{"red": [{"a": 1}], "white": [{"a": 2}]}', "red, white. Choose one with --table"),
        ("t.jsonl", '{"a": 1}\n\n{"a":\n', "line 3 is not valid JSON"),
        ("t.jsonl", '{"a": 1}\n[1]\n', "line 2 must be a record"),
        ("t.xlsx", "name\nBel\n", "not a workbook"),
        ("t.db", "name\nBel\n" * 20, "not a database"),
        ("t.db", "", "is empty"),
        ("t.xls", "", "save it as .xlsx"),
        ("t.ods", "", "save it as .xlsx"),
        ("t.pdf", "", "Save it as .csv"),
    ],
    ids=lambda value: repr(value)[:30],
)  # fmt: skip
def test_refusals(name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_million_rows_with_blank_lines_between_them():
    content = "name\r\r\n" + "x\r\r\n" * 999_999 + "last\r\r\n"
    (column,) = read(content).columns
    assert (len(column.codes), column.texts[column.codes[-1]]) == (1_000_000, "last")
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read("name\n" + "x\n" * 1_000_001)


def test_a_long_cell():
    limit = csv.field_size_limit()
    assert grid(read(f'a,b\nx,"{"y" * (limit + 1)}"\n'))[1] == ["x", "y" * (limit + 1)]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("cell", ["CafÃ©", "±°™§¶ $$$ %%%", "# coding: cp1252 é", "東京 🍷"])
def test_utf8_is_never_read_as_windows_1252(cell):
    assert grid(read(f"name\n{cell}\n")) == [["name"], [cell]]


def test_windows_1252_with_one_late_accent():
    sheet = read(("name\n" + "x\n" * 9000 + "£5 é\n" + "x\n" * 500).encode("cp1252"))
    assert sheet.columns[0].texts == ["x", "£5 é"]
    assert "Windows-1252" in sheet.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ['"Big" Joe', "x", "y"],
        ['"12 inch', "x", "y"],
        ['"12 inch', "x", 'pipe 6"'],
        ['"Heroes"', "x", "y"],
        ['"Yes, sir"', '"Big" Joe', '"'],
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_quotes_in_a_tsv_are_text(cells, order):
    rows = [row[::order] for row in [["name", "size"], *([cell, "big"] for cell in cells)]]
    assert grid(read("\n".join(map("\t".join, rows)), "t.tsv")) == rows


def test_a_tsv_in_which_every_row_has_a_line_break():
    rows = [["name", "address", "size"], *([name, "1 Road\nTown", '6"'] for name in "abc")]
    assert grid(read(as_csv(rows, delimiter="\t"), "t.tsv")) == rows


def test_quotes_that_join_the_rows_of_a_csv_are_reported():
    assert "Lines 2 to 3" in read('a,b,c\nx,"12 inch,1\ny,6",2\nz,3,3\n').notes[0]


def test_json_values():
    sheet = read(
        """[{"price": 12.50, "open": true, "tags": ["a", 1.0, null], "zip": "007"},
            {"price": {"double": 70, "single": "40"}, "open": false, "tags": [], "zip": NaN},
            {"price": "12.50", "open": null, "tags": [{"k": 1, "v": "x"}, ["y"]], "zip": "\\ud83d"}]""",
        "t.json",
    )
    assert grid(sheet) == [
        ["price", "open", "tags", "zip", "price double", "price single"],
        ["12.50", "yes", "a, 1.0", "007", "", ""],
        ["", "no", "", "", "70", "40"],
        ["12.50", "", "k 1, v x; y", "?", "", ""],
    ]
    assert [values(sheet, place) for place in range(4)] == [
        [12.5, None, None],
        [True, False, None],
        [("a", "1.0"), None, None],
        [None, None, None],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", '{"id": "p", "n": 1}\n\n{"id": "q", "n": 2}\n'),
        ("t.json", '{"id": "p", "n": 1}\n{"id": "q", "n": 2}\n'),
        ("t.json", '{"p": {"n": 1}, "q": {"n": 2}}'),
        ("t.json", '{"p": {"id": "p", "n": 1}, "q": {"id": "q", "n": 2}}'),
        ("t.json", '{"count": 2, "wines": {"p": {"n": 1}, "q": {"n": 2}}}'),
        ("t.json", '{"fields": ["id"], "wines": [{"id": "p", "n": 1}, null, {}, {"id": "q", "n": 2}]}'),
        ("t.json", '{"meta": {"page": 1}, "data": {"wines": [{"id": "p", "n": 1}, {"id": "q", "n": 2}]}}'),
        ("t.json", '{"id": {"0": "p", "1": "q"}, "n": {"0": 1, "1": 2}}'),
        ("t.json", '{"id": {"3": "p", "7": "q"}, "n": {"3": 1, "7": 2}}'),
    ],
)  # fmt: skip
def test_json_layouts(name, content):
    assert grid(read(content, name)) == [["id", "n"], ["p", "1"], ["q", "2"]]


def test_json_keys():
    assert grid(read('{"p": {"id": 1}, "q": {"id": 2}}', "t.json"))[:2] == [["key", "id"], ["p", "1"]]  # fmt: skip
    assert grid(read('[{"a": null, "b": 1}, {"a": {"x": 2}}]', "t.json"))[0] == ["b", "a x"]
    assert grid(read('{"a": [{"n": 1}], "b": [{"n": 2}]}', "t.json", "b")) == [["n"], ["2"]]
    assert '"a" twice' in read('[{"a": 1, "a": 2}]', "t.json").notes[0]


def test_sqlite():
    path = database(
        "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, price, photo);"
        "CREATE VIEW sqliteitems AS SELECT price FROM t WHERE id > 1",
        [(1, 0.1 + 0.2, b"\x89PNG"), (2, "1.200", None), (3, 4.0, "none")],
    )
    sheet = read_sheet(path, "t")
    assert grid(sheet)[1:] == [["1", "0.3", ""], ["2", "1.200", ""], ["3", "4", "none"]]
    assert values(sheet, 1) == [0.1 + 0.2, None, 4]
    assert sheet.notes == ["Binary data (BLOBs) in photo was left out."]
    assert grid(read_sheet(path, "sqliteitems")) == [["price"], ["1.200"], ["4"]]
    with pytest.raises(InputError, match=r"several tables: t, sqliteitems\. "):
        read_sheet(path)
    with pytest.raises(InputError, match="Did you mean sqliteitems"):
        read_sheet(path, "sqliteitem")


def test_a_view_with_no_end():
    rows = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r"
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        read_sheet(database(f"CREATE VIEW v AS {rows}"))


@given(TABLES, st.sampled_from(",;|\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_any_cell_comes_back_from_delimited_text(rows, delimiter, quoting):
    if len(rows[0]) == 1:  # nothing else could tell its delimiter from its text
        quoting = csv.QUOTE_ALL
    assert grid(read(as_csv(rows, delimiter=delimiter, quoting=quoting))) == as_written(rows)


@given(TABLES)
def test_any_cell_comes_back_from_json(rows):
    records = [dict(zip(rows[0], row)) for row in rows[1:]]
    assert grid(read(json.dumps(records), "t.json")) == as_written(rows)
    lines = "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    assert grid(read(lines, "t.jsonl")) == as_written(rows)


@given(TABLES)
def test_any_cell_comes_back_from_sqlite(rows):
    path = database(f"CREATE TABLE t ({', '.join(rows[0])})", rows[1:])
    assert grid(read_sheet(path)) == as_written(rows)


@given(
    delimiter=st.sampled_from(",;|\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    titles=st.lists(st.sampled_from([[], ["Wines"], ["Cellar, 2024"], ["Printed:", "May"]]), max_size=3),
    between=st.sampled_from([[], [[]], [[""] * 4], [WINES[0]]]),
    margin=st.sampled_from([[], [""]]),
    padded=st.booleans(),
)  # fmt: skip
def test_as_people_save_it(delimiter, encoding, ending, quoting, titles, between, margin, padded):
    rows = [*titles, *WINES[:2], *between, *WINES[2:]]
    rows = [margin + row + [""] * (4 - len(row) if padded else 0) + margin for row in rows]
    content = as_csv(rows, delimiter=delimiter, quoting=quoting).replace("\r\n", ending)
    assert grid(read(content.encode(encoding))) == WINES
