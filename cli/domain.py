"""`pydial domain`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpdial.support.errors import InputError

from .arguments import config_flags, json_flag, listed, message_flags, root_flag
from .display import print_table, printable, say

if TYPE_CHECKING:
    from gpdial.experiment.checks.shopping import Trial
    from gpdial.experiment.configuration.config import Config
    from gpdial.experiment.reporting.results import Result
    from gpdial.ontology.domain import Domain

LEAST_SUCCESS, MOST_EXAMPLES = 0.5, 8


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
@click.option("--slots", help="The columns that the bot asks about, with commas between.")
@click.option("--ignore", help="Columns to leave out, with commas between.")
@click.option(
    "--column",
    "types",
    multiple=True,
    metavar="HEADING=TYPE",
    help="category, tags, yes/no, number, time, date, weekday, text, code or auto. Repeatable.",
)
@click.option("--table", help="The worksheet, SQLite table or JSON key, if there are several.")
@click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark, if numbers leave it in doubt.",
)
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="The same for dates' order.")
@click.option("--book", metavar="FIELDS", help="What a booking needs, as people:count,day:day.")
@click.option("--replace", is_flag=True, help="Update a domain, keeping its words and flags.")
@click.option("--afresh", is_flag=True, help="With --replace, forget the earlier flags.")
@root_flag
@json_flag
@message_flags
def import_table(
    file: Path,
    name: str,
    slots: str | None,
    ignore: str | None,
    types: tuple[str, ...],
    book: str | None,
    replace: bool,
    afresh: bool,
    root: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Make a domain from CSV, TSV, xlsx, JSON records or SQLite, and write it under --root."""
    from gpdial.ontology.importing.choices import Choices, read_types
    from gpdial.ontology.importing.updating import import_domain

    asked, ignored = (None if x is None else tuple(listed(x)) for x in (slots, ignore))
    choices = Choices(asked=asked, ignored=ignored, types=read_types(types), booking=book, **flags)
    made, path, roles, notes, changes = import_domain(
        file, name, choices, root or Path(), replace, afresh
    )
    if as_json:
        more = {"columns": [role._asdict() for role in roles], "notes": notes}
        click.echo(json.dumps(_describe(made) | more | {"changes": changes and changes._asdict()}))
    else:
        rows = [[x.heading, x.slot, f"{x.type} {x.unit}".strip(), x.use] for x in roles]
        print_table(["column", "slot", "type", "use"], rows, words=4)
    for sentence in notes + (changes.sentences() if changes else []):
        click.echo(printable(sentence), err=True)
    rooted = f" --root {shlex.quote(str(root))}" if root else ""
    say(
        "Wrote %s: %s rows, each a %s. See --help for how to change that.",
        path,
        f"{made.size:,}",
        made.entity_type,
    )
    say("Talk to it: pydial chat --domain %s%s", name, rooted)


@domain.command()
@click.argument("name")
@click.option(
    "--conversations",
    type=click.Path(path_type=Path),
    help="A file of example conversations to run in their place. A failure exits with 1.",
)
@config_flags
def check(
    name: str,
    conversations: Path | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
) -> None:
    """Read a domain, and try it with simulated shoppers who speak in words."""
    from gpdial.experiment.checks.shopping import try_with_shoppers
    from gpdial.experiment.deployment import domains_config

    if conversations:
        _check_conversations(domains_config([name], root, overrides), conversations, as_json)
        return
    found, trial = try_with_shoppers(name, root, overrides)
    result, misread = trial.result, [x._asdict() for x in trial.misread]
    if as_json:
        more = {"simulated": result._asdict(), "left": trial.left, "misread": misread}
        click.echo(json.dumps(_describe(found) | more))
    else:
        _print_check(found, result)
        _print_failures(trial)
    if result.success < LEAST_SUCCESS:
        raise InputError(
            f"Only {result.success:.0%} of the simulated users of {name} got what they wanted. See "
            f"where they fail with: pydial chat --domain {name} --show"
        )


def _check_conversations(config: "Config", path: Path, as_json: bool) -> None:
    from gpdial.experiment.checks.conversations import failures, read_conversations
    from gpdial.experiment.deployment import Deployment

    bot = Deployment(config, seed=0).bot
    (pipeline,) = bot.pipelines.values()
    examples = read_conversations(path, pipeline.domain)
    expected = sum(len(turn.expected) for turns in examples for turn in turns)
    failed = list(failures(bot, examples))
    if as_json:
        counts = {"conversations": len(examples), "expectations": expected}
        click.echo(json.dumps(counts | {"failures": [x._asdict() for x in failed]}))
    else:
        for line, said, wanted, reply in failed:
            lines = f"{path}, line {line}: {wanted}", f"> {said}", *reply.splitlines()
            click.echo("\n  ".join(map(printable, lines)))
        click.echo(f"{expected - len(failed)} of {expected} expectations hold.")
    if failed:
        raise SystemExit(1)


def _print_check(found: "Domain", result: "Result") -> None:
    name, rows = found.name, []
    for slot in ("name", *found.constraint_slots):
        codes, count = found.codes(slot), len(found.values[slot])
        unused = count - len(set(codes[codes >= 0].tolist()))
        rows.append([slot, str(count), str(unused), str((codes < 0).sum())])
    print_table(["slot", "values", "values in no row", "rows without one"], rows)
    click.echo(
        f"{name} has {found.size:,} rows under {len(found.named):,} names. "
        f"{result.success:.0%} of {result.dialogues} simulated users got what they wanted, "
        f"in {result.turns:.1f} turns."
    )


def _print_failures(trial: "Trial") -> None:
    for reason, count in trial.left.items():
        click.echo(f"{count} left after {reason}.")
    for slot, wishes, misread, said, heard in trial.misread[:MOST_EXAMPLES]:
        lost = f"{misread} of {wishes} wishes about {slot} were misread"
        click.echo(printable(f'{lost}, such as "{said}", heard as {heard}.'))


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
        print_table(["domain", "type", "asked about", "rows"], rows, words=3)


def _describe(found: "Domain") -> dict[str, Any]:
    return {
        "name": found.name,
        "type": found.entity_type,
        "entities": found.size,
        "constraint_slots": found.constraint_slots,
        "requestable": found.requestable,
        "fingerprint": found.fingerprint,
    }
