"""Many benchmark runs, on local cores or a Dask cluster, each with its own result file."""

import logging
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path

from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.results import Result
from gpdial.experiment.runs.identity import identity
from gpdial.experiment.runs.outputs import set_aside
from gpdial.support.files import replacing
from gpdial.support.sources import package_digest
from gpdial.support.workers import Advance, ignore_progress, worker_pool

from .cluster import on_cluster
from .run_files import read_run, write_run
from .tasks import Performed, Run, perform

log = logging.getLogger(__name__)


def sweep(
    runs: Sequence[Run],
    folder: Path,
    workers: int,
    scheduler: str | None = None,
    advance: Advance = ignore_progress,
    dialogues_out: Path | None = None,
) -> list[list[Result]]:
    """Each run's results, in order. Those that `folder` already has are not run again."""
    paths, recording = _result_paths(runs, folder), dialogues_out is not None
    stored = {path: read_run(path) for path in paths if path.is_file()}
    if stale := [path for path, x in stored.items() if x.code not in (None, package_digest())]:
        log.warning("%d runs were made by other code of gpdial's, and are run again.", len(stale))
        set_aside([*stale, *map(_records_path, stale)])
    results = {
        path: x.results
        for path, x in stored.items()
        if path not in stale and (not recording or _records_path(path).is_file())
    }
    if results:
        log.warning("%d of %d runs are already in %s.", len(results), len(runs), folder)
    for _ in results:
        advance()
    waiting = {path: run for path, run in zip(paths, runs) if path not in results}
    jobs = {path: partial(perform, run, recording) for path, run in waiting.items()}
    for path, performed in _perform_all(jobs, workers, scheduler):
        results[path] = performed.results
        write_run(path, waiting[path], performed)
        if recording:
            with replacing(_records_path(path)) as file:
                file.write(performed.lines)
        advance()
    if dialogues_out:
        with replacing(dialogues_out) as file:
            for path in paths:
                with _records_path(path).open("rb") as own:
                    shutil.copyfileobj(own, file)
    return [results[path] for path in paths]


def _records_path(path: Path) -> Path:
    return path.with_suffix(".jsonl")


def _result_paths(runs: Sequence[Run], folder: Path) -> list[Path]:
    """A name holds a digest of the run's settings, so different runs never share a file."""
    digests: dict[tuple[str, str], str] = {}
    for run in runs:
        if (run.task, run.policy) not in digests:
            digests[run.task, run.policy] = identity(
                Experiment(run.config, run.seed),
                run.checkpoints,
                run.test_size,
                run.config.run.train_error,
            )
    return [
        folder / f"{run.task}-{run.policy}-seed{run.seed}-{digests[run.task, run.policy][:10]}.json"
        for run in runs
    ]


def _perform_all(
    jobs: Mapping[Path, Callable[[], Performed]], workers: int, scheduler: str | None
) -> Iterator[tuple[Path, Performed]]:
    if scheduler and jobs:
        yield from on_cluster(scheduler, jobs)
    elif min(workers, len(jobs)) < 2:
        yield from ((path, job()) for path, job in jobs.items())
    else:
        with worker_pool(min(workers, len(jobs))) as pool:
            # The last tasks are the longest, and a worker should not be left alone with one.
            futures = {pool.submit(jobs[path]): path for path in reversed([*jobs])}
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
