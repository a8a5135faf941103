"""Generated tables and wishes, against SQL that shares no code with the bot."""

import csv
import sqlite3
import tempfile
from functools import cache
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

import gpdial
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain

COLOURS, TAGS = ["red", "green", "blue", "black"], ["jazz", "folk", "opera", "punk"]
WORDS = ["velvet", "walnut", "copper", "linen"]
HEADINGS = ["Name", "Colour", "Genres", "Heated", "Price", "Opens", "Description", "SKU"]


@cache
def shop(seed):
    """Names repeat, and one cell in ten is blank."""
    rng = Random(seed)
    rows = [
        [
            f"{rng.choice(['Alder', 'Birch', 'Cedar'])} {rng.choice(['Hall', 'Barn', 'Mill'])}",
            *(
                cell * (rng.random() > 0.1)
                for cell in (
                    rng.choice(COLOURS).title(),
                    ", ".join(rng.sample(TAGS, rng.randint(1, 3))),
                    rng.choice(["Yes", "No"]),
                    f"£{rng.randint(1, 20) * 5}.00",
                    f"{rng.randint(6, 20):02}:30",
                )
            ),
            "A fine room that is done out in {} and some {}".format(*rng.sample(WORDS, 2)),
            f"SKU-{1000 + number}",
        ]
        for number in range(rng.randint(25, 80))
    ]
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "t.csv")).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADINGS, *rows])
        import_domain(path, "Rooms", Choices(), Path(folder))
        domain = gpdial.load_domain("Rooms", Path(folder))
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute(
        f"CREATE TABLE t ({', '.join(HEADINGS)}, cost AS (nullif(substr(Price, 2), '') + 0))"
    )
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(HEADINGS))})", rows)
    return gpdial.Bot(gpdial.generic_policy(domain)), database


def wish(*forms):
    """Its words, its act and its SQL, with the same values in each."""
    values = st.tuples(
        st.permutations(COLOURS), st.permutations(TAGS), st.sampled_from(WORDS),
        st.integers(1, 21), st.integers(10, 20),
    )  # fmt: skip
    return st.tuples(st.sampled_from(forms), values).map(
        lambda x: [
            form.format(
                c=x[1][0], t=x[1][1], w=x[1][2], n=5 * x[1][3], m=5 * x[1][3] + 30, h=x[1][4]
            )
            for form in x[0]
        ]
    )


WISHES = {
    "colour": wish(
        ("{c[0]}", "colour={c[0]}", "lower(Colour) = '{c[0]}'"),
        ("{c[0]} or {c[1]}", "colour={c[0]}|{c[1]}", "lower(Colour) IN ('{c[0]}', '{c[1]}')"),
        ("not {c[0]}", "colour!={c[0]}", "lower(Colour) != '{c[0]}'"),
    ),
    "genres": wish(
        ("{t[0]} and {t[1]}", 'genres="{t[0]}"&"{t[1]}"', "instr(Genres, '{t[0]}') AND instr(Genres, '{t[1]}')"),
        ("{t[0]} or {t[1]}", "genres={t[0]}|{t[1]}", "instr(Genres, '{t[0]}') OR instr(Genres, '{t[1]}')"),
        ("no {t[0]}", "genres!={t[0]}", "NOT instr(Genres, '{t[0]}')"),
    ),
    "heated": wish(("heated", "heated=1", "Heated = 'Yes'"), ("not heated", "heated=0", "Heated = 'No'")),
    "price": wish(
        ("under £{n}", "price<{n}", "cost < {n}"),
        ("no more than {n} pounds", "price<={n}", "cost <= {n}"),
        ("over £{n}", "price>{n}", "cost > {n}"),
        ("between £{n} and £{m}", "price>={n},price<={m}", "cost BETWEEN {n} AND {m}"),
    ),
    "opens": wish(
        ("opens after {h}:30", 'opens>"{h}:30"', "Opens > '{h}:30'"),
        ("opens before {h}:30", 'opens<"{h}:30"', "Opens < '{h}:30' AND Opens != ''"),
    ),
    "mentions": wish(("with {w}", "mentions={w}", "instr(Description, '{w}')")),
}  # fmt: skip


@settings(max_examples=400)
@given(st.integers(0, 5), st.fixed_dictionaries({}, optional=WISHES), st.booleans(), st.data())
def test_counts_rows_and_facts_are_those_of_sql(seed, wishes, in_words, data):
    bot, database = shop(seed)
    dialogue, held = bot.open(0), ["1"]

    def say(text):
        nonlocal dialogue
        dialogue = bot.resume(dialogue.to_json())
        reply = dialogue.say(text)
        where = " AND ".join(f"({x})" for x in held)
        fitting = {x["SKU"]: x for x in database.execute(f"SELECT * FROM t WHERE {where}")}
        assert (reply.matches, reply.unheard) == (len(fitting), [])
        for row in reply.shown:
            true = database.execute("SELECT * FROM t WHERE SKU = ?", [row["SKU"]]).fetchone()
            assert row == {heading: true[heading] for heading in HEADINGS}
        breaking = [row for row in reply.shown if row["SKU"] not in fitting]
        assert reply.text.count("which misses") == len(breaking)
        assert not (fitting and breaking)
        return reply, fitting

    for words, act, sql in data.draw(st.permutations(list(wishes.values()))):
        held.append(sql)
        say(words if in_words else f"inform({act})")
    listed, fitting = say("the most expensive" if in_words else "inform(sort=-price)")
    costs = sorted((x["cost"] or 0 for x in fitting.values()), reverse=True)
    assert [fitting[x["SKU"]]["cost"] or 0 for x in listed.shown if fitting] == costs[:3]
    if len(listed.shown) > 1:
        place = data.draw(st.integers(0, len(listed.shown) - 1))
        reply, _ = say(f"what is the SKU of the {['first', 'second', 'third'][place]} one?")
        assert reply.shown == [listed.shown[place]]
        assert listed.shown[place]["SKU"] in reply.text
