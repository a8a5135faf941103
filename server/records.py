"""What is stored of a turn: its words, its readings, and what the bot could not do."""

from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from gpdial.conversation.reply import Reply
from gpdial.dialogue.answers import Kind

from .store import tables
from .store.tables import storable

LONGEST_MISS = 200  # characters


def turn_rows(
    said: str | None, reply: Reply, sent: dict[str, Any], version: int | None, now: float
) -> list[tuple[sa.Table, dict[str, Any]]]:
    """`sent` is the reply as the client gets it."""
    turn = {
        "number": sent["turn"],
        "made": now,
        "user": said and storable(said),
        "system": storable(sent["text"]),
        "heard": to_json(sent["heard"]).decode(),
        "act": storable(sent["system_act"]),
        "action": reply.action,
        "probability": reply.probability(),
        "version": version,
    }
    unheard = dict.fromkeys(x.lower() for x in sent["unheard"] if any(map(str.isalpha, x)))
    missed = [(tables.UNHEARD, words) for words in unheard]
    if reply.answer.kind == Kind.NOTHING_FITS and reply.pipeline:
        wishes = reply.pipeline.english.phrases.wishes(reply.answer.wishes)
        missed.append((tables.UNMET, "; ".join(sorted(wishes))))
    rows = [(tables.turns, turn)]
    for place, (kind, words) in enumerate(missed):
        where = {"turn": sent["turn"], "place": place, "made": now, "domain": reply.domain}
        rows.append(
            (tables.misses, where | {"kind": kind, "words": storable(words[:LONGEST_MISS])})
        )
    return rows
