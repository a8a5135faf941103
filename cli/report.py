"""`pydial report`."""

import sys
from typing import Any

import click

from gpdial.support.errors import InputError

from .arguments import json_flag
from .display import print_json, print_table, printable
from .stores import as_share, open_store, stored_flags


@click.command()
@stored_flags
@click.option("--days", type=click.IntRange(1, 36_500), default=30, show_default=True)
@click.option("--search", metavar="WORDS", help="List the newest dialogues with these words.")
@click.option("--dialogue", metavar="ID", help="Print this one's transcript.")
@click.option("--csv", "as_csv", is_flag=True, help="Print every turn, for a spreadsheet.")
@json_flag
def report(
    days: int, search: str | None, dialogue: str | None, as_csv: bool, as_json: bool, **source: Any
) -> None:
    """Show how a server's dialogues have gone, and what it could not understand or find."""
    from gpdial.server.store.reports import Reports

    reports = Reports(open_store(**source).database)
    if as_csv:
        sys.stdout.buffer.writelines(lines.encode() for lines in reports.csv(days))
    elif dialogue is not None:
        if not (turns := reports.transcript(dialogue)):
            raise InputError(f"No words are kept of a dialogue {dialogue}.")
        print_json(turns) if as_json else _print_transcript(turns)
    elif search is not None:
        found = reports.search(search)
        rows = [[x["id"], x["time"][:16], x["opening"][:60], str(x["turns"])] for x in found]
        print_json(found) if as_json else print_table(["id", "began", "opening", "turns"], rows, 3)
    elif as_json:
        print_json(None, **reports.overview(days))
    else:
        _print_overview(reports.overview(days))


def _print_transcript(turns: list[dict[str, Any]]) -> None:
    for turn in turns:
        if turn["user"] is not None:
            click.echo(printable(f"{turn['number']:3} User   > {turn['user']}"))
        click.echo(printable(f"    Prompt > {turn['system']}"))


def _print_overview(overview: dict[str, Any]) -> None:
    rows = [
        [
            x["day"],
            f"{x['dialogues']:,}",
            f"{x['rated']:,}",
            as_share(x["success"]),
            as_share(x["judged_success"]),
            f"{x['turns'] / max(1, x['dialogues']):.1f}",
            f"{x['bookings']:,}",
        ]
        for x in (*overview["days"], overview["total"] | {"day": "all"})
    ]
    headings = "day (UTC)", "dialogues", "rated", "rated success", "judged success", "turns"
    print_table([*headings, "bookings"], rows)
    for key, title in ("unheard", "words not understood"), ("unmet", "wishes that nothing fitted"):
        if rows := [[x["words"], f"{x['dialogues']:,}"] for x in overview[key]]:
            print_table([title, "dialogues"], rows)
    if rows := [[x["words"], x["slot"], x["value"] or ""] for x in overview["synonyms"]]:
        print_table(["taught", "slot", "value"], rows, 3)
