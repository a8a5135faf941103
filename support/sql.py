"""Our own versioned databases: a SQLite file, or a schema in PostgreSQL."""

import sqlite3
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from .errors import InputError, Unavailable, needs_extra
from .formats import Format
from .places import Place, named


class Conflict(Exception):
    """Another process got there first. Nothing was changed."""


@dataclass(frozen=True)
class Layout:
    format: Format
    tables: sa.MetaData
    application: int  # marks a SQLite file
    schema: str  # holds the tables in PostgreSQL
    # From each earlier version to today's.
    migrations: Mapping[int, Callable[[sa.Connection], None]] = field(default_factory=dict)
    wait_seconds: int = 5  # for another process's lock
    flushed: bool = False  # SQLite's commits survive `kill -9`; with this, a power cut too


class Database:
    """It is made, or migrated, when it is opened. Any number of processes may do that at once."""

    def __init__(self, place: Place, layout: Layout) -> None:
        self.place, self._layout = place, layout
        self._engine = _sqlite(place, layout) if self.is_file else _postgresql(str(place), layout)
        weakref.finalize(self, self._engine.dispose)
        with self.reading() as connection:
            current = self._version(connection) == layout.format.version
        if not current:
            with self.writing() as connection:
                self._bring_up_to_date(connection)
        if self.is_file:
            self._log_ahead()

    @property
    def is_file(self) -> bool:
        return isinstance(self.place, Path)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Each statement is a transaction of its own."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.IntegrityError as error:
            raise Conflict from error
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise Unavailable(f"Cannot use {named(self.place)}: {cause}.") from None

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction. SQLite locks the file at once, since it cannot wait for that later."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self.is_file else "BEGIN")
            yield connection
            connection.commit()

    def rows(self, query: sa.Executable, **values: Any) -> Sequence[Any]:
        with self.reading() as connection:
            return connection.execute(query, values).all()

    def value(self, query: sa.Executable) -> Any:
        with self.reading() as connection:
            return connection.scalar(query)

    def change(self, statement: sa.Executable) -> int:
        """Gives how many rows it changed."""
        with self.writing() as connection:
            return connection.execute(statement).rowcount

    def scrub(self, wait_ms: int = 200) -> str | None:
        """Wipe deleted rows from the disk, or say why they may still be there."""
        if not self.is_file:
            return "PostgreSQL keeps deleted rows in its files until it reuses their space."
        with self.reading() as connection:
            run = connection.exec_driver_sql
            run(f"PRAGMA busy_timeout = {wait_ms}")  # all writers wait with it
            try:
                busy = run("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
            finally:
                run(f"PRAGMA busy_timeout = {1000 * self._layout.wait_seconds}")
        reason = f"Another program is using {self.place}, so its -wal file cannot be emptied yet."
        return reason if busy else None

    def _version(self, connection: sa.Connection) -> int | None:
        """None if it is empty."""
        layout, run = self._layout, connection.exec_driver_sql
        if not self.is_file:
            made = run("SELECT to_regclass('format')").scalar()
            found = run("SELECT version FROM format").scalar() if made else None
        elif not run("SELECT 1 FROM sqlite_master").first():
            found = None
        elif run("PRAGMA application_id").scalar() != layout.application:
            raise InputError(f"{self.place} holds something else. Choose another file.")
        else:
            found = run("PRAGMA user_version").scalar()
        return None if found is None else layout.format.check(found, named(self.place))

    def _bring_up_to_date(self, connection: sa.Connection) -> None:
        layout, run = self._layout, connection.exec_driver_sql
        if not self.is_file:
            run(f"SELECT pg_advisory_xact_lock({layout.application})")
            run(f"CREATE SCHEMA IF NOT EXISTS {layout.schema}")
        found, today = self._version(connection), layout.format.version
        if found is None:
            layout.tables.create_all(connection)
        elif found < today:
            layout.migrations[found](connection)
        if self.is_file:
            run(f"PRAGMA application_id = {layout.application}")
            run(f"PRAGMA user_version = {today}")
        else:
            run("DROP TABLE IF EXISTS format")
            run(f"CREATE TABLE format AS SELECT {today} AS version")

    def _log_ahead(self) -> None:
        """SQLite does not wait for the lock that this needs, if two processes ask together."""
        for _ in range(50):
            with suppress(Unavailable), self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            time.sleep(0.02)


def is_sqlite(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
    return False


def _sqlite(place: Place, layout: Layout) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        database = sqlite3.connect(path, layout.wait_seconds, check_same_thread=False)
        synchronous = "FULL" if layout.flushed else "NORMAL"
        database.executescript(f"PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = ON")
        return database

    path = Path(place).absolute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot open {place}: {error.strerror}.") from None
    return sa.create_engine(
        "sqlite://",
        creator=connect,
        poolclass=sa.QueuePool,
        max_overflow=-1,
        isolation_level="AUTOCOMMIT",
    )


def _postgresql(url: str, layout: Layout) -> sa.Engine:
    with needs_extra("postgres"):
        import psycopg

    def connect() -> Any:
        database = psycopg.connect(url, autocommit=True, connect_timeout=3, tcp_user_timeout=10_000)
        database.execute(
            f"SET search_path = {layout.schema}; SET lock_timeout = '{layout.wait_seconds}s';"
            # A worker that freezes in a transaction must not hold its locks for good.
            f"SET idle_in_transaction_session_timeout = '{10 + layout.wait_seconds}s'"
        )
        return database

    return sa.create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_pre_ping=True,
        max_overflow=-1,
        isolation_level="AUTOCOMMIT",
    )
