"""`pydial plot`."""

from pathlib import Path

import click

from .arguments import message_flags
from .display import print_table, say


@click.command()
@click.argument("logs", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--printtab", is_flag=True, help="Also print the figures.")
@click.option("--noplot", is_flag=True, help="Only print the figures.")
@click.option("--saveplot", is_flag=True, expose_value=False, hidden=True)
@click.option("--datasetname", help="What the pictures' names start with.")
@message_flags
def plot(logs: tuple[Path, ...], printtab: bool, noplot: bool, datasetname: str | None) -> None:
    """Draw the results in logs, ours or PyDial's, into _plots/."""
    from gpdial.experiment.reporting.curves import BY_DIALOGUES, charts_of_logs
    from gpdial.experiment.reporting.results import MEASURES

    # A shell's * also matches the pictures and folders that lie beside the logs.
    files = [path for path in logs if path.suffix != ".png" and not path.is_dir()] or list(logs)
    dataset = datasetname or files[0].stem.partition("-")[0]
    for (domain, axis), chart in charts_of_logs(files).items():
        if printtab or noplot:
            rows = [
                [name, str(x), *(f"{point[m].mean:.2f} ± {point[m].margin:.2f}" for m in MEASURES)]
                for name, curve in chart.curves.items()
                for x, point in curve.items()
            ]
            print_table(["run", axis.lower(), "success %", "reward", "turns"], rows, title=domain)
        if not noplot:
            from gpdial.experiment.reporting.pictures import draw_chart

            name = f"{dataset}-{Path(domain).name}{'' if axis == BY_DIALOGUES else '-errors'}.png"
            draw_chart(chart, domain, Path("_plots", name))
            say("Picture: %s", Path("_plots", name))
