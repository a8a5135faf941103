"""Where a database is: the path of a SQLite file, or the URL of PostgreSQL."""

import re
from pathlib import Path

from .errors import InputError

Place = Path | str  # text is always a URL

_URL = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)


def place_of(given: str | Path) -> Place:
    if not isinstance(given, str | Path):
        raise InputError(f"A database's path must be text or a Path, not {given!r:.80}.")
    if isinstance(given, Path) or not (url := _URL.match(given)):
        return Path(given)
    if url[1] not in ("postgresql", "postgres"):
        raise InputError(f"A store is a SQLite file or a postgresql:// URL, and not {url[0]}.")
    return given


def named(place: Place) -> str:
    """For messages, so without a password."""
    return str(place) if isinstance(place, Path) else re.sub(r"(?<=://).*@|\?.*", "", place)


def beside(place: Place, kind: str) -> Place:
    """Where another of our databases goes with this one. In PostgreSQL, each has a schema."""
    return place.with_suffix(f".{kind}.sqlite") if isinstance(place, Path) else place
