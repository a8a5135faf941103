"""The store's tables, and the migration from version 1. Times are seconds since 1970."""

import json
from typing import Any

import sqlalchemy as sa

from gpdial.support.formats import SERVER_STORE
from gpdial.support.sql import Layout

DAY = 86_400

_TABLES = sa.MetaData()


def _table(name: str, /, key: str, indexed: str = "", **columns: Any) -> sa.Table:
    made = (
        sa.Column(x, kind, primary_key=x in key.split(), index=x in indexed.split())
        for x, kind in columns.items()
    )
    return sa.Table(name, _TABLES, *made)


about = _table("about", "name", name=sa.Text, value=sa.Text)  # the store's id, and notes
dialogues = _table(
    "dialogues",
    key="id",
    indexed="started closed user words_from due outcome",
    id=sa.Text,
    started=sa.Double,
    day=sa.Integer,  # on which it started, in UTC
    touched=sa.Double,
    closed=sa.Double,  # by its outcome, or by silence
    expired=sa.Boolean,
    user=sa.Text,
    visitor=sa.Text,  # a keyed digest of the day and a public address, if it learns
    turns=sa.Integer,
    bookings=sa.Integer,
    success=sa.Boolean,  # the customer's rating
    verdict=sa.Double,  # the reward model's chance of success
    version=sa.Integer,  # of the policy that it began with
    words_from=sa.Double,  # null once its words are dropped, or if it never had any
    learning=sa.Boolean,
    due=sa.Double,  # when the learner is to take it
    outcome=sa.Integer,  # its number, which the learner gives when it does
    left_out=sa.Boolean,  # by a rollback
)
# Apart from the above, so that reports need not read past them.
states = _table("states", "dialogue", dialogue=sa.Text, state=sa.Text)
turns = _table(
    "turns",
    key="dialogue number",
    dialogue=sa.Text,
    number=sa.Integer,  # 0 is the greeting
    made=sa.Double,
    user=sa.Text,
    system=sa.Text,
    heard=sa.Text,  # the scored acts, as JSON
    act=sa.Text,
    action=sa.Text,
    probability=sa.Double,  # with which the policy chose that action
    version=sa.Integer,
)
misses = _table(
    "misses",
    key="dialogue turn place",
    indexed="words",
    dialogue=sa.Text,
    turn=sa.Integer,
    place=sa.Integer,
    made=sa.Double,
    domain=sa.Text,
    kind=sa.Text,
    words=sa.Text,
)
UNHEARD, UNMET = "unheard", "unmet"
replies = _table(
    "replies",
    key="id",
    indexed="dialogue made",
    id=sa.Text,  # from the request's Idempotency-Key
    dialogue=sa.Text,
    turn=sa.Integer,
    made=sa.Double,
    request=sa.Text,  # a digest
    reply=sa.LargeBinary,
)
synonyms = _table(
    "synonyms", "domain words", domain=sa.Text, words=sa.Text, slot=sa.Text, value=sa.Text
)
counters = _table("counters", "name", name=sa.Text, value=sa.Double)
lease = _table("lease", "name", name=sa.Text, holder=sa.Text, until=sa.Double)
versions = _table(
    "versions",
    key="number",
    number=sa.Integer,
    made=sa.Double,
    kind=sa.Text,
    parent=sa.Integer,  # the version that it was learnt from, or went back to
    reason=sa.Text,
    dialogues=sa.Integer,  # that it has been trained on in all
    learnt_to=sa.Integer,  # the last outcome that has been dealt with
    simulated=sa.Double,  # its lead over the start in reward, at the gate
    digest=sa.Text,
)
version_files = _table(
    "version_files", "version name", version=sa.Integer, name=sa.Text, content=sa.LargeBinary
)


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold a null character."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def _from_version_1(connection: sa.Connection) -> None:
    """It had open dialogues in one table, those with an outcome in another, and no words."""
    run = connection.exec_driver_sql
    run("ALTER TABLE dialogues RENAME TO open_dialogues")
    _TABLES.create_all(connection)
    run("INSERT INTO about SELECT 'id', id FROM store")
    old = run(
        "SELECT id, touched, NULL, NULL, state FROM open_dialogues "
        "UNION ALL SELECT id, ended, number, success, state FROM outcomes"
    )
    for name, time, number, success, text in old:
        state = json.loads(text)
        booked = [(x["booking"] or {}).get("booked") for x in state.get("topics", {}).values()]
        known = {key: state[key] for key in ("user", "turns", "learning")}
        ended = {"closed": time, "success": bool(success), "outcome": number}
        row = {"id": name, "started": time, "day": time // DAY, "touched": time}
        known["bookings"] = sum(map(bool, booked))
        connection.execute(
            dialogues.insert(), row | known | (ended if number else {"words_from": time})
        )
        connection.execute(states.insert(), {"dialogue": name, "state": text})
    for table in ("open_dialogues", "outcomes", "store"):
        run(f"DROP TABLE {table}")


LAYOUT = Layout(SERVER_STORE, _TABLES, 0x67706469, "gpdial", {1: _from_version_1})
