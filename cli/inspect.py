"""`pydial inspect`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpdial.support.errors import InputError

from .arguments import FILE, json_flag, message_flags
from .display import print_json, print_table, printable, say

if TYPE_CHECKING:
    from gpdial.experiment.reporting.records import Record


@click.command()
@click.argument("file", type=FILE)
@click.argument("line", type=click.IntRange(1), required=False)
@click.option(
    "--where",
    "filters",
    multiple=True,
    metavar="FIELD=VALUE",
    help="Only such dialogues, as in task=env3-CR or 'reason=turn limit'. Repeatable.",
)
@click.option(
    "--calibration", "picture", type=FILE, help="Draw the GP's estimates against real returns."
)
@json_flag
@message_flags
def inspect(
    file: Path, line: int | None, filters: tuple[str, ...], picture: Path | None, as_json: bool
) -> None:
    """Count why the dialogues of --dialogues-out failed, and show the first failure, or LINE."""
    from gpdial.experiment.reporting.inspection import inspected

    if not all("=" in given for given in filters):
        raise InputError("--where must have the form FIELD=VALUE.")
    wanted = {field.strip(): x.strip() for field, _, x in (x.partition("=") for x in filters)}
    found = inspected(file, wanted, line, picture)
    if as_json:
        print_json(found.reasons, line=found.line, dialogue=found.shown, calibration=found.bins)
        return
    _show(found.line, found.shown)
    rows = [
        [x["policy"] or "", x["reason"] or "(success)", str(x["trained_dialogues"]),
         str(x["dialogues"]), f"{100 * x['share']:.1f}", str(x["first_line"])]
        for x in found.reasons
    ]  # fmt: skip
    start = 0 if any(row[0] for row in rows) else 1
    headings = ["policy", "reason", "trained", "dialogues", "%", "first line"]
    print_table(headings[start:], [row[start:] for row in rows], words=2 - start)
    if picture:
        say("Picture: %s", picture)


def _show(line: int, record: "Record") -> None:
    verdict = "success" if record["success"] else f"failure: {record['reason']}"
    names = ", ".join(str(record[x]) for x in ("task", "policy", "domain") if x in record)
    lines = [f"Line {line} ({names}): {verdict}; reward {record['reward']}"]
    lines.append(f"Goal: {json.dumps(record['goal'], ensure_ascii=False)}")
    for number, turn in enumerate(record["transcript"], 1):
        heard = ", ".join(f"{act} {p:.2f}" for act, p in sorted(turn["nbest"], key=lambda x: -x[1]))
        expected = (
            " [expects {mean:.1f} ± {deviation:.1f}]".format(**x) if (x := turn["estimate"]) else ""
        )
        lines += [f"{number:>3} User:   {turn['user_act']}", f"    Heard:  {heard}"]
        lines += [f"    System: {turn['reply']}{expected}"] if turn["reply"] else []
    if record["final_goal"] != record["goal"]:
        lines.append(f"Goal at the end: {json.dumps(record['final_goal'], ensure_ascii=False)}")
    click.echo(printable("\n".join(lines)))
