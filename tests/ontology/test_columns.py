"""The type and the meaning of each column. The cells are made up, and model-labelled."""

import json
from itertools import product

import dateutil.parser
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wine_list import run

import gpdial
from gpdial.ontology.columns.column import Column, ColumnType, search_words
from gpdial.ontology.columns.times import MONTH_NAMES, read_date

NAN = float("nan")


def column(heading, cells, **choices):
    """As it is read back, from a table that also has names and a category."""
    rows = [[f"Thing {chr(65 + n)}", ["north", "south"][n % 2], x] for n, x in enumerate(cells)]
    run([["name", "area", heading], *rows], **choices)
    return list(gpdial.load_domain("Wines").table.columns.values())[2]


# fmt: off
@pytest.mark.parametrize(
    ("heading", "cells", "unit", "numbers"),
    [
        ("price", "950|1.2k|800|2K|1.5m", "", [950, 1200, 800, 2000, 1.5e6]),
        ("price", "80p|£1.20|2.50|95p", "£", [0.8, 1.2, 2.5, 0.95]),
        ("Rent", "£1,200|£950|£12,500.50", "£", [1200, 950, 12500.5]),
        ("Preis", "1.200,50 €|950 €|7,5 €", "€", [1200.5, 950, 7.5]),
        ("cost", "Rs. 1,20,000|Rs. 999|₹5", "₹", [120000, 999, 5]),
        ("fee", "POA|Free|#DIV/0!|$5|$8|", "$", [NAN, 0, NAN, 5, 8, NAN]),
        ("price", "£5|£6|£7|£8|£9|$4", "£", [5, 6, 7, 8, 9, NAN]),
        ("rent", "£900 pcm|£950/month|£800 per month|£700 pcm|£200 pw", "£", [900, 950, 800, 700, NAN]),
        ("Price (£k)", "12.5|300|45", "£", [12500, 300000, 45000]),
        ("fare", "23.60 pounds|4.40 pounds", "£", [23.6, 4.4]),
        ("storage", "8GB|1 TB|512 gb|256GB", "GB", [8, 1024, 512, 256]),
        ("weight", "900 g|1.5 kg|2kg", "kg", [0.9, 1.5, 2]),
        ("Weight (kg)", "1.250|0.900|2.500", "kg", [1.25, 0.9, 2.5]),
        ("screen", '15.6"|13 inch|14"', "inches", [15.6, 13, 14]),
        ("height", "5m|12 m|80 cm", "m", [5, 12, 0.8]),
        ("duration", "1h 30m|45 min|2 hours|50m", "minutes", [90, 45, 120, 50]),
        ("warranty", "1 year|2 years|6 months", "years", [1, 2, 0.5]),
        ("seats", "4 seats|1 seat|7 seats", "seats", [4, 1, 7]),
        ("discount", "15%|5 %|-2.5%", "%", [15, 5, -2.5]),
        ("sold", "1.5e+02|\uff11\uff12|1.2e+006|1 200", "", [150, 12, 1.2e6, 1200]),
        ("volume", "0.75 l|1.5 l|0,33 l", "l", [0.75, 1.5, 0.33]),
        ("year", "1999|2004|n/a", "", [1999, 2004, NAN]),
    ],
)
def test_numbers(heading, cells, unit, numbers):
    found = column(heading, cells.split("|"))
    assert (found.type, found.unit) == ("number", unit)
    np.testing.assert_allclose(found.by_row, numbers)
    assert [found.text(row) for row in range(len(numbers))] == cells.split("|")


@pytest.mark.parametrize(
    ("heading", "cells", "kind", "meant"),
    [
        ("mobile", "07700 900100|07700 900107|+44 7700 900114", "code", None),
        ("contact", "555-010-1234|(555) 010 9999|555.010.7777", "code", None),
        ("stock item", "007|012|345|1001", "code", None),
        ("zip", "90210|10001|10001", "code", None),
        ("where", "52.1963, 0.1987|52.1963, 0.1987|52.2, 0.12", "code", None),
        ("Latitude", "52.19|52.2|52.21", "code", None),
        ("more", "https://a.example/1|www.b.example", "code", None),
        ("Mobile data", "5 GB|10 GB|5 GB", "number", [5, 10, 5]),
        ("cuisine", "Italian, Pizza|Thai|Italian|Thai; Vegan", "tags", [["italian", "pizza"], ["thai"], ["italian"], ["thai", "vegan"]]),
        ("extras", "['wifi', 'pool']|[]|['pool']", "tags", [["wifi", "pool"], [], ["pool"]]),
        ("place", "Leeds, UK|York, UK|Leeds, UK|Lyon, France|York, UK", "category", [["leeds, uk"], ["york, uk"], ["leeds, uk"], ["lyon, france"], ["york, uk"]]),
        ("vegan", "yes||yes|", "yes/no", [["1"], ["0"], ["1"], ["0"]]),
        ("wifi", "x||X|", "yes/no", [["1"], ["0"], ["1"], ["0"]]),
        ("garden", "Y|N||NA", "yes/no", [["1"], ["0"], [], []]),
        ("region", "NA|EU|NA|APAC", "category", [["na"], ["eu"], ["na"], ["apac"]]),
        ("colour", "NA|red|Red|any", "category", [[], ["red"], ["red"], ["any"]]),
        ("airbags", "None|Driver|None|Both", "category", [["none"], ["driver"], ["none"], ["both"]]),
        ("leaves", "7:10|09:40|4:25 pm|noon|24:08", "time", [430, 580, 985, 720, 1448]),
        ("day", "Mon|friday|Sat & Sun|Fri-Mon", "weekday", [["monday"], ["friday"], ["saturday", "sunday"], ["friday", "saturday", "sunday", "monday"]]),
        ("opened", "2024-03-05|5 March 2024|Mar 6, 2024|2024-03-07T10:00:00Z", "date", [738950, 738950, 738951, 738952]),
        ("opened", "05/03/2024|13/03/2024", "date", [738950, 738958]),
        ("opened", "3/5/24|3/13/24", "date", [738950, 738958]),
        ("opened", "05/03/2024|06/03/2024", "text", None),
        ("notes", "Warm and dry, with a hood for the hills|Light enough to run in, and packs small", "text", None),
    ],
)
def test_other_types(heading, cells, kind, meant):
    found = column(heading, cells.split("|"))
    assert found.type == kind
    if meant:
        by_text = found.members or found.numbers.tolist()
        assert [by_text[code] for code in found.codes] == meant
    assert found.slot not in gpdial.load_domain("Wines").constraint_slots or kind not in ("code", "text")
