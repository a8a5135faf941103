"""Small tables of every type of column, put together at random."""

import datetime
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from gpdial.ontology.columns.times import WEEKDAYS, clock, iso_date
from gpdial.ontology.columns.words import comma_separated
from gpdial.ontology.domain import Domain
from gpdial.ontology.importing.choices import Choices
from gpdial.support.files import read_text

from .corpus import imported

MADE: dict[str, Any] = tomllib.loads(read_text(Path(__file__).with_name("made.toml")))
ROWS = 60
CLOCK = [clock(x) for x in range(420, 1300, 5)]


def made_domain(rng: Random, size: int = ROWS, most_numbers: int = 6) -> Domain:
    makers: dict[str, Callable[[], str]] = {}
    numbers = rng.sample(MADE["prices"], rng.random() < 0.85)
    for heading, form, least, most, places in numbers + rng.sample(
        MADE["numbers"], rng.randrange(most_numbers + 1)
    ):
        makers[heading] = partial(_number, rng, form, least, most, places)
    for heading in rng.sample(sorted(MADE["categories"]), rng.randint(2, 5)):
        makers[heading] = partial(_some, rng, comma_separated(MADE["categories"][heading]), 1)
    for heading in rng.sample(sorted(MADE["tags"]), rng.random() < 0.5):
        makers[heading] = partial(_some, rng, comma_separated(MADE["tags"][heading]), 3)
    for heading in rng.sample(MADE["yes_no"], rng.randrange(4)):
        makers[heading] = partial(rng.choice, ("yes", "no"))
    first = datetime.date(2024, 1, 1).toordinal()
    for kind, cells in (
        ("times", CLOCK),
        ("dates", [iso_date(first + x) for x in range(1300)]),
        ("weekdays", list(WEEKDAYS)),
    ):
        if rng.random() < 0.3:
            makers[rng.choice(MADE[kind])] = partial(rng.choice, cells)
    noun, *others = rng.sample(MADE["nouns"].split(), 4)
    if rng.random() < 0.3:  # "a hotel" alone does not rule out a guesthouse
        makers["Type"] = partial(rng.choice, [noun, *others])
    words, places = MADE["name_words"].split(), comma_separated(MADE["places"])
    if rng.random() < 0.3:
        makers = {x: make for x, make in makers.items() if x not in (*MADE["times"], "Town")}
        makers |= dict.fromkeys(rng.choice(MADE["ends"]), partial(rng.choice, places))
        makers |= dict.fromkeys(rng.choice(MADE["timetables"]), partial(rng.choice, CLOCK))
        makers[MADE["weekdays"][0]] = partial(rng.choice, WEEKDAYS)
    for heading in rng.sample(MADE["titles"], rng.random() < 0.5):
        makers[heading] = partial(_title, rng, words + 2 * MADE["coined"].split())
    rows = [
        {"Name": _title(rng, words + MADE["coined"].split())}
        | {heading: make() for heading, make in makers.items()}
        for _ in range(size)
    ]
    booking = rng.choice(MADE["fields"]) or None
    asked = tuple(rng.sample(sorted(makers), len(makers) // 2 + 1)) if rng.random() < 0.5 else None
    return imported(f"Made{noun}", rows, Choices(noun, "Name", asked, booking=booking))


def _title(rng: Random, words: list[str]) -> str:
    return " ".join(rng.sample(words, rng.randint(1, 3))).title()


def _number(rng: Random, form: str, least: float, most: float, places: int) -> str:
    return form.format(f"{rng.uniform(least, most):.{places}f}")


def _some(rng: Random, values: list[str], most: int) -> str:
    return ", ".join(rng.sample(values, rng.randint(1, most)))
