"""From a table to a domain. The tables are made up, and their types are model-labelled."""

import csv
import io
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordy_user import talk_in_words

import gpdial
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain

HEADER = ["ID", "Wine Name", "Region", "Colour", "Price", "Organic", "Tasting notes"]


rng = Random(0)


ROWS = [
    [
        number + 1,
        f"Château {first}{last}",
        rng.choice(["Rhône", "Loire", "Alsace", "Jura", "Savoie"]),
        rng.choice(["Red", "White", "Rosé"]),
        rng.randrange(600, 4000) / 100,
        rng.choice(["yes", "no"]),
        f"Plums, oak; batch {number}",
    ]
    for number, (first, last) in enumerate(
        (a, b)
        for a in ("Bel", "Mont", "Ver", "Cor", "Sau", "Pra")
        for b in ("lac", "gnan", "vigne", "tour", "deaux", "nesse", "quet")
    )
]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def untidy(row, number):
    spelt = [
        str(cell).upper().replace("Ô", "O") if number % 5 == 0 else f" {cell}  "
        for cell in row[2:4]
    ]
    return [*row[:2], *spelt, *row[4:]]


NAN = float("nan")
FOLDER = Path("ontology/ontologies")


def run(rows=None, file="wines.csv", name="Wines", replace=True, **choices):
    if rows is not None:
        Path(file).write_bytes((rows if isinstance(rows, str) else as_csv(rows)).encode())
    return import_domain(Path(file), name, Choices(**choices), Path(), replace)


def column(heading, cells, **choices):
    """As it is read back, from a table that also has names and a category."""
    rows = [[f"Thing {chr(65 + n)}", ["north", "south"][n % 2], x] for n, x in enumerate(cells)]
    run([["name", "area", heading], *rows], **choices)
    return list(gpdial.load_domain("Wines").table.columns.values())[2]


def meaning(domain):
    columns = domain.table.columns.values()
    return domain.fingerprint, [
        (x.slot, x.type, None if x.numbers is None else x.by_row.tolist()) for x in columns
    ]


@pytest.fixture
def wines():
    run([HEADER, *ROWS])
    return gpdial.load_domain("Wines")


def test_what_is_chosen(wines):
    assert (wines.entity_type, wines.constraint_slots) == (
        "wine",
        ("colour", "organic", "pricerange", "region"),
    )
    assert [x.type for x in wines.table.columns.values()] == [
        "code",
        "text",
        "category",
        "category",
        "number",
        "yes/no",
        "text",
    ]
    by_price = sorted(wines.entities, key=lambda entity: float(entity["price"]))
    assert [x["pricerange"] for x in by_price] == ["cheap"] * 14 + ["moderate"] * 14 + [
        "expensive"
    ] * 14
    assert wines.table.cells(3) == dict(zip(HEADER, map(str, ROWS[3])))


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


@pytest.mark.parametrize(
    ("last", "kept"),
    [
        (["Total", "", "12"], False),
        (["Total", "cleaner", "12"], True),
        (["Prices as of May 2024"], False),
        (["Duster"], True),
    ],
)
def test_totals_and_notes_are_told_from_products(last, kept):
    made = run(
        [
            ["name", "kind", "price"],
            ["Mop", "tool", "5"],
            ["Total", "cleaner", "3"],
            ["Soap", "cleaner", "4"],
            last,
        ]
    )
    assert (made.domain.size, bool(made.notes)) == (3 + kept, not kept)


def test_every_row_is_kept_whatever_its_name():
    domain = run(
        [
            ["name", "town"],
            ["Costa", "Ely"],
            ["Costa", "Hull"],
            ["", "Ely"],
            ["None", "Ely"],
            ["Costa", "Hull"],
        ]
    ).domain
    assert domain.values["name"] == ("costa", "costa #2", "wine #3", "none #4", "costa #5")
    assert [domain.table.cells(row)["name"] for row in range(5)] == [
        "Costa",
        "Costa",
        "",
        "None",
        "Costa",
    ]


