"""`pydial train`."""

from pathlib import Path

import click

from .arguments import config_flags, configure, dry_run_flag, option_flags, seeds_flag, workers_flag
from .display import print_results, progress_bar, say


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
    seeds: list[int | None],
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
    from gpdial.experiment.runs.training import Training

    settings, results = configure(config, root, overrides, **flags), []
    for seed in seeds:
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
