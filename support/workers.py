"""Long jobs: a pool of worker processes, and their progress."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager

from .errors import InputError
from .threads import one_thread

MOST_ON_WINDOWS = 61  # it cannot wait on more processes
Advance = Callable[[], None]  # called after each step of a job, to show its progress


@contextmanager
def worker_pool(
    workers: int, start: Callable[[], None] | None = None
) -> Iterator[ProcessPoolExecutor]:
    """Quiet single-threaded workers, which Ctrl-C stops at once. Each first calls `start`."""
    others = set(multiprocessing.active_children())
    workers = min(workers, MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    pool = ProcessPoolExecutor(workers, initializer=_prepare_worker, initargs=(start,))
    try:
        yield pool
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        if isinstance(error, BrokenExecutor):
            raise InputError(
                "A worker died, perhaps for want of memory. Try fewer --workers."
            ) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_worker(start: Callable[[], None] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    one_thread()
    exit_with_parent()
    if start:
        start()


def exit_with_parent() -> None:
    """After `kill -9` nobody else would stop this process."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def ignore_progress() -> None:
    pass