# fmt: on


def test_what_could_be_read_two_ways_is_never_guessed():
    with pytest.raises(gpdial.InputError, match=r"1\.200 could be 1\.2 or 1200.*--decimal"):
        column("price", ["1.200", "950"])
    assert column("price", ["1.200", "950"], decimal=",").by_row.tolist() == [1200, 950]
    rows = [
        ["name", "price", "weight", "on"],
        ["a", "1.200", "1,5", "05/03/2024"],
        ["b", "950", "2", "06/03/2024"],
    ]
    made = run(rows, name="Others")
    assert made.domain.table.columns["price"].by_row.tolist() == [1200, 950]
    assert "--dates dmy" in made.notes[0]
    assert run(name="Others", dates="dmy").domain.table.columns["onvalue"].span == (738950, 738951)


def test_an_owner_may_say_what_a_column_is():
    assert column("floor", ["1", "2", "3"], types={"Floor": "category"}).members == [
        ["1"],
        ["2"],
        ["3"],
    ]
    assert column("floor", ["1", "2", "3"]).type == "category"
    assert column("floor", ["1", "2", "3"], types={"floor": "auto"}).type == "number"
    with pytest.raises(gpdial.InputError, match="No cell of floor can be read as date"):
        column("floor", ["1", "2", "3"], types={"floor": "date"})


def test_a_number_that_the_file_typed_is_not_read_again():
    records = [{"name": name, "price": price} for name, price in zip("abc", [1.125, 950, 2.375])]
    assert run(json.dumps(records), "t.json", decimal=",").domain.table.columns["price"].span == (
        1.125,
        950,
    )
    book = openpyxl.Workbook()
    for row in [["name", "zip", "off"], ["a", 2134, 0.15], ["b", 90210, 0.075]]:
        book.active.append(row)
    for row in (2, 3):
        book.active.cell(row, 2).number_format, book.active.cell(row, 3).number_format = (
            "00000",
            "0%",
        )
    book.save("t.xlsx")
    table = run(file="t.xlsx").domain.table
    assert (table.cells(0), table.columns["off"].span) == (
        {"name": "a", "zip": "02134", "off": "15%"},
        (7.5, 15),
    )


def test_a_crore_among_lakhs():
    assert column("Price", ["8.61 Lakh", "1.2 Cr", "95 Lakh"]).by_row.tolist() == [
        861e3,
        12e6,
        95e5,
    ]


def test_one_stray_cell_gives_no_unit():
    assert column("Reviews", [*map(str, range(100, 124)), "3.0M"]).unit == ""


@pytest.mark.parametrize("form", ["{d} {m} {y}", "{d:02}-{m}-{y}", "{d}th {m} {y}", "{m} {d}, {y}", "{m} {d}st {y}"])  # fmt: skip
def test_dates_in_words_are_read_as_dateutil_reads_them(form):
    for month, day, year in product(MONTH_NAMES, (1, 12, 29, 31), (1999, 2024)):
        text = form.format(d=day, m=month.title(), y=year)
        try:
            expected = dateutil.parser.parse(text).toordinal()
        except ValueError:
            expected = None
        assert read_date(text) == expected, text


@given(st.lists(st.text("aAsé\u0301Σ1 \n\xa0'-,", max_size=15), min_size=1, max_size=6))
def test_the_index_of_words_has_those_of_each_text(texts):
    own = Column("Notes", "notes", ColumnType.TEXT, texts, np.arange(len(texts)))
    indexed = {(word, at) for word, places in own.word_index.items() for at in places.tolist()}
    assert indexed == {(word, at) for at, text in enumerate(texts) for word in search_words(text)}
