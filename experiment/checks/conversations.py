"""An owner's example conversations, with what each reply must show, as a regression test."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply
from gpdial.conversation.view import Rows
from gpdial.language.understanding.base import check_length
from gpdial.ontology.columns.column import ColumnType, Flags
from gpdial.ontology.columns.words import normalise, value_of
from gpdial.ontology.conditions import COMPARISONS, Between
from gpdial.ontology.domain import Domain
from gpdial.ontology.importing.headings import find_heading
from gpdial.ontology.table import NAME
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_text

MOST_LINES = 100_000
_LINE = re.compile(r"(\w+)\s*:\s*(.*)")
_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|<|>|=)\s*(.+)")


class Seen(NamedTuple):
    reply: Reply
    rows: Rows


class Expectation(NamedTuple):
    line: int
    text: str
    holds: Callable[[Seen], bool]


@dataclass
class Example:
    said: str
    expected: list[Expectation] = field(default_factory=list)


class Failure(NamedTuple):
    line: int
    said: str
    expected: str
    reply: str


def read_conversations(path: Path, domain: Domain) -> list[list[Example]]:
    """A line that starts with `>` is said, the next ones are expected, and a blank one ends."""
    conversations: list[list[Example]] = [[]]
    lines = read_text(path).splitlines()
    if len(lines) > MOST_LINES:
        raise InputError(f"{path} has more than the limit of {MOST_LINES:,} lines.")
    for number, line in enumerate(map(str.strip, lines), 1):
        turns = conversations[-1]
        try:
            if line.startswith(">"):
                check_length(line)
                turns.append(Example(line[1:].strip()))
            elif not line:
                conversations.append([])
            elif not line.startswith("#"):
                if not turns or not (parts := _LINE.fullmatch(line)):
                    raise InputError("Write `> what is said`, and under it `shows: a row's name`.")
                test = _test(parts[1].lower(), parts[2].strip('"“” '), domain)
                turns[-1].expected.append(Expectation(number, line, test))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not any(turn.expected for turns in conversations for turn in turns):
        raise InputError(f"{path} expects nothing. Under a `> turn`, write `shows: a row's name`.")
    return list(filter(None, conversations))


def failures(bot: Bot, conversations: list[list[Example]]) -> Iterator[Failure]:
    for turns in conversations:
        dialogue = bot.open(seed=0)
        for turn in turns:
            seen = None if dialogue.over else _seen(bot, dialogue, dialogue.say(turn.said))
            for line, text, holds in turn.expected:
                if not seen or not holds(seen):
                    reply = seen.reply.text if seen else "(The dialogue was over.)"
                    yield Failure(line, turn.said, text, reply)


def _seen(bot: Bot, dialogue: Dialogue, reply: Reply) -> Seen:
    """Whether to ask first is the policy's choice, so a question counts by the rows behind it."""
    listing = reply
    if reply.action and not reply.shown and not reply.ended:
        listing = bot.resume(dialogue.state).hear([("list()", 1.0)])
    return Seen(reply, listing.answer.shown)


def _test(kind: str, wanted: str, domain: Domain) -> Callable[[Seen], bool]:
    if kind not in _KINDS:
        raise InputError(f"Nothing can be expected with `{kind}:`. {nearest(kind, _KINDS)}")
    if kind == "matches":
        if not (count := wanted.replace(",", "")).isdecimal():
            raise InputError(f"`matches:` takes a whole number, not {wanted!r}.")
        return lambda seen: seen.reply.matches == int(count)
    if not wanted:
        raise InputError(f"Something must follow `{kind}:`.")
    if kind == "says":
        return lambda seen: _plain(wanted) in _plain(seen.reply.text)
    fits = _meeting(wanted, domain) if kind == "each" else _named(wanted, domain)
    return lambda seen: _OF_ROWS[kind]([bool(fits[row]) for row in seen.rows])


_OF_ROWS: dict[str, Callable[[list[bool]], bool]] = {
    "shows": any,
    "first": lambda fit: fit[:1] == [True],
    "never": lambda fit: not any(fit),
    "each": lambda fit: bool(fit) and all(fit),
}
_KINDS = (*_OF_ROWS, "matches", "says")


def _plain(text: str) -> str:
    return normalise(text.replace("’", "'"))


def _named(name: str, domain: Domain) -> Flags:
    """A misspelt name would make `never:` always hold, so it is refused."""
    columns = [
        x for slot, x in domain.table.columns.items() if slot == NAME or x.type == ColumnType.CODE
    ]
    found = [x for column in columns if (x := column.equal_to(value_of(name))).any()]
    if not found:
        raise InputError(f"No row has the name or the code {name!r}.")
    return found[0]


def _meeting(condition: str, domain: Domain) -> Flags:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise InputError("`each:` takes a heading, a sign and a value, such as Price < 100.")
    columns, sign, value = list(domain.table.columns.values()), parts[2], value_of(parts[3])
    column = columns[find_heading(parts[1], [x.heading for x in columns], domain.name)]
    if sign in COMPARISONS:
        if column.number_of(value) is None:
            raise InputError(f"{column.heading} cannot be compared with {parts[3]!r}.")
        return column.meeting(Between([(sign, value)]))
    written = np.array([value_of(x) == value for x in column.texts])  # such as Yes, which is 1
    flags: Flags = column.meeting(value) | written[column.codes]
    if not flags.any():
        raise InputError(f"No row has {parts[3]!r} under {column.heading}.")
    return flags if sign == "=" else ~flags
