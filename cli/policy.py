"""`pydial policy`."""

import re
from typing import Any

import click

from gpdial.support.errors import InputError
from gpdial.support.places import Place

from .arguments import json_flag
from .display import print_json, print_table, printable, say
from .sources import source_config
from .stores import as_share, open_store, stored_flags

SHOWN_ACTIONS, SHOWN_REASONS = 6, 10


@click.group()
def policy() -> None:
    """List, roll back and explain the versions that a server has learnt."""


@policy.command("list")
@stored_flags
@json_flag
def list_versions(as_json: bool, **source: Any) -> None:
    """List the versions, with their live success and why any was held back."""
    from gpdial.server.store.reports import Reports

    versions = Reports(open_store(**source).database).versions()[::-1]
    rows = [
        [
            f"{x['version']} serving" if x["serving"] else str(x["version"]),
            x["made"][:16],
            x["kind"],
            x["reason"],
            str(x["learnt_to"]),
            "" if x["simulated"] is None else f"{x['simulated']:+.2f}",
            str(x["served"]),
            as_share(x["success"]),
        ]
        for x in versions
    ]
    headings = "version", "made (UTC)", "kind", "note", "to outcome", "simulated gain", "served"
    if as_json:
        print_json(versions)
    elif rows:
        print_table([*headings, "live success"], rows, words=4)
    else:
        say("There are no versions. They are made by pydial serve --learn.")


def _span(context: click.Context, flag: click.Parameter, given: str | None) -> range | None:
    if given is None:
        return None
    found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", given.strip())
    if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
        raise click.BadParameter(f"{given} is not a span of outcomes such as 120-180.")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


@policy.command()
@stored_flags
@click.option("--to", type=click.IntRange(1, 10**9), help="By default, the version before.")
@click.option(
    "--leave-out",
    "span",
    metavar="FIRST-LAST",
    callback=_span,
    help="Only these outcomes, and learn the others again. By default, all since that version.",
)
@json_flag
def rollback(to: int | None, span: range | None, as_json: bool, **source: Any) -> None:
    """Serve an earlier version, now and after restarts."""
    from gpdial.experiment.deployment import Deployment
    from gpdial.server.store.versions import Versions

    if (source["config"] or "").isdecimal():  # a version, in the config's place
        to, source["config"] = int(source["config"]), None
    versions = Versions(open_store(**source).database)
    del source["store"]
    named = source["config"] or source["domains"]
    deployment = Deployment(source_config(**source)) if named else None
    version = versions.roll_back(to, span)
    say("Version %d serves. %s", version.number, version.reason)
    if deployment:
        deployment.restore(snapshot := versions.snapshot(version.number))
        say("Saved %s.", ", ".join(map(str, deployment.save(snapshot))))
    else:
        say("The policy's files follow once serve --learn is running.")
    if as_json:
        print_json(None, version=version.number, back_to=version.parent)


@policy.command()
@click.argument("dialogue")
@click.argument("turn", type=click.IntRange(1))
@stored_flags
@json_flag
def explain(dialogue: str, turn: int, as_json: bool, store: Place | None, **source: Any) -> None:
    """Say which features made the choice in a turn of a stored dialogue."""
    from gpdial.experiment.deployment import Deployment
    from gpdial.server.explaining import explain_turn

    opened = open_store(store, **source)
    if not (source["config"] or source["domains"]):
        raise InputError("Give the config or the --domain that the server was started with.")
    found = explain_turn(Deployment(source_config(**source)), opened, dialogue, turn)
    if as_json:
        print_json(None, **found)
        return
    click.echo(printable(f"User   > {found['user']}\nPrompt > {found['system']}"))
    click.echo(f"\n{found['summary']}")
    worth = [[name, f"{x:.2f}"] for name, x in found["worth"].items()]
    if reasons := found["reasons"]:
        print_table(["action", "worth"], worth[:SHOWN_ACTIONS])
        rows = [
            [x["feature"], f"{x['value']:.2f}", f"{x['rival_value']:.2f}", f"{x['lead']:+.2f}"]
            for x in reasons[:SHOWN_REASONS]
        ]
        rest = sum(x["lead"] for x in reasons[SHOWN_REASONS:])
        headings = "feature", found["action"], found["rival"], "lead"
        print_table(headings, [*rows, ["the rest", "", "", f"{rest:+.2f}"]])
