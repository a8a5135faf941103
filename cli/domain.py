"""`pydial domain`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpdial.support.errors import InputError

from .arguments import json_flag, listed, message_flags, root_flag
from .display import print_table, say

if TYPE_CHECKING:
    from gpdial.ontology.domain import Domain


@click.group()
def domain() -> None:
    """Make a domain from a table, check one, or list them."""


@domain.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--name", required=True, help="The domain's name, such as Wines.")
@click.option(
    "--type", "entity_type", help="What one row is, such as wine. By default, from the name."
)
@click.option("--name-column", help="The column that names each row.")
@click.option("--slots", help="The columns to search by, with commas between.")
@click.option("--ignore", default="", help="Columns to leave out, with commas between.")
@click.option("--table", help="The worksheet, SQLite table or JSON key, if there are several.")
@click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark, if numbers leave it in doubt.",
)
@click.option("--replace", is_flag=True, help="Write over a domain of this name.")
@root_flag
@json_flag
@message_flags
def import_domain(
    file: Path,
    name: str,
    entity_type: str | None,
    name_column: str | None,
    slots: str | None,
    ignore: str,
    table: str | None,
    decimal: str | None,
    replace: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Make a domain from CSV, TSV, xlsx, JSON records or SQLite, and write it under --root."""
    from gpdial.ontology.importing.importer import Choices, import_table
    from gpdial.ontology.importing.tables import read_table
    from gpdial.ontology.pydial_format.writer import write_domain

    choices = Choices(
        entity_type, name_column, None if slots is None else listed(slots), listed(ignore), decimal
    )
    made, roles, left_out = import_table(read_table(file, table), name, choices)
    path = write_domain(made, root or Path(), replace)
    if left_out:
        why = "repeats, totals, or without a name or anything else"
        click.echo(f"Left out {left_out} rows: {why}.", err=True)
    if as_json:
        click.echo(json.dumps(_describe(made) | {"columns": [role._asdict() for role in roles]}))
    else:
        print_table(["column", "slot", "use"], roles, words=3)
    rooted = f" --root {shlex.quote(str(root))}" if root else ""
    say(
        "Wrote %s: %s rows, each a %s. Change that with --slots, --name-column or --type.",
        path,
        f"{len(made.entities):,}",
        made.entity_type,
    )
    say("Talk to it: pydial chat --domain %s%s", name, rooted)


@domain.command()
@click.argument("name")
@root_flag
@json_flag
@message_flags
def check(name: str, root: Path | None, as_json: bool) -> None:
    """Read a domain, and try it with simulated users."""
    from gpdial.experiment.configuration.experiment import Experiment
    from gpdial.experiment.deployment import domains_config
    from gpdial.experiment.runs.playing import evaluate

    experiment = Experiment(
        domains_config([name], root, ["usermodel.usenewgoalscenarios=True"]), seed=0
    )
    (result,) = evaluate(experiment, 200, 0)
    found = experiment.domains[name]
    if as_json:
        click.echo(json.dumps(_describe(found) | {"simulated": result._asdict()}))
        return
    rows = []
    for slot in ("name", *found.constraint_slots):
        codes, count = found.codes(slot), len(found.values[slot])
        rows.append(
            [
                slot,
                str(count),
                str(count - len(set(codes[codes >= 0].tolist()))),
                str((codes < 0).sum()),
            ]
        )
    print_table(["slot", "values", "values in no row", "rows without one"], rows)
    click.echo(
        f"{name} has {len(found.entities):,} rows under {len(found.named):,} names. "
        f"{result.success:.0%} of {result.dialogues} simulated users got what they wanted, "
        f"in {result.turns:.1f} turns."
    )


@domain.command("list")
@root_flag
@json_flag
@message_flags
def list_domains(root: Path | None, as_json: bool) -> None:
    """List the domains in the working folder, under the root, and shipped."""
    from gpdial.ontology.pydial_format.reader import available_domains, load_domain

    described, rows = [], []
    for name in available_domains(root):
        try:
            described.append(found := _describe(load_domain(name, root)))
            rows.append(
                [name, found["type"], ", ".join(found["constraint_slots"]), str(found["entities"])]
            )
        except InputError as error:
            click.echo(f"{name} cannot be read. {error}", err=True)
    if as_json:
        click.echo(json.dumps({"domains": described}))
    else:
        print_table(["domain", "type", "searched by", "rows"], rows, words=3)


def _describe(found: "Domain") -> dict[str, Any]:
    return {
        "name": found.name,
        "type": found.entity_type,
        "entities": len(found.entities),
        "constraint_slots": found.constraint_slots,
        "requestable": found.requestable,
        "fingerprint": found.fingerprint,
    }
