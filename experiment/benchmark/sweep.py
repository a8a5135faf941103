"""Many benchmark runs, on local cores or a Dask cluster, each with its own result file."""

import json
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import contextmanager
from pathlib import Path

from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.reporting.results import Result
from gpdial.experiment.runs.identity import identity
from gpdial.support.errors import InputError, needs_extra
from gpdial.support.files import read_json, write_text
from gpdial.support.formats import BENCHMARK_RUN
from gpdial.support.workers import Advance, ignore_progress, worker_pool

from .tasks import Run, perform

CONNECT_SECONDS = 10

log = logging.getLogger(__name__)


def sweep(
    runs: Sequence[Run],
    folder: Path,
    workers: int,
    scheduler: str | None = None,
    advance: Advance = ignore_progress,
) -> list[list[Result]]:
    """Each run's results, in order. Those that `folder` already has are not run again."""
    paths = _result_paths(runs, folder)
    results = {path: _read(path) for path in paths if path.is_file()}
    if results:
        log.warning("%d of %d runs are already in %s.", len(results), len(runs), folder)
    for _ in results:
        advance()
    waiting = {path: run for path, run in zip(paths, runs) if path not in results}
    for path, found in _perform_all(waiting, workers, scheduler):
        results[path] = found
        run = waiting[path]
        content = {
            "format": "gpdial benchmark run",
            "version": BENCHMARK_RUN.version,
            "task": run.task,
        }
        content |= {"policy": run.policy, "results": [result._asdict() for result in found]}
        write_text(path, json.dumps(content, indent=1))
        advance()
    return [results[path] for path in paths]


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


def _read(path: Path) -> list[Result]:
    content = read_json(path)
    try:
        BENCHMARK_RUN.check(content["version"], path)
        return [Result(**result) for result in content["results"]]
    except (KeyError, TypeError):
        raise InputError(f"{path} is not a benchmark result. Remove it to run it again.") from None


def _perform_all(
    runs: dict[Path, Run], workers: int, scheduler: str | None
) -> Iterator[tuple[Path, list[Result]]]:
    if not runs or (not scheduler and min(workers, len(runs)) == 1):
        yield from ((path, perform(run)) for path, run in runs.items())
        return
    with _cluster(scheduler) if scheduler else worker_pool(min(workers, len(runs))) as executor:
        futures = {executor.submit(perform, run): path for path, run in runs.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with needs_extra("cluster"):
        from distributed import Client
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None
    with client:
        if not client.nthreads():
            log.warning("The scheduler at %s has no workers yet. Waiting for them.", address)
        yield client.get_executor()
