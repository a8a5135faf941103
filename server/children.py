"""Processes that a server keeps alive."""

import logging
import multiprocessing
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from gpdial.support.errors import InputError
from gpdial.support.workers import exit_with_parent

Job = Callable[[Callable[[], None]], None]  # it calls its argument once it is ready

WATCH_SECONDS, STOP_SECONDS = 0.3, 120

log = logging.getLogger(__name__)


@contextmanager
def kept_alive(jobs: Sequence[Job]) -> Iterator[None]:
    """Each runs in a process of its own, which is started again if it dies. They stop in order."""
    children, done = [_start(job) for job in jobs], threading.Event()

    def watch() -> None:
        while not done.wait(WATCH_SECONDS):
            for place, (child, pipe) in enumerate(children):
                if not child.is_alive():
                    why = _problem(pipe) or f"A process ended with the status {child.exitcode}."
                    log.warning("%s It is started again.", why)
                    children[place] = _start(jobs[place])

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        for _, pipe in children:
            if problem := _problem(pipe, "A process of the server ended before it was ready."):
                raise InputError(problem)
        watcher.start()
        yield
    finally:
        done.set()
        if watcher.is_alive():
            watcher.join()
        for child, _ in children:
            child.terminate()
            child.join(STOP_SECONDS)
            child.kill()


def _problem(pipe: Connection, if_silent: str = "") -> str:
    """What a child says once it is ready, which is nothing, or why it could not start."""
    try:
        return str(pipe.recv())
    except EOFError:
        return if_silent


def _start(job: Job) -> tuple[BaseProcess, Connection]:
    # Spawned, since threads and database connections do not survive a fork.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(job, theirs))
    child.start()
    theirs.close()
    return child, ours


def _run(job: Job, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which stops it
    exit_with_parent()
    try:
        job(lambda: pipe.send(""))
    except InputError as error:
        pipe.send(str(error))
