"""`pydial compare`."""

from pathlib import Path

import click

from .arguments import FOLDER, json_flag, message_flags
from .display import print_json, print_table, say


@click.command()
@click.argument("folders", nargs=-1, type=FOLDER)
@click.option("--against", metavar="POLICY", help="The baseline. By default hdc, if it was run.")
@click.option(
    "--measure",
    type=click.Choice(["reward", "success", "turns"]),
    default="reward",
    show_default=True,
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    show_default=True,
)
@json_flag
@message_flags
def compare(
    folders: tuple[Path, ...], against: str | None, measure: str, form: str, as_json: bool
) -> None:
    """Give paired differences between the policies in a benchmark's folder, or in several."""
    from gpdial.experiment.benchmark import comparison
    from gpdial.experiment.reporting.markup import as_latex, as_markdown

    systems = comparison.read_systems(folders or [Path("_benchmark")])
    differences = comparison.compare(systems, against, measure)
    if as_json:
        print_json((x._asdict() for x in differences), measure=measure)
        return
    scale, label = (100, "success %") if measure == "success" else (1, measure)
    headings = ["task", "policy", "against", "trained", "seeds", label, "theirs", "difference", ""]
    rows = [
        [
            *map(str, x[:5]),
            f"{scale * x.mean:.2f}",
            f"{scale * x.other_mean:.2f}",
            f"{scale * x.difference:+.2f} ± {scale * x.margin:.2f}",
            "*" if abs(x.difference) > x.margin else "",
        ]
        for x in differences
    ]
    if form == "text":
        print_table(headings, rows, words=3)
    else:
        click.echo((as_latex if form == "latex" else as_markdown)(headings, rows, 3), nl=False)
    say("± is a 95% interval, and * marks those that leave out 0.")
    if any(x.seeds == 1 for x in differences):
        say("With one seed it is between dialogues, and says nothing of the luck of training.")
