import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import openpyxl
import pytest
from wordy_user import talk_in_words

import gpdial
from gpdial.ontology.importing.importer import Choices, import_table
from gpdial.ontology.importing.numbers import read_numbers
from gpdial.ontology.importing.tables import read_table
from gpdial.ontology.pydial_format.writer import write_domain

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


def imported(content=None, name="wines.csv", **choices):
    if content is not None:
        Path(name).write_bytes(content.encode())
    return import_table(read_table(Path(name)), "Wines", Choices(**choices))[0]


@pytest.fixture
def wines():
    return imported(as_csv([HEADER, *ROWS]))


def test_what_is_chosen(wines):
    assert (wines.entity_type, wines.constraint_slots) == (
        "wine",
        ("colour", "organic", "pricerange", "region"),
    )
    assert set(wines.requestable) - set(wines.constraint_slots) == {"name", "price", "tastingnotes"}
    by_price = sorted(wines.entities, key=lambda entity: float(entity["price"]))
    assert [entity["pricerange"] for entity in by_price] == ["cheap"] * 14 + ["moderate"] * 14 + [
        "expensive"
    ] * 14
    write_domain(wines, Path())
    loaded = gpdial.load_domain("Wines")
    assert (loaded.entities, loaded.words) == (wines.entities, wines.words)


def untidy(row, number):
    spelt = [
        str(cell).upper().replace("Ô", "O") if number % 5 == 0 else f" {cell}  "
        for cell in row[2:4]
    ]
    return [*row[:2], *spelt, *row[4:]]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + as_csv([HEADER, *ROWS], delimiter=";"),
        "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
        as_csv([HEADER, *ROWS], delimiter="\t", lineterminator="\n"),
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
        as_csv(
            [
                [f" {cell.upper()} " for cell in HEADER],
                *(untidy(row, n) for n, row in enumerate(ROWS)),
            ]
        ),
    ],
    ids=["semicolons", "excel", "tabs", "title", "margins", "case"],
)
def test_as_people_save_it(content, wines):
    assert imported(content).entities == wines.entities


def test_decimal_commas(wines):
    rows = [[*row[:4], f"{row[4]:.2f} €".replace(".", ","), *row[5:]] for row in ROWS]
    assert imported(as_csv([HEADER, *rows], delimiter=";")).fingerprint == wines.fingerprint
    assert read_numbers(["$1,200", "$950"], "price", None) == {"$1,200": 1200, "$950": 950}
    assert read_numbers(["1.200", "950"], "price", ",") == {"1.200": 1200, "950": 950}
    with pytest.raises(gpdial.InputError, match="--decimal"):
        read_numbers(["1.200", "950"], "price", None)


def test_numbers_as_spreadsheets_leave_them():
    cells = ["1.5e+02", "\uff11\uff12", "#div/0!", *map(str, range(10))]
    assert read_numbers(cells, "price", None) == {"1.5e+02": 150, "\uff11\uff12": 12} | {
        str(n): n for n in range(10)
    }


def test_other_formats(wines):
    book = openpyxl.Workbook()
    for row in [["My cellar"], [], HEADER, *ROWS]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save("wines.xlsx")
    Path("wines.json").write_text(json.dumps([dict(zip(HEADER, row)) for row in ROWS]))
    with closing(sqlite3.connect("wines.db")) as database, database:
        database.execute(f"CREATE TABLE cellar ({', '.join(map(repr, HEADER))})")
        database.executemany("INSERT INTO cellar VALUES (?, ?, ?, ?, ?, ?, ?)", ROWS)
    for name in ("wines.xlsx", "wines.json", "wines.db"):
        assert imported(name=name).fingerprint == wines.fingerprint, name


def test_multiwoz_records():
    records = [
        {"id": str(n), "name": f"house {n}", "type": ["hotel", "guesthouse"][n % 2], "location": [52.1, n], "pricerange": ["cheap", "?", "moderate"][n % 3],
         "price": {"single": str(40 + n)}, "takesbookings": "yes"}
        for n in range(12)
    ]  # fmt: skip
    domain = imported(json.dumps(records), "hotel_db.json")
    assert domain.constraint_slots == ("kind", "pricerange")
    assert (domain.entities[1]["price"], domain.values["pricerange"]) == (
        "single 41",
        ("cheap", "moderate"),
    )


def test_headings_and_cells_stay_text(pydial):
    nasty = "x'); DROP TABLE Wines; --"
    rows = [
        ["name", "order", f'a"b {nasty}'],
        *([f"{nasty}{n}", n % 2 * "a" + "b", nasty * (1 + n % 2)] for n in range(8)),
    ]
    Path("odd.csv").write_text(as_csv(rows))
    assert pydial("domain", "import", "odd.csv", "--name=Wines").returncode == 0
    domain = gpdial.load_domain("Wines")
    assert domain.constraint_slots == ("ab" + "xdroptablewines", "ordervalue")
    assert domain.entities[0]["name"] == f"{nasty}0".lower()


@pytest.mark.parametrize(
    ("content", "choices", "message"),
    [
        ("", {}, "is empty"),
        ("name,colour\n", {}, "no rows"),
        ("name,colour\na,red\nb,blue,extra\n", {}, "row 3"),
        ("name,colour,Colour\na,red,red\n", {}, "two columns"),
        ("name,colour\na,red\nb,blue\n", {}, "--slots"),
        ('name,colour\na,red\nb,"blue\nc,red\n', {}, "never closed"),
        ("name,colour\na,red\nb,blue\n", {"searchable": ["color"]}, "Did you mean colour?"),
    ],
)
def test_refusals(content, choices, message):
    with pytest.raises(gpdial.InputError, match=message):
        imported(content, **choices)


def test_talking_to_an_imported_domain(wines):
    bot = gpdial.Bot(gpdial.generic_policy(wines))
    assert talk_in_words(bot, wines, 300)[0] >= 0.95
    dialogue = bot.open(0)
    reply = dialogue.say("an organic rose from the rhone, under 12 euros")
    assert set(reply.belief.accepted) == {
        ("organic", "1"),
        ("colour", "rosé"),
        ("region", "rhône"),
        ("pricerange", "cheap"),
    }
    assert "Rhône" in reply.text


def test_the_commands(pydial):
    Path("wines.csv").write_text(as_csv([HEADER, *ROWS]))
    command = ["domain", "import", "wines.csv", "--name=Wines", "--root=cellar"]
    assert "searched: yes or no" in pydial(*command).stdout
    assert "--replace" in pydial.refusal(*command)
    chosen = json.loads(
        pydial(
            *command,
            "--replace",
            "--slots=Region,price",
            "--ignore=Organic",
            "--type=bottle",
            "--json",
        ).stdout
    )
    assert (chosen["type"], chosen["constraint_slots"]) == ("bottle", ["pricerange", "region"])
    assert "organic" not in chosen["requestable"]
    assert "42 rows" in pydial("domain", "check", "Wines", "--root=cellar").stdout
    assert "Wines" in pydial("domain", "list", "--root=cellar").stdout
    Path("cellar/ontology/ontologies/Wines-words.json").write_text(
        '{"synonyms": {"region": {"loir": ["x"]}}}'
    )
    assert "Did you mean loire?" in pydial.refusal("domain", "check", "Wines", "--root=cellar")
