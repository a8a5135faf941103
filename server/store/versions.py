"""The policy's versions, and the outcomes that they are learnt from.

Versions are only ever added, each under the next number, so of two processes that would add one
at once, the second is told. The one that serves is the latest that was not held back.
"""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from gpdial.experiment.deployment import REWARDS, Snapshot
from gpdial.support.errors import InputError
from gpdial.support.sql import Conflict, Database

from .tables import DAY, dialogues, lease, states, version_files, versions

START, LEARNT, HELD, ROLLBACK = "start", "learnt", "held back", "rollback"
KEPT, KEPT_DAYS = 20, 30  # the files of the latest versions, and of each recent day's last
AT_ONCE = 1000

_NEWEST_FIRST = versions.select().order_by(versions.c.number.desc())


def digest_of(files: Iterable[bytes]) -> str:
    """By which a policy's files are known again."""
    return hashlib.sha256(b"".join(sorted(hashlib.sha256(x).digest() for x in files))).hexdigest()


class Versions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> Sequence[Any]:
        """The oldest first."""
        return self._database.rows(_NEWEST_FIRST)[::-1]

    def last(self, *conditions: sa.ColumnElement[bool]) -> Any:
        return next(iter(self._database.rows(_NEWEST_FIRST.where(*conditions).limit(1))), None)

    def serving(self) -> Any:
        return self.last(versions.c.kind != HELD)

    def start(self) -> Any:
        """The one that today's have been learnt from."""
        return self.last(versions.c.kind == START)

    def line(self) -> list[Any]:
        """Those that have served since the last start or rollback, which comes first."""
        begun = self.last(versions.c.kind.in_((START, ROLLBACK))).number
        return [x for x in self.all() if x.number >= begun and x.kind != HELD]

    def knows(self, digest: str) -> bool:
        return self.last(versions.c.digest == digest) is not None

    def snapshot(self, number: int) -> Snapshot:
        files = self._database.rows(version_files.select().filter_by(version=number))
        return {x.name: x.content for x in files}

    def with_files(self) -> set[int]:
        return {x for (x,) in self._database.rows(sa.select(version_files.c.version).distinct())}

    def add(
        self,
        after: Any,
        snapshot: Snapshot,
        verdicts: Mapping[str, float] | None = None,
        **about: Any,
    ) -> None:
        """Raises `Conflict` if `after` is no longer the last."""
        judged = [{"name": name, "verdict": x} for name, x in sorted((verdicts or {}).items())]
        with self._database.writing() as connection:
            _insert(connection, after, snapshot, about)
            if judged:
                by_name = dialogues.c.id == sa.bindparam("name")
                connection.execute(dialogues.update().where(by_name), judged)

    def roll_back(self, to: int | None, span: range | None = None, reason: str = "") -> Any:
        """Serve an earlier version, and leave out for good the outcomes since, or only `span`.

        The others since are then learnt again. Without `to`, it is the last before `span`, or
        else the one before that which serves.
        """
        while True:
            with suppress(Conflict):
                last, target = self.last(), self._target(to, span)
                self._roll_back(last, target, span, reason)
                return self.last()

    def last_outcome(self) -> int:
        """The versions remember it too, in case its dialogue has been deleted."""
        columns = dialogues.c.outcome, versions.c.learnt_to
        return max(self._database.value(sa.select(sa.func.max(x))) or 0 for x in columns)

    def number_outcomes(self, holder: str, due: float) -> None:
        """Only the learner gives numbers, so none can turn up later among those already seen."""
        own = dialogues.c
        query = sa.select(own.id).where(own.due <= due).order_by(own.due).limit(AT_ONCE)
        numbering = dialogues.update().where(own.id == sa.bindparam("name"))
        numbering = numbering.values(
            outcome=sa.func.coalesce(own.outcome, sa.bindparam("next")), due=None
        )
        still_held = lease.update().filter_by(holder=holder).values(holder=holder)
        while names := self._database.rows(query):
            numbered = enumerate(names, self.last_outcome() + 1)
            rows = sorted(({"name": x.id, "next": n} for n, x in numbered), key=lambda x: x["name"])
            with self._database.writing() as connection:
                if not connection.execute(still_held).rowcount:
                    raise Conflict
                connection.execute(numbering, rows)

    def outcomes_after(self, number: int, most: int) -> Sequence[Any]:
        own = dialogues.c
        query = sa.select(
            *own["id", "outcome", "day", "touched", "success", "visitor"], states.c.state
        )
        query = query.join_from(dialogues, states, own.id == states.c.dialogue)
        wanted = query.where(own.outcome > number, own.learning, own.left_out.is_not(True))
        return self._database.rows(wanted.order_by(own.outcome).limit(most))

    def visitors_after(self, number: int) -> list[str | None]:
        """Of each outcome that has been learnt from since."""
        own = dialogues.c
        query = sa.select(own.visitor).where(own.outcome > number, own.verdict.is_not(None))
        return [x for (x,) in self._database.rows(query)]

    def live(self, outcomes: int = 100_000) -> dict[int, tuple[int, float]]:
        """For each version, how many of the latest judged dialogues it had, and their successes."""
        own = dialogues.c
        query = sa.select(own.version, sa.func.count(own.verdict), sa.func.sum(own.verdict))
        recent = query.where(own.outcome > self.last_outcome() - outcomes, own.verdict.is_not(None))
        return {x: (n, total) for x, n, total in self._database.rows(recent.group_by(own.version))}

    def prune(self) -> None:
        served = [x for x in self.all() if x.kind != HELD]
        daily = {x.made // DAY: x for x in served if x.made > time.time() - KEPT_DAYS * DAY}
        kept = {x.number for x in (self.start(), self.last(), *served[-KEPT:], *daily.values())}
        if old := sorted(x for x in self.with_files() - kept if x < max(kept)):
            self._database.change(version_files.delete().where(version_files.c.version.in_(old)))

    def take_lease(self, holder: str, seconds: float) -> bool:
        """Or renew it. With no seconds, it is given up."""
        if not self._database.value(sa.select(lease.c.name)):
            with suppress(Conflict):
                self._database.change(lease.insert().values(name="learner", holder="", until=0))
        now = time.time()
        free = lease.update().where((lease.c.holder == holder) | (lease.c.until < now))
        return bool(self._database.change(free.values(holder=holder, until=now + seconds)))

    def _target(self, to: int | None, span: range | None) -> Any:
        usable, listed = self.with_files(), self.all()
        if not listed:
            raise InputError("The store has no versions. They are made by pydial serve --learn.")
        line = _ancestry(listed)
        if to is not None:
            line = [x for x in listed if x.number == to]
        elif not span:  # a rollback is the same policy as the version that it went to
            line = [x for x in line if x.kind != ROLLBACK][1:]
        for version in line:
            if version.number in usable and (not span or version.learnt_to < span.start):
                return version
        wanted = "earlier version" if to is None else f"version {to}"
        raise InputError(
            f"There is no {wanted}{f' from before outcome {span.start}' if span else ''} to go "
            f"back to. Those that are kept: {', '.join(map(str, sorted(usable)))}."
        )

    def _roll_back(self, last: Any, target: Any, span: range | None, reason: str) -> None:
        own, snapshot = dialogues.c, self.snapshot(target.number)
        if span:
            left, learnt_to = own.outcome.between(span.start, span.stop - 1), target.learnt_to
            why = f"without outcomes {span.start} to {span.stop - 1}"
        else:  # with those that are still to be numbered
            left = (own.outcome > target.learnt_to) | own.due.is_not(None)
            learnt_to, why = self.last_outcome(), "without the outcomes since"
        about = {key: getattr(target, key) for key in ("dialogues", "simulated")} | {
            "kind": ROLLBACK,
            "parent": target.number,
            "learnt_to": learnt_to,
            "reason": f"Back to version {target.number}, {why}. {reason}".strip(),
        }
        with self._database.writing() as connection:
            _insert(connection, last, snapshot, about)
            connection.execute(dialogues.update().where(left).values(left_out=True))


def _ancestry(listed: Sequence[Any]) -> list[Any]:
    """The version that serves, and then each that led to it."""
    by_number = {x.number: x for x in listed}
    line = [next(x for x in reversed(listed) if x.kind != HELD)]
    while line[-1].parent:
        line.append(by_number[line[-1].parent])
    return line


def _insert(connection: sa.Connection, after: Any, snapshot: Snapshot, about: Any) -> None:
    number = after.number + 1 if after else 1
    digest = digest_of(x for name, x in snapshot.items() if name != REWARDS) if snapshot else None
    row = {"number": number, "made": time.time(), "digest": digest, **about}
    connection.execute(versions.insert(), row)
    for name, content in snapshot.items():
        file = {"version": number, "name": name, "content": content}
        connection.execute(version_files.insert(), file)
