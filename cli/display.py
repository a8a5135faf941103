"""Progress bars, tables and JSON."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from gpdial.experiment.reporting.results import Result
    from gpdial.experiment.runs.evaluation import Evaluation

STARTED = time.perf_counter()

say = logging.getLogger(__name__).info


@contextmanager
def progress_bar(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. The bar shows only on a terminal."""
    if not sys.stderr.isatty() or not logging.getLogger(__name__).isEnabledFor(logging.INFO):
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1, title: str = ""
) -> None:
    """The first `words` columns are text, and the others numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(title=title, box=box.SIMPLE_HEAD, title_justify="left", pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="left" if place < words else "right")
    for row in rows:
        table.add_row(*map(printable, row))
    Console(markup=False, emoji=False, highlight=False, width=1000).print(table)


def printable(text: str) -> str:
    """A cell may hold codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def print_json(results: Iterable[Mapping[str, Any]] | None, **more: Any) -> None:
    listed = {} if results is None else {"results": list(results)}
    seconds = round(time.perf_counter() - STARTED, 3)
    click.echo(json.dumps({"seconds": seconds, **listed, **more}))


def print_results(results: Sequence["Result"], as_json: bool, **more: Any) -> None:
    if as_json:
        print_json((result._asdict() for result in results), **more)
        return
    headings = [
        "domain",
        "phase",
        "seed",
        "trained",
        "errors",
        "dialogues",
        "success %",
        "reward",
        "turns",
    ]
    rows = [
        [
            x.domain,
            x.phase,
            str(x.seed),
            str(x.trained_dialogues),
            f"{x.error_rate:g}%",
            str(x.dialogues),
            f"{100 * x.success:.1f} ± {100 * x.success_margin:.1f}",
            f"{x.reward:.2f} ± {x.reward_margin:.2f}",
            f"{x.turns:.2f} ± {x.turns_margin:.2f}",
        ]
        for x in results
    ]
    if len({result.seed for result in results}) < 2:
        for row in (headings, *rows):
            del row[2]
    print_table(headings, rows, words=2)
    played = sum(result.dialogues for result in results)
    say(
        "%s dialogues in %.1f s. ± is a 95%% interval.",
        f"{played:,}",
        time.perf_counter() - STARTED,
    )


def print_scores(
    seeds: Sequence[Mapping[str, Mapping[str, float]]], as_json: bool, across: bool = False
) -> None:
    """Each seed has measures for each player. Players are rows or, with `across`, columns."""
    from gpdial.support.statistics import interval

    players = list(dict.fromkeys(player for scores in seeds for player in scores))
    runs = {player: [scores[player] for scores in seeds if player in scores] for player in players}
    means = {
        player: {measure: interval([x[measure] for x in own]) for measure in own[0]}
        for player, own in runs.items()
    }
    if as_json:
        print_json(
            {"player": player, "measure": name, "mean": x, "margin": y, "seeds": len(runs[player])}
            for player, measures in means.items()
            for name, (x, y) in measures.items()
        )
        return
    grid = [["", *means[players[0]]]] + [
        [player, *(_score(*x, len(runs[player])) for x in own.values())]
        for player, own in means.items()
    ]
    headings, *rows = list(map(list, zip(*grid))) if across else grid
    print_table(headings, rows)
    if len(seeds) > 1:
        say("± is a 95%% interval over %d seeds.", len(seeds))


def _score(mean: float, margin: float, seeds: int) -> str:
    text = f"{mean:.2f}" if mean < 1000 else f"{mean:.0f}"
    return f"{text} ± {margin:.2f}" if seeds > 1 else text


def run_evaluations(
    evaluations: Iterable["Evaluation"], workers: int, dialogues_out: Path | None, as_json: bool
) -> None:
    from gpdial.experiment.reporting.records import recording_to

    results = []
    with recording_to(dialogues_out) as keep:
        for evaluation in evaluations:
            with progress_bar("Testing", evaluation.dialogues_left) as advance:
                results += evaluation.run(workers, advance, keep)
            if evaluation.log_path:
                say("Log: %s", evaluation.log_path)
    print_results(results, as_json)
