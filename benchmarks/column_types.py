"""The share of columns that `domain import` gives the right type, with no flags.

    python benchmarks/column_types.py FOLDER [--verbose]

FOLDER holds tables and `labels.json`: {"FILE": {"columns": {"HEADING": ["type", ...]}}}. Any of a
column's types is right, and an "empty" column is not counted. A table that is refused has every
column wrong. An optional "table" beside "columns" names the sheet, where a file has several.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from gpdial import InputError
from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain


def score(path, label, verbose):
    wanted = {x.strip(): kinds for x, kinds in label["columns"].items() if "empty" not in kinds}
    started = time.perf_counter()
    try:
        with TemporaryDirectory() as root:
            made = import_domain(path, "Things", Choices(table=label.get("table")), Path(root))
    except InputError as error:
        print(f"{path.name}: refused. {error}")
        return 0, len(wanted)
    roles = {role.heading: role for role in made.roles}
    roles[""] = made.roles[0]
    wrong = [x for x, kinds in wanted.items() if x not in roles or roles[x].type not in kinds]
    seconds = time.perf_counter() - started
    print(f"{path.name}: {len(wanted) - len(wrong)} of {len(wanted)}, in {seconds:.1f} s")
    for heading in wrong:
        print(
            f"  WRONG {heading}: {heading in roles and roles[heading].type}, not {wanted[heading]}"
        )
    for line in [*(" | ".join(role) for role in made.roles), *made.notes] if verbose else ():
        print(f"    {line}")
    return len(wanted) - len(wrong), len(wanted)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--verbose", action="store_true")
    given = arguments.parse_args()
    labels = json.loads((given.folder / "labels.json").read_text())
    right, total = map(
        sum, zip(*(score(given.folder / x, labels[x], given.verbose) for x in labels))
    )
    print(f"{right} of {total} columns right: {100 * right / total:.1f}%")
