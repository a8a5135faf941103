"""From a table to a domain. The tables are made up, and their types are model-labelled."""

import csv
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sheets import as_csv
from wine_list import HEADER, ROWS, run
from wordy_user import talk_in_words

import gpdial


def untidy(row, number):
    spelt = [
        str(cell).upper().replace("Ô", "O") if number % 5 == 0 else f" {cell}  "
        for cell in row[2:4]
    ]
    return [*row[:2], *spelt, *row[4:]]


FOLDER = Path("ontology/ontologies")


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
