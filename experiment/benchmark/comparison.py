"""Paired differences between the policies of finished benchmark runs."""

import logging
from collections.abc import Mapping, Sequence
from math import hypot
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from gpdial.experiment.reporting.results import Result
from gpdial.support.errors import InputError, nearest
from gpdial.support.statistics import interval

from .run_files import read_run
from .tables import ALL_TASKS

log = logging.getLogger(__name__)


class System(NamedTuple):
    policy: str
    overrides: tuple[str, ...]
    folder: str  # only if several folders have this policy with these settings

    def __str__(self) -> str:
        return " ".join(
            filter(None, (self.policy, *self.overrides, self.folder and f"in {self.folder}"))
        )


class Test(NamedTuple):
    result: Result
    dialogues: Mapping[str, Sequence[float]]  # empty if its file is of version 1


Tests = dict[int, dict[tuple[str, int], Test]]  # by dialogues trained, then by task and seed
Pairs = Mapping[tuple[str, int], tuple[Test, Test]]


class Difference(NamedTuple):
    task: str
    policy: str
    against: str
    trained_dialogues: int
    seeds: int
    mean: float
    other_mean: float
    difference: float
    margin: float  # half of a 95% interval: between seeds, or with one between dialogues


def read_systems(folders: Sequence[Path]) -> dict[System, Tests]:
    """Of tests under one name, the newest counts."""
    found: dict[System, Tests] = {}
    for folder in dict.fromkeys(folders):
        paths = [*(folder / "runs").glob("*.json")] or [*folder.glob("*-seed*.json")]
        if not paths:
            raise InputError(f"{folder} has no runs. Name a folder that pydial benchmark wrote.")
        outdated = 0
        for run in map(read_run, sorted(paths, key=lambda x: (x.stat().st_mtime_ns, x))):
            tests, start = found.setdefault(System(run.policy, run.overrides, str(folder)), {}), 0
            for result in run.results:
                own = {
                    name: x[start : start + result.dialogues] for name, x in run.dialogues.items()
                }
                at, key = tests.setdefault(result.trained_dialogues, {}), (run.task, result.seed)
                outdated += key in at and at[key].result != result
                at[key], start = Test(result, own), start + result.dialogues
        if outdated:
            log.warning("%d tests in %s were made again since, and are left out.", outdated, folder)
    alike = [system[:2] for system in found]
    named = {
        x if alike.count(x[:2]) > 1 else x._replace(folder=""): own for x, own in found.items()
    }
    places = list(map(str, folders))
    return dict(
        sorted(named.items(), key=lambda x: (x[0][:2], x[0].folder and places.index(x[0].folder)))
    )


def compare(systems: Mapping[System, Tests], against: str | None, measure: str) -> list[Difference]:
    """Every other system less the baseline, on the tasks and seeds that both were run with."""
    policies = list(dict.fromkeys(system.policy for system in systems))
    against = against or ("hdc" if "hdc" in policies else policies[0])
    baselines = [x for x in systems if against in (x.policy, str(x))]
    if not baselines:
        raise InputError(f"No run is of {against}. {nearest(against, map(str, systems))}")
    found = []
    for system, tests in systems.items():
        # A setting may change the users, so a baseline that was run with the same ones is fairest.
        fitting = [
            x for x in baselines if x.overrides == system.overrides and x.policy != system.policy
        ]
        if (baseline := (fitting or baselines)[0]) == system:
            continue
        if system in baselines and len(policies) > 1 and baseline.overrides:
            continue  # it is there for the others to meet
        theirs = systems[baseline]
        for trained, own in sorted(tests.items()):
            other = theirs[0] if theirs.keys() == {0} else None
            for count in sorted(theirs) if tests.keys() == {0} else [trained]:
                pairs = {
                    k: (x, y)
                    for k, x in own.items()
                    if (y := (other or theirs.get(count, {})).get(k))
                }
                found += _differences(pairs, (str(system), str(baseline), count), measure)
    if not found:
        raise InputError(
            f"Nothing else was run with the tasks, seeds and checkpoints of {against}."
        )
    return sorted(found, key=lambda x: (x.task == ALL_TASKS, x.task))


def _differences(pairs: Pairs, names: tuple[str, str, int], measure: str) -> list[Difference]:
    tasks = sorted({task for task, _ in pairs})
    groups = {task: [task] for task in tasks} | ({ALL_TASKS: tasks} if len(tasks) > 1 else {})
    found = []
    for name, among in groups.items():
        seeds = sorted({seed for _, seed in pairs if all((x, seed) in pairs for x in among)})
        if not seeds:
            continue
        ours, theirs = (
            [fmean(getattr(pairs[x, seed][side].result, measure) for x in among) for seed in seeds]
            for side in (0, 1)
        )
        difference, margin = interval([x - y for x, y in zip(ours, theirs)])
        if len(seeds) == 1:
            margins = [_margin_between_dialogues(*pairs[x, seeds[0]], measure) for x in among]
            margin = hypot(*margins) / len(among)
        means = fmean(ours), fmean(theirs), difference
        found.append(Difference(name, *names, len(seeds), *means, margin))
    return found


def _margin_between_dialogues(ours: Test, theirs: Test, measure: str) -> float:
    """The margin. Dialogues of one number begin with the same goal, so they pair if stored."""
    own, other = ours.dialogues.get(measure, ()), theirs.dialogues.get(measure, ())
    if len(own) == len(other) > 1:
        return interval([x - y for x, y in zip(own, other)]).margin
    return hypot(*(getattr(x.result, f"{measure}_margin") for x in (ours, theirs)))