def test_only_what_a_customer_could_answer_is_asked():
    rng, header = (
        Random(0),
        [
            "Model",
            "Type",
            "Min.Price",
            "Price",
            "Rev.per.mile",
            "Man.trans.avail",
            "Doors",
            "Length",
        ],
    )
    rows = [
        [
            f"Car{chr(97 + n)}",
            rng.choice(["Van", "Small"]),
            9 + n,
            10 + n,
            2000 + 7 * n,
            rng.choice(["Yes", "No"]),
            rng.choice([3, 5]),
            150 + n,
        ]
        for n in range(20)
    ]
    domain = run([header, *rows]).domain
    assert (domain.constraint_slots, domain.binned) == (
        ("doors", "kind", "pricerange"),
        {"pricerange": "price"},
    )
    assert domain.search((("revpermile", "2007"), ("mantransavail", "dontcare"))).size == 1


@pytest.mark.parametrize(
    "rows",
    [
        [["office", "extension"], ["payroll", 201], ["reception", 202]],
        [["website", "fee"], ["club.example", "ten pounds"]],
        [["colour", "size"], ["red", "S"], ["red", "M"], ["blue", "S"], ["blue", "S"]],
        [["name", "tags"], ["a", "red, big"], ["b", "big"], ["c", "old, red"], ["d", "big, old"]],
        [["name"], ["a"], ["b"]],
    ],
    ids=["directory", "one row", "no names", "tags", "one column"],
)
def test_odd_tables_serve_simulated_users(rows):
    domain = run(rows).domain
    assert gpdial.evaluate(gpdial.generic_policy(domain), 50, "env1").success > 0.9


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + as_csv([HEADER, *ROWS], delimiter=";"),
        as_csv(
            [
                ["My cellar, 2024"],
                [],
                HEADER,
                [],
                *ROWS[:9],
                [""] * 7,
                HEADER,
                *ROWS[9:],
                ["Checked in May"],
            ]
        ),
        as_csv([["", *row, ""] for row in [HEADER, *ROWS]]),
        as_csv([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
        as_csv(
            [
                [f" {cell.upper()} " for cell in HEADER],
                *(untidy(row, n) for n, row in enumerate(ROWS)),
            ]
        ),
        as_csv(
            [HEADER, *([*x[:4], f"{x[4]:.2f} €".replace(".", ","), *x[5:]] for x in ROWS)],
            delimiter=";",
        ),
        as_csv(
            [
                HEADER,
                *([*x[:5], {"yes": "x", "no": ""}[x[5]], x[6]] for x in ROWS),
                ["", "Total", "", "", 9],
            ]
        ),
    ],
    ids=["semicolons", "title", "margins", "index", "case", "decimal commas", "marks and totals"],
)
def test_as_people_save_it(content, wines):
    assert meaning(run(content).domain) == meaning(wines)


def test_other_formats(wines):
    book = openpyxl.Workbook()
    for row in [["My cellar"], [], HEADER, *ROWS]:
        book.active.append(row)
    book.save("wines.xlsx")
    Path("wines.json").write_text(json.dumps([dict(zip(HEADER, row)) for row in ROWS]))
    with closing(sqlite3.connect("wines.db")) as database, database:
        database.execute(f"CREATE TABLE cellar ({', '.join(map(repr, HEADER))})")
        database.executemany("INSERT INTO cellar VALUES (?, ?, ?, ?, ?, ?, ?)", ROWS)
    for file in ("wines.xlsx", "wines.json", "wines.db"):
        assert meaning(run(file=file).domain) == meaning(wines), file


PIECES = [
    "1",
    "007",
    ".",
    ",",
    " ",
    "k",
    "£",
    "%",
    "NA",
    "none",
    "Total",
    "yes",
    "Mon",
    ":30",
    "/",
    '"',
    "'",
    ";",
    "é",
    "=",
    "-",
    "\\",
    "e9",
]


