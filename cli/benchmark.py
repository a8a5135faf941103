"""`pydial benchmark`."""

from pathlib import Path

import click

from .arguments import FOLDER, Numbers, all_cores_flag, config_flags, dialogues_out_flag, listed
from .display import print_json, print_table, progress_bar, say


@click.command()
@click.option(
    "--policy",
    "policies",
    multiple=True,
    default=["hdc,structured"],
    show_default=True,
    help="hdc, gp, structured, generic, random, dqn, ppo, always-show, ask-first or "
    "module.Class. A list, or repeated.",
)
@click.option(
    "--tasks", default="", help="Such as env3-CR,env6,LAP or shop3-MyDomain. All 18 by default."
)
@click.option("--seeds", type=click.IntRange(1, 10_000), default=1, help="How many seeds.")
@click.option("--seed", "first_seed", type=click.IntRange(0), default=0, help="The first of them.")
@click.option(
    "--checkpoints",
    type=Numbers(highest=10**9),
    default="200,1000,4000",
    show_default=True,
    help="Training dialogues after which to test.",
)
@click.option(
    "--test",
    "test_size",
    type=click.IntRange(1),
    default=500,
    show_default=True,
    help="Dialogues in a test.",
)
@click.option("--demo", is_flag=True, help="Use the demo domains even if PyDial's are there.")
@click.option(
    "--out",
    type=FOLDER,
    default="_benchmark",
    show_default=True,
    help="The folder for results.",
)
@dialogues_out_flag
@all_cores_flag
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@config_flags
def benchmark(
    policies: tuple[str, ...],
    tasks: str,
    seeds: int,
    first_seed: int,
    checkpoints: list[int],
    test_size: int,
    demo: bool,
    out: Path,
    dialogues_out: Path | None,
    workers: int,
    scheduler: str | None,
    root: Path | None,
    overrides: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run PyDial's 18 tasks over seeds and policies. A stopped sweep goes on."""
    from gpdial.experiment.benchmark.sweep import sweep
    from gpdial.experiment.benchmark.tables import HEADINGS, summarise, write_summary
    from gpdial.experiment.benchmark.tasks import Run, choose_tasks, task_config

    runs = [
        Run(
            task,
            policy,
            seed,
            tuple(sorted(checkpoints)),
            test_size,
            task_config(task, policy, root, overrides),
            overrides,
        )
        for task in choose_tasks(listed(tasks), root, demo)
        for policy in listed(",".join(policies) or "hdc")
        for seed in range(first_seed, first_seed + seeds)
    ]
    with progress_bar("Runs", len(runs)) as advance:
        results = sweep(runs, out / "runs", workers, scheduler, advance, dialogues_out)
    rows = summarise(runs, results)
    write_summary(rows, out)
    if as_json:
        print_json(
            (
                {"task": run.task, "policy": run.policy, **result._asdict()}
                for run, curve in zip(runs, results)
                for result in curve
            ),
            overrides=overrides,
            summary=[row._asdict() for row in rows],
        )
    else:
        print_table(HEADINGS, [row.cells() for row in rows], words=2)
    say("± is a 95%% interval. %s has summary.csv, summary.md and curves.png.", out)
