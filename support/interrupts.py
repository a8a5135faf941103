"""Holding back Ctrl-C until it is safe to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Interruption(threading.Event):
    by_keyboard = False


@contextmanager
def interrupt_deferred(patient: bool = False) -> Iterator[Interruption]:
    """Note a first Ctrl-C and go on, so that no policy is saved in the middle of an update.

    A second is raised, unless it is `patient`.
    """
    interrupted = Interruption()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(number: int, frame: object) -> None:
        if interrupted.is_set() and not patient:
            raise KeyboardInterrupt
        interrupted.by_keyboard = number == signal.SIGINT
        interrupted.set()

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
