"""`pydial test`."""

from pathlib import Path

import click

from .arguments import (
    Numbers,
    config_flags,
    dialogues_out_flag,
    dry_run_flag,
    seeds_flag,
    workers_flag,
)
from .display import run_evaluations, say
from .sources import configure, option_flags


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
@dialogues_out_flag
@config_flags
@workers_flag
@dry_run_flag
def test(
    config: str,
    iteration: str,
    seeds: list[int | None],
    error_rates: list[int] | None,
    dialogues_out: Path | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
    workers: int,
    dry_run: bool,
    **flags: str | None,
) -> None:
    """Score a saved policy. ITERATION is a batch's number, or a policy's name or file."""
    from gpdial.experiment.runs.evaluation import saved_policy_evaluation

    settings = configure(config, root, overrides, **flags)
    which = int(iteration) if iteration.isdecimal() else iteration
    evaluations = (saved_policy_evaluation(settings, which, x, error_rates or ()) for x in seeds)
    if dry_run:
        say("All is in order for %d dialogues.", next(evaluations).dialogues_left)
    else:
        run_evaluations(evaluations, workers, dialogues_out, as_json)
