"""Jobs on a Dask cluster, whose workers and scheduler may go at any time."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, wait
from typing import TypeVar

from gpdial.support.errors import InputError, needs_extra

K = TypeVar("K")
R = TypeVar("R")
CONNECT_SECONDS, WATCH_SECONDS = 10, 2
_GOING_ON = "The finished runs are kept, and the same command goes on from there."

log = logging.getLogger(__name__)


def on_cluster(address: str, jobs: Mapping[K, Callable[[], R]]) -> Iterator[tuple[K, R]]:
    """Each job's result, as it comes. With no workers it waits, as a batch queue may send more."""
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
    for name in ("distributed", "distributed.client", "tornado.application"):  # they log tracebacks
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None
    lost = InputError(f"The Dask scheduler at {address} is gone. {_GOING_ON}")
    with client:
        executor, had_workers = client.get_executor(pure=False), True
        waiting = {executor.submit(job): key for key, job in jobs.items()}
        while waiting:
            done = wait(waiting, WATCH_SECONDS, FIRST_COMPLETED).done
            try:
                yield from ((waiting.pop(future), future.result()) for future in done)
            except KilledWorker:
                raise InputError(f"A run lost its worker too many times. {_GOING_ON}") from None
            except CancelledError:
                raise lost from None
            if client.status != "running":
                raise lost
            try:
                has_workers = bool(done or client.nthreads())
            except (OSError, AttributeError):  # the latter if it closed just now
                raise lost from None
            if had_workers and not has_workers:
                log.warning("The scheduler at %s has no workers. Waiting for some.", address)
            had_workers = has_workers