@given(
    st.lists(
        st.tuples(*[st.lists(st.sampled_from(PIECES), max_size=4).map("".join)] * 2),
        min_size=1,
        max_size=8,
    )
)
def test_any_cell_comes_back_as_written(cells):
    rows = [
        ["first", "x", "5"],
        *([name.strip(), "x", cell.strip()] for name, cell in cells),
        ["last", "x", "6"],
    ]
    run(as_csv([["name", "kind", "price"], *rows], quoting=csv.QUOTE_ALL), decimal=".")
    table = gpdial.load_domain("Wines").table
    assert [list(table.cells(row).values()) for row in range(len(table))] == rows


def test_headings_and_cells_stay_text(pydial):
    nasty = "x'); DROP TABLE Wines; --"
    rows = [
        ["name", "order", f'a"b {nasty}'],
        *([f"{nasty}{n}", n % 2 * "a" + "b", "\x1b[31m" + nasty * (n % 2)] for n in range(8)),
    ]
    Path("odd.csv").write_text(as_csv(rows))
    done = pydial("domain", "import", "odd.csv", "--name=Wines", "--slots=order")
    assert (done.returncode, "\x1b" in done.stdout) == (0, False)
    domain = gpdial.load_domain("Wines")
    assert domain.requestable == ("name", "ordervalue", "abxdroptablewines")
    assert domain.entities[0]["name"] == f"{nasty}0".lower()


@pytest.mark.parametrize(
    ("content", "choices", "message"),
    [
        ("name,colour,Colour\na,red,red\n", {}, "two columns"),
        ("name,colour\na,red\nb,blue\n", {"asked": ["color"]}, "Did you mean colour?"),
        ("name,colour\na,red\n", {"booking": "people:cuont"}, "Did you mean count?"),
        ("name,colour\na,red\n", {"booking": "seat:choice"}, "one|other"),
        (
            as_csv([["name", *(f"c{n}" for n in range(31))], ["a"] * 32, ["b"] * 32]),
            {"asked": [f"c{n}" for n in range(31)]},
            "limit of 30",
        ),
    ],
)
def test_refusals_write_nothing(content, choices, message):
    with pytest.raises(gpdial.InputError, match=message):
        run(content, **choices)
    assert not FOLDER.exists()


def test_pydials_two_files_hold_the_same_domain_and_edits_to_them_count(wines):
    rules = json.loads((FOLDER / "Wines-rules.json").read_text())
    (FOLDER / "Wines-rules.json").write_text(json.dumps(rules))
    again = gpdial.load_domain("Wines")
    assert (again.fingerprint, again.entities) == (wines.fingerprint, wines.entities)
    (FOLDER / "Wines-rules.json").write_text(json.dumps(rules | {"system_requestable": ["colour"]}))
    edited = gpdial.load_domain("Wines")
    assert (edited.constraint_slots, edited.table.cells(0)) == (("colour",), wines.table.cells(0))
    with closing(sqlite3.connect(FOLDER / "Wines-dbase.db")) as database, database:
        database.execute("UPDATE Wines SET price = '999'")
    assert gpdial.load_domain("Wines").table.columns["price"].span == (999, 999)


