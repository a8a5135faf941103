"""What the operator's page and `pydial report` show. Dialogues with no turn are left out."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from gpdial.dialogue.acts import parse_act
from gpdial.ontology.conditions import Condition
from gpdial.ontology.domain import DONTCARE
from gpdial.support.sql import Database
from gpdial.support.statistics import wilson

from .synonyms import Synonyms
from .tables import DAY, UNHEARD, UNMET, dialogues, misses, turns
from .versions import Versions

MOST_MISSES, PAGE, CSV_PAGE = 20, 25, 200
_own = dialogues.c
_SUMS = {
    "dialogues": sa.func.count(),
    "turns": sa.func.sum(_own.turns),
    "bookings": sa.func.sum(_own.bookings),
    "rated": sa.func.count(_own.success),
    "successes": sa.func.count(sa.case((_own.success, 1))),
    "judged": sa.func.count(_own.verdict),
    "judged_successes": sa.func.coalesce(sa.func.sum(_own.verdict), 0.0),
}
_LISTED = sa.select(*_own["id", "started", "user", "turns", "bookings", "success", "outcome"])
_WORDED = _LISTED.where(_own.words_from.is_not(None), _own.turns > 0)
_CSV_COLUMNS = "dialogue", "number", "user", "system", "act", "action", "probability", "version"


class Reports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def overview(self, days: int) -> dict[str, Any]:
        since = _start_of(days)
        query = sa.select(_own.day, *(x.label(name) for name, x in _SUMS.items()))
        query = query.where(_own.started >= since, _own.turns > 0).group_by(_own.day)
        by_day = [x._asdict() for x in self._database.rows(query.order_by(_own.day))]
        total = {name: sum(x[name] for x in by_day) for name in _SUMS}
        taught = Synonyms(self._database).all()
        return {
            "total": _with_shares(total),
            "days": [_with_shares(x) | {"day": _moment(x["day"] * DAY)[:10]} for x in by_day],
            "unheard": [
                x | {"next_wish": self._next_wish(x["domain"], x["words"])}
                for x in self._commonest(UNHEARD, since, {x[:2] for x in taught})
            ],
            "unmet": self._commonest(UNMET, since, set()),
            "synonyms": [x._asdict() for x in taught],
            "versions": self.versions(),
        }

    def versions(self) -> list[dict[str, Any]]:
        """The newest first."""
        own = Versions(self._database)
        listed, live, kept, serving = own.all(), own.live(), own.with_files(), own.serving()
        served = {x.number: live.get(x.number, (0, 0.0)) for x in listed}
        return [
            {
                "version": x.number,
                "made": _moment(x.made),
                "kind": x.kind,
                "serving": x.number == serving.number,
                "kept": x.number in kept,
                "dialogues": x.dialogues,
                "learnt_to": x.learnt_to,
                "simulated": x.simulated,
                "served": served[x.number][0],
                "success": _share(*served[x.number]),
                "reason": x.reason,
            }
            for x in reversed(listed)
        ]

    def search(self, words: str = "", before: float | None = None) -> list[dict[str, Any]]:
        """The newest dialogues from before a time in which either side said the words."""
        query = _WORDED.where(sa.true() if before is None else _own.started < before)
        if words:
            # SQLite knows the capitals of ASCII letters only.
            forms = (
                {words} if words.isascii() else {words, words.lower(), words.title(), words.upper()}
            )
            # Its LIKE ignores those capitals itself, and `icontains` would copy every text first.
            tests = [
                side.contains if self._database.is_file else side.icontains
                for side in (turns.c.user, turns.c.system)
            ]
            said = sa.or_(*(has(form, autoescape=True) for has in tests for form in forms))
            found = sa.exists().where(turns.c.dialogue == _own.id, said)
            query = query.where((_own.id == words) | (_own.user == words) | found)
        first = sa.select(turns.c.user).where(turns.c.dialogue == _own.id, turns.c.number == 1)
        query = query.add_columns(first.scalar_subquery().label("opening"))
        rows = self._database.rows(query.order_by(_own.started.desc()).limit(PAGE))
        return [x._asdict() | {"time": _moment(x.started)} for x in rows]

    def transcript(self, name: str) -> list[dict[str, Any]]:
        rows = self._database.rows(turns.select().filter_by(dialogue=name).order_by(turns.c.number))
        return [x._asdict() | {"heard": json.loads(x.heard), "made": _moment(x.made)} for x in rows]

    def csv(self, days: int) -> Iterator[str]:
        """Every turn. It begins with a byte-order mark, or Excel would misread its accents."""
        yield "\ufeff" + _csv_line("time", *_CSV_COLUMNS)
        recent = _own.started >= _start_of(days)
        names, last = sa.select(_own.id).where(recent).order_by(_own.id).limit(CSV_PAGE), ""
        while page := [x for (x,) in self._database.rows(names.where(_own.id > last))]:
            query = sa.select(*turns.c["made", *_CSV_COLUMNS]).where(turns.c.dialogue.in_(page))
            rows = self._database.rows(query.order_by(turns.c.dialogue, turns.c.number))
            yield "".join(_csv_line(_moment(made), *rest) for made, *rest in rows)
            last = page[-1]

    def _commonest(self, kind: str, since: float, known: set[Any]) -> list[dict[str, Any]]:
        count = sa.func.count(misses.c.dialogue.distinct()).label("dialogues")
        query = sa.select(misses.c.domain, misses.c.words, count)
        query = query.where(misses.c.kind == kind, misses.c.made >= since)
        query = query.group_by(misses.c.domain, misses.c.words).order_by(count.desc(), "words")
        rows = self._database.rows(query.limit(MOST_MISSES + len(known)))
        return [x._asdict() for x in rows if x[:2] not in known][:MOST_MISSES]

    def _next_wish(self, domain: str | None, words: str) -> tuple[str, str] | None:
        """What at least half wished in their next turn, which is likely what they meant."""
        after = (turns.c.dialogue == misses.c.dialogue) & (turns.c.number == misses.c.turn + 1)
        query = sa.select(turns.c.heard).join_from(misses, turns, after)
        own = query.where(misses.c.words == words, misses.c.domain == domain).limit(50)
        acts = [parse_act(json.loads(heard)[0][0]) for (heard,) in self._database.rows(own)]
        wishes = Counter(
            (slot, value)
            for act in acts
            for slot, value in act.items
            if value and value != DONTCARE and slot != UNHEARD and not isinstance(value, Condition)
        )
        return next((wish for wish, n in wishes.most_common(1) if 2 * n >= len(acts)), None)


def _with_shares(sums: dict[str, Any]) -> dict[str, Any]:
    return {name: sums[name] for name in ("dialogues", "turns", "bookings", "rated", "judged")} | {
        "success": _share(sums["rated"], sums["successes"]),
        "judged_success": _share(sums["judged"], sums["judged_successes"]),
    }


def _share(count: int, successes: float) -> dict[str, float] | None:
    if not count:
        return None
    low, high = wilson(successes, count)
    return {"share": successes / count, "low": low, "high": high}


def _moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(seconds))


def _start_of(days: int) -> float:
    """When the last so many days began, of which today is one."""
    return (time.time() // DAY - days + 1) * DAY


def _csv_line(*cells: Any) -> str:
    """As `csv.QUOTE_ALL` has it, so that no spreadsheet splits a cell. The library is slower."""
    return '"' + '","'.join(map(_cell, cells)) + '"\r\n'


def _cell(value: Any) -> str:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = value.replace('"', '""')
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
