"""What took long to work out, kept under the content that it was worked out from."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import sqlalchemy as sa

from gpdial.support.formats import PHOTO_CACHE
from gpdial.support.sql import Database, Layout

from .revisions import PINNED

_TABLES = sa.MetaData()
_ENTRIES = sa.Table(
    "entries",
    _TABLES,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("key", sa.LargeBinary, primary_key=True),
    sa.Column("value", sa.LargeBinary),
)
_GET = sa.select(*_ENTRIES.c["key", "value"]).where(
    _ENTRIES.c.kind == sa.bindparam("kind"),
    _ENTRIES.c.key.in_(sa.bindparam("keys", expanding=True)),
)
AT_ONCE = 500  # keys in one query


def _from_version_1(connection: sa.Connection) -> None:
    """It did not note revisions, and read some TIFF files as black."""
    kind, key = _ENTRIES.c.kind, _ENTRIES.c.key
    for _, path, digest in connection.execute(_ENTRIES.select().where(kind == "digest")).all():
        if b".tif" in path.lower():
            connection.execute(
                _ENTRIES.delete().where(kind.in_(PINNED), key == _bytes(digest.hex()))
            )
    for name, revision in PINNED.items():
        for part in ("", " text"):
            pinned = _ENTRIES.update().values(kind=f"{name}@{revision}{part}")
            connection.execute(pinned.where(kind == name + part))


_LAYOUT = Layout(PHOTO_CACHE, _TABLES, 0x67707669, "gpdial_photos", {1: _from_version_1})


class Cache:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _LAYOUT)

    def get(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        """Those that are there."""
        wanted, found = {_bytes(key): key for key in keys}, dict[str, bytes]()
        stored = list(wanted)
        for start in range(0, len(stored), AT_ONCE):
            rows = self._database.rows(_GET, kind=kind, keys=stored[start : start + AT_ONCE])
            found |= {wanted[key]: value for key, value in rows}
        return found

    def put(self, kind: str, entries: Mapping[str, bytes]) -> None:
        """They are committed, so a stopped job goes on from there."""
        rows = [{"kind": kind, "key": _bytes(key), "value": x} for key, x in entries.items()]
        if rows:
            with self._database.writing() as connection:
                connection.execute(_ENTRIES.insert().prefix_with("OR REPLACE"), rows)


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogateescape")  # a file's name need not be UTF-8
