"""A made-up table of wines, and a short way to import it or any other."""

from pathlib import Path
from random import Random

from sheets import as_csv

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


def run(rows=None, file="wines.csv", name="Wines", replace=True, **choices):
    if rows is not None:
        Path(file).write_bytes((rows if isinstance(rows, str) else as_csv(rows)).encode())
    return import_domain(Path(file), name, Choices(**choices), Path(), replace)
