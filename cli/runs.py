"""`pydial train`, `test` and `simulate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .arguments import Numbers, config_flags, configure, dry_run_flag, option_flags, workers_flag
from .display import print_results, progress_bar, say

if TYPE_CHECKING:
    from ..experiment.results import Result
    from ..experiment.testing import Trial

_NO_SEED: Sequence[int | None] = (None,)
seeds_flag = click.option(
    "-s",
    "--seed",
    "seeds",
    type=Numbers(span=2),
    help="A seed, a list, or '(1,5)' for 1 to 5 in turn.",
)


@click.command()
@click.argument("config")
@seeds_flag
@option_flags(
    "trainerrorrate",
    "trainsourceiteration",
    "numtrainbatches",
    "traindialogsperbatch",
    "traindomains",
    "dbprefix",
)
@config_flags
@workers_flag
@dry_run_flag
def train(
    config: str,
    seeds: list[int] | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
    workers: int,
    dry_run: bool,
    **flags: str | None,
) -> None:
    """Train in batches against the simulated user, saving and testing after each.

    Ctrl-C saves, and the same command goes on from there.
    """
    from ..experiment.training import Training

    settings, results = configure(config, root, overrides, **flags), []
    for seed in seeds or _NO_SEED:
        training = Training(settings, seed)
        if dry_run:
            say("All is in order for %d dialogues.", training.dialogues_left)
            return
        with progress_bar("Training", training.dialogues_left) as advance:
            results += training.run(workers, advance)
        for path in training.policy_paths:
            say("Policy: %s", path)
        say("Log: %s\nLearning curve: %s", training.log_path, training.picture_path)
    print_results(results, as_json)


@click.command()
@click.argument("config")
@click.argument("iteration")
@seeds_flag
@click.option(
    "--testerrorrate",
    "error_rates",
    type=Numbers(span=3, highest=100),
    help="Percent, or '(0,50,10)' for 0 to 50 by tens.",
)
@option_flags("trainerrorrate", "numtestdialogs", "testdomains", "dbprefix")
@click.option("--inputpolicy", expose_value=False, hidden=True)
@config_flags
@workers_flag
@dry_run_flag
def test(
    config: str,
    iteration: str,
    seeds: list[int] | None,
    error_rates: list[int] | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
    workers: int,
    dry_run: bool,
    **flags: str | None,
) -> None:
    """Score a saved policy. ITERATION is a batch's number, or a policy's name or file."""
    from ..experiment.testing import saved_policy_trial

    settings, results = configure(config, root, overrides, **flags), []
    which = int(iteration) if iteration.isdecimal() else iteration
    for seed in seeds or _NO_SEED:
        trial = saved_policy_trial(settings, which, seed, error_rates or ())
        if dry_run:
            say("All is in order for %d dialogues.", trial.dialogues_left)
            return
        results += _run(trial, workers)
    print_results(results, as_json)


@click.command()
@click.argument("config", required=False)
@click.option("-c", "-C", "--config", "named_config", hidden=True)
@click.option("-n", "--number", type=click.IntRange(1, 10**9), default=1, help="Dialogues.")
@click.option(
    "-r", "--error", type=click.IntRange(0, 100), default=0, help="Semantic errors, in percent."
)
@seeds_flag
@click.option("--nocolor", is_flag=True, expose_value=False, hidden=True)
@config_flags
@workers_flag
def simulate(
    config: str | None,
    named_config: str | None,
    number: int,
    error: int,
    seeds: list[int] | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
    workers: int,
) -> None:
    """Run dialogues without learning, as PyDial's Simulate.py does."""
    from ..experiment.testing import simulation_trial

    if not (path := config or named_config):
        raise click.UsageError("Name a config file.")
    settings = configure(path, root, overrides)
    trials = (simulation_trial(settings, number, error, seed) for seed in seeds or _NO_SEED)
    print_results([result for trial in trials for result in _run(trial, workers)], as_json)


def _run(trial: "Trial", workers: int) -> list["Result"]:
    with progress_bar("Testing", trial.dialogues_left) as advance:
        results = trial.run(workers, advance)
    if trial.log_path:
        say("Log: %s", trial.log_path)
    return results
