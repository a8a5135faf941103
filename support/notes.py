"""Showing the library's notes on standard error."""

import logging
import sys

from cachetools import TTLCache

REPEAT_SECONDS = 600


class _Notes(logging.Handler):
    """A note that has just been shown is not shown again."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: TTLCache[str, bool] = TTLCache(10_000, REPEAT_SECONDS)

    def emit(self, record: logging.LogRecord) -> None:
        if (message := self.format(record)) not in self._shown:
            self._shown[message] = True
            print(message, file=sys.stderr, flush=True)


def show_notes(level: int) -> None:
    notes = logging.getLogger("gpdial")
    notes.handlers = [_Notes()]
    notes.setLevel(level)
