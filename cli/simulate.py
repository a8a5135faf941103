"""`pydial simulate`."""

from pathlib import Path

import click

from .arguments import config_flags, dialogues_out_flag, seeds_flag, workers_flag
from .display import run_evaluations
from .sources import configure


@click.command()
@click.argument("config", required=False)
@click.option("-c", "-C", "--config", "named_config", hidden=True)
@click.option("-n", "--number", type=click.IntRange(1, 10**9), default=1, help="Dialogues.")
@click.option(
    "-r", "--error", type=click.IntRange(0, 100), default=0, help="Semantic errors, in percent."
)
@seeds_flag
@click.option("--nocolor", is_flag=True, expose_value=False, hidden=True)
@dialogues_out_flag
@config_flags
@workers_flag
def simulate(
    config: str | None,
    named_config: str | None,
    number: int,
    error: int,
    seeds: list[int | None],
    dialogues_out: Path | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
    workers: int,
) -> None:
    """Run dialogues without learning, as PyDial's Simulate.py does."""
    from gpdial.experiment.runs.evaluation import simulated_evaluation

    if not (path := config or named_config):
        raise click.UsageError("Name a config file.")
    settings = configure(path, root, overrides)
    evaluations = (simulated_evaluation(settings, number, error, seed) for seed in seeds)
    run_evaluations(evaluations, workers, dialogues_out, as_json)
