"""Curves of results, from our logs, from PyDial's, or straight from a run."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gpdial.support.errors import InputError
from gpdial.support.formats import LOG
from gpdial.support.statistics import Interval, interval

from .results import MEASURES, Result

BY_DIALOGUES, BY_ERROR_RATE = "Training dialogues", "Error rate (%)"

_VERSION = re.compile(r":  gpdial log (\d+), run ")
_TRAINING = re.compile(r"\*\*\* Training Iteration.*iter=(\d+), error-rate=\d+, num-dialogs=(\d+)")
_EVALUATING = re.compile(r"\*\*\* Evaluating .*error-rate=(\d+)")
_DOMAIN = re.compile(r"Results for domain: (.+?)\s*(?:--|$)")
_AVERAGE = re.compile(r"Average (?:subj )?(reward|success|turns)\s*= (-?\d+\.\d+) \+- (\d+\.\d+)")


Curve = dict[int, dict[str, Interval]]  # each measure at each x; success is in percent


@dataclass
class Chart:
    """One domain's curves, by name."""

    axis: str
    curves: dict[str, Curve] = field(default_factory=dict)


def charts_of_logs(paths: Iterable[Path]) -> dict[tuple[str, str], Chart]:
    """By domain and axis. Logs whose names differ only in their seed are averaged."""
    runs: dict[tuple[str, str], dict[str, dict[str, Curve]]] = {}
    for path in paths:
        axis, by_domain = _read_log(path)
        run = (
            re.split(r"\.\d", path.stem)[0] if axis == BY_DIALOGUES else path.stem.split(".eval")[0]
        )
        name = re.sub(r"-seed\d+", "", run)
        for domain, curve in by_domain.items():
            seeds = runs.setdefault((domain, axis), {}).setdefault(name, {})
            seeds.setdefault(str(path.parent / run), {}).update(curve)  # a run may span logs
    return {
        key: Chart(key[1], {name: averaged(list(seeds.values())) for name, seeds in named.items()})
        for key, named in runs.items()
    }


def curve_of(results: Iterable[Result]) -> Curve:
    """Where there are both, the test's result stands for a point."""
    return {
        x.trained_dialogues: {
            "success": Interval(100 * x.success, 100 * x.success_margin),
            "reward": Interval(x.reward, x.reward_margin),
            "turns": Interval(x.turns, x.turns_margin),
        }
        for x in results
    }


def averaged(curves: Sequence[Curve]) -> Curve:
    """With several runs, the margin is that of the mean between them."""

    def point(points: list[Interval]) -> Interval:
        return interval([p.mean for p in points]) if len(points) > 1 else points[0]

    return {
        x: {m: point([curve[x][m] for curve in curves if x in curve]) for m in MEASURES}
        for x in sorted({x for curve in curves for x in curve})
    }


def _read_log(path: Path) -> tuple[str, Mapping[str, Curve]]:
    curves: dict[str, Curve] = {}
    axis, x, domain = BY_ERROR_RATE, None, None
    measures: dict[str, Interval] = {}
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            for line in file:
                if found := _VERSION.search(line):
                    LOG.check(found[1], path)
                elif found := _TRAINING.search(line):
                    iteration, size = int(found[1]), int(found[2])
                    axis, x = BY_DIALOGUES, (iteration * size if x is None else x) + size
                elif axis == BY_ERROR_RATE and (found := _EVALUATING.search(line)):
                    x = int(found[1])
                elif found := _DOMAIN.search(line):
                    domain, measures = found[1], {}
                elif found := _AVERAGE.search(line):
                    measures[found[1]] = Interval(float(found[2]), float(found[3]))
                    if domain and x is not None and len(measures) == len(MEASURES):
                        curves.setdefault(domain, {})[x] = measures
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not curves:
        raise InputError(f"{path} holds no results. Name a log of pydial train or pydial test.")
    return axis, curves
