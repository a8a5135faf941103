"""`pydial train`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gpdial.support.errors import InputError
from gpdial.support.places import Place, named, place_of

from .arguments import config_flags, dry_run_flag, seeds_flag, workers_flag
from .display import print_json, print_results, progress_bar, say
from .sources import configure, option_flags, source_config, source_flags

if TYPE_CHECKING:
    from gpdial.experiment.configuration.config import Config


@click.command()
@source_flags
@click.option(
    "--from-dialogues",
    "logs",
    metavar="STORE_OR_FILE",
    help="Learn from a server's store or a JSON Lines file, in place of the simulator.",
)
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
    config: str | None,
    domains: tuple[str, ...],
    logs: str | None,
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

    if logs and (config or domains):
        source = source_config(config, domains, root, overrides, **flags)
        for seed in seeds:
            _train_from(place_of(logs), source, seed, dry_run, as_json)
        return
    if not config or domains:
        raise click.UsageError("Give a config. With --from-dialogues, --domain will do instead.")
    settings, results = configure(config, root, overrides, **flags), []
    best: list[dict[str, float]] = []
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
        if found := training.best_iteration():
            say("Best iteration: %d, with a reward of %.2f in its test.", *found)
            best.append(
                dict(zip(("iteration", "reward", "seed"), (*found, training.experiment.seed)))
            )
    print_results(results, as_json, best=best)


def _train_from(
    logs: Place, config: "Config", seed: int | None, dry_run: bool, as_json: bool
) -> None:
    from gpdial.experiment.deployment import Deployment
    from gpdial.experiment.logged import from_file, from_states, learn_from_logs
    from gpdial.server.store.dialogues import Store
    from gpdial.support.sql import is_sqlite

    deployment = Deployment(config, seed, training=True)
    if not deployment.experiment.learners:
        raise InputError("Rules cannot learn. Add --set policy.policytype=generic.")
    if isinstance(logs, Path) and not is_sqlite(logs):
        logged = from_file(deployment, logs)
    else:
        store = Store(logs)
        logged = from_states(deployment, store.ended(deployment.outcomes_learnt(store.id)))
    lessons = learn_from_logs(deployment, logged)
    if not lessons.learnt:
        raise InputError(f"{named(logs)} has no ended dialogue that this policy can learn from.")
    say("Learnt from %d dialogues, of which %d were rated.", lessons.learnt, lessons.rated)
    if lessons.skipped:
        say("%d had another domain, an action that it lacks, or no outcome.", lessons.skipped)
    paths = [] if dry_run else deployment.save(deployment.snapshot())
    for path in paths:
        say("Policy: %s", path)
    if as_json:
        print_json(None, **asdict(lessons), policies=list(map(str, paths)))
