"""A sweep's results as a table and as curves."""

import csv
import io
from collections.abc import Sequence
from math import hypot
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from gpdial.experiment.reporting.curves import BY_DIALOGUES, Chart
from gpdial.experiment.reporting.markup import as_markdown
from gpdial.experiment.reporting.results import Result
from gpdial.experiment.runs.outputs import set_aside
from gpdial.support.files import write_text
from gpdial.support.statistics import Interval, interval

from .tasks import Run

SUMMARY_FILES = ("summary.csv", "summary.md", "curves.png")
ALL_TASKS = "mean"
HEADINGS = ("task", "policy", "trained", "seeds", "success %", "reward", "worst seed", "turns")


class Row(NamedTuple):
    """Margins are between seeds, or with one seed between dialogues."""

    task: str
    policy: str
    trained_dialogues: int
    seeds: int
    success: float
    success_margin: float
    reward: float
    reward_margin: float
    worst_reward: float
    turns: float

    def cells(self) -> list[str]:
        return [
            *map(str, self[:4]),
            f"{100 * self.success:.1f} ± {100 * self.success_margin:.1f}",
            f"{self.reward:.2f} ± {self.reward_margin:.2f}",
            f"{self.worst_reward:.2f}",
            f"{self.turns:.2f}",
        ]


def summarise(runs: Sequence[Run], results: Sequence[Sequence[Result]]) -> list[Row]:
    """A row for each task, policy and checkpoint; then, for several tasks, their means."""
    cells: dict[tuple[str, str, int], dict[int, list[Result]]] = {}
    several = len({run.task for run in runs}) > 1
    for task in (None, ALL_TASKS)[: 1 + several]:
        for run, curve in zip(runs, results):
            for result in curve:
                by_seed = cells.setdefault(
                    (task or run.task, run.policy, result.trained_dialogues), {}
                )
                by_seed.setdefault(run.seed, []).append(result)
    return [_row(key, list(by_seed.values())) for key, by_seed in cells.items()]


def _row(key: tuple[str, str, int], seeds: list[list[Result]]) -> Row:
    def means(measure: str) -> list[float]:
        return [fmean(getattr(result, measure) for result in tasks) for tasks in seeds]

    def estimate(measure: str) -> tuple[float, float]:
        if len(seeds) > 1:
            return interval(means(measure))
        margins = [getattr(result, f"{measure}_margin") for result in seeds[0]]
        return means(measure)[0], hypot(*margins) / len(margins)

    worst, turns = min(means("reward")), fmean(means("turns"))
    return Row(*key, len(seeds), *estimate("success"), *estimate("reward"), worst, turns)


def write_summary(rows: Sequence[Row], folder: Path) -> None:
    from gpdial.experiment.reporting.pictures import draw_grid

    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows([Row._fields, *rows])
    paths = table, page, picture = [folder / name for name in SUMMARY_FILES]
    if table.is_file() and table.read_bytes() != sheet.getvalue().encode():
        set_aside(paths)
    write_text(table, sheet.getvalue())
    write_text(page, as_markdown(HEADINGS, [row.cells() for row in rows], words=2))
    charts = _charts(rows)
    draw_grid(charts, len(charts) if len(charts) <= 4 else 3, picture)


def _charts(rows: Sequence[Row]) -> dict[str, Chart]:
    """A policy that does not learn is a level line."""
    checkpoints: dict[str, set[int]] = {}
    for row in rows:
        checkpoints.setdefault(row.policy, set()).add(row.trained_dialogues)
    span = {x for xs in checkpoints.values() if xs != {0} for x in xs} or {0}
    charts: dict[str, Chart] = {}
    for row in rows:
        curve = charts.setdefault(row.task, Chart(BY_DIALOGUES)).curves.setdefault(row.policy, {})
        for x in span if checkpoints[row.policy] == {0} else [row.trained_dialogues]:
            curve[x] = {"reward": Interval(row.reward, row.reward_margin)}
    return charts
