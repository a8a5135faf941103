"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(Exception):
    """Bad input. The message names the file, the place and the mend."""


class Unavailable(InputError):
    """A database cannot be reached, read or written just now."""


def nearest(word: str, known: Iterable[str], most: int | None = None) -> str:
    """A sentence that offers the known word closest to `word`, or else lists `most` of them."""
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), spellings, n=1)
    if close:
        return f"Did you mean {spellings[close[0]]}?"
    return f"Choose from: {', '.join(list(spellings.values())[:most])}."


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    """Turn a missing library into the line that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}. In gpdial's checkout, run: pip install '.[{name}]'"
        ) from None