def test_an_update_keeps_words_flags_and_identities():
    run(
        [HEADER, *ROWS],
        entity_type="bottle",
        asked=["Region", "Organic"],
        ignored=["Tasting notes"],
        booking="bottles:count",
    )
    words = '{"synonyms": {"region": {"jura": ["the hills"], "loire": ["the river"]}}, "slots": {"organic": {"label": "bio"}}}'
    (FOLDER / "Wines-words.json").write_text(words)
    rows = [
        [*row[:5], "Vintage" if row is HEADER else 2020, row[6]]
        for row in [HEADER, *ROWS[::-1]]
        if row[2] != "Jura"
    ]
    gone = [row[1] for row in ROWS if row[2] == "Jura"]
    rows[1][1], rows[2][4] = "Renamed", 99
    made = run([*rows, [77, "New", "Loire", "Red", 5, 2021, ""]])
    assert made.changes == (["New"], gone, ["Renamed", rows[2][1]], ["Vintage"], ["Organic"], [])
    assert "region jura" in made.notes[0]
    domain = gpdial.load_domain("Wines")
    assert domain.table.ids.tolist() == [*(row[0] for row in rows[1:]), 43]
    assert (domain.entity_type, domain.constraint_slots, domain.words.booking) == (
        "bottle",
        ("region",),
        {"bottles": "count"},
    )
    assert ("tastingnotes" in domain.requestable, domain.words.synonyms) == (
        False,
        {"region": {"loire": ["the river"]}},
    )
    assert (FOLDER / "Wines-words.json").read_text() == words
    assert run([HEADER, *ROWS]).domain.words.synonyms["region"]["jura"] == ["the hills"]
    assert 43 not in gpdial.load_domain("Wines").table.ids


@pytest.mark.parametrize("renames", [0, 1])
def test_an_update_that_dies_leaves_one_version_whole(renames, wines, monkeypatch):
    rename, left = os.replace, iter(range(renames))
    monkeypatch.setattr(Path, "replace", lambda *paths: next(left) or rename(*paths))
    with pytest.raises(RuntimeError):
        run([["name", "grape"], ["One", "syrah"], ["Two", "gamay"], ["Three", "gamay"]])
    domain = gpdial.load_domain("Wines")
    assert (domain.size, domain.constraint_slots) == [
        (42, wines.constraint_slots),
        (3, ("grape",)),
    ][renames]


def test_talking_to_an_imported_domain(wines):
    bot = gpdial.Bot(gpdial.generic_policy(wines))
    # PyDial's user insists on the first row that it hears of, so it needs the bot that asks first.
    (asking := gpdial.generic_policy(wines)).take_catalogue(None)
    assert talk_in_words(gpdial.Bot(asking), wines, 300)[0] >= 0.95
    reply = bot.open(0).say("an organic rose from the rhone, under 12 euros")
    fitting = [
        row[1] for row in ROWS if row[2:4] == ["Rhône", "Rosé"] and row[4] < 12 and row[5] == "yes"
    ]
    assert reply.matches == len(fitting)
    assert "Rhône" in reply.text


def test_the_commands(pydial):
    Path("wines.csv").write_text(as_csv([HEADER, *ROWS]))
    command = ["domain", "import", "wines.csv", "--name=Wines", "--root=cellar"]
    assert "yes/no" in pydial(*command).stdout
    assert "--replace" in pydial.refusal(*command)
    assert "Did you mean number?" in pydial.refusal(*command, "--column=Price=numbr")
    flags = "--replace", "--slots=Region,price", "--ignore=Organic", "--type=bottle", "--json"
    chosen = json.loads(pydial(*command, *flags).stdout)
    assert (chosen["type"], chosen["constraint_slots"]) == ("bottle", ["pricerange", "region"])
    assert chosen["changes"]["columns_removed"] == ["Organic"]
    assert "Columns added: Organic." in pydial(*command, "--replace", "--afresh").stderr
    assert "42 rows" in pydial("domain", "check", "Wines", "--root=cellar").stdout
    assert "Wines" in pydial("domain", "list", "--root=cellar").stdout
    Path("cellar/ontology/ontologies/Wines-words.json").write_text(
        '{"synonyms": {"region": {"loir": ["x"]}}}'
    )
    assert "Did you mean loire?" in pydial.refusal("domain", "check", "Wines", "--root=cellar")


def test_a_crore_among_lakhs():
    assert column("Price", ["8.61 Lakh", "1.2 Cr", "95 Lakh"]).by_row.tolist() == [
        861e3,
        12e6,
        95e5,
    ]


def test_one_stray_cell_gives_no_unit():
    assert column("Reviews", [*map(str, range(100, 124)), "3.0M"]).unit == ""
