"""The signs that a dialogue went well or badly, as the reward model's features."""

from collections.abc import Sequence
from math import log

import numpy as np

from gpdial.dialogue.acts import Act
from gpdial.dialogue.answers import Answer, Kind
from gpdial.policy.gp.regression import Floats

Trail = Sequence[str]  # for each turn, what `mark` gave

# How far the customer had come with the last rows that they saw.
STAGES = ("booked", "booking", "chose", "asked", "saw", "nothing")
_LENGTHS = ("short", "middling", "long")
_ENDINGS = ("rows", "facts", "no_rows", "question", "lost")
# A name keeps its meaning for good. Names with two parts give each such case a weight of its own.
NAMES = (
    "constant", "log_turns", "lists", "lists>4", "turned_down", "no_rows", "questions", "lost",
    "thanks", "goodbye", "handover", *STAGES, *(f"last={x}" for x in _ENDINGS),
    *(f"{stage}*{length}" for stage in STAGES for length in _LENGTHS),
)  # fmt: skip

_REPLIES: dict[str, Sequence[str]] = {
    "rows": (Kind.LIST, Kind.MORE, Kind.BACK, Kind.WHICH, "inform"),
    "facts": (Kind.DESCRIBE, Kind.FACTS, Kind.CHECK, Kind.EXTREME, Kind.COMPARE),
    "no_rows": (Kind.NOTHING_FITS, Kind.NO_MORE, Kind.REFUSED, Kind.GONE),
    "question": ("request", "confirm", "select", "confreq"),
    "lost": (Kind.CANNOT_SEARCH, Kind.NO_INFORMATION, Kind.NO_SUCH_ROW),
}
_SORTS = {reply: sort for sort, replies in _REPLIES.items() for reply in replies}


def mark(heard: Act, answer: Answer) -> str:
    """The type of the user's act, and the kind of the reply."""
    plain = answer.kind in (Kind.SAY, Kind.ASIDE)
    return f"{heard.type} {answer.act.type if plain else answer.kind}"


def signs(trail: Trail) -> Floats:
    """In the order of NAMES."""
    turns = [turn.partition(" ")[::2] for turn in trail]
    said = [kind for kind, _ in turns]
    sorts = ["lost" if kind == "null" else _SORTS.get(reply) for kind, reply in turns]
    stage, lists = _stage(turns), sorts.count("rows") + sorts.count("no_rows")
    found = {
        "constant": 1.0,
        "log_turns": log(max(len(turns), 1) / 5) / 2,
        "lists": min(lists, 8) / 4,
        "lists>4": lists > 4,
        "turned_down": min(said.count("reqalts") + said.count("negate"), 6) / 4,
        "no_rows": min(sorts.count("no_rows"), 4) / 4,
        "questions": min(sorts.count("question"), 8) / 4,
        "lost": min(sorts.count("lost"), 4) / 4,
        "thanks": "thankyou" in said,
        "goodbye": "bye" in said,
        "handover": "handover" in said,
        stage: 1.0,
        f"last={next(filter(None, reversed(sorts)), '')}": 1.0,
        f"{stage}*{_LENGTHS[(lists > 1) + (lists > 3)]}": 1.0,
    }
    return np.array([found.get(name, 0.0) for name in NAMES], float)


def is_booked(trail: Trail) -> bool:
    return any(turn.endswith(f" {Kind.BOOKED}") for turn in trail)


def _stage(turns: list[tuple[str, str]]) -> str:
    stage = "nothing"
    for kind, reply in turns:
        sort = _SORTS.get(reply)
        if reply == Kind.BOOKED:
            return "booked"
        if sort in ("rows", "no_rows") or reply == Kind.DROPPED:
            stage = "saw"
        elif reply in (Kind.ASK_FIELD, Kind.READ_BACK):
            stage = "booking"
        elif kind in ("choose", "book") and (sort == "facts" or reply == Kind.CANNOT_BOOK):
            stage = "chose"
        elif sort == "facts" and stage in ("saw", "nothing"):
            stage = "asked"
    return stage
