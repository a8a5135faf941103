"""One domain's tools. Each takes turns in one of the server's dialogues, as a visitor does."""

import datetime
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gpdial.conversation.answering import Answers
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.pipeline import Pipeline
from gpdial.conversation.reply import Reply
from gpdial.conversation.view import View
from gpdial.dialogue.acts import NULL, Act, parse_act
from gpdial.dialogue.answers import Kind
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.words import value_of
from gpdial.ontology.fields import Field
from gpdial.ontology.table import NAME
from gpdial.server.service import Service
from gpdial.support.errors import InputError

from .wishes import TEXT, Schema, Wishes, object_of, outdated

Arguments = Mapping[str, Any]
DIALOGUE_ID: Schema = TEXT | {"pattern": "^[A-Za-z0-9_-]+$", "description": "From a result."}
ROW_ID: Schema = {"type": "integer", "minimum": 1, "maximum": 2**53, "description": "A row's id."}
MOST_FOUND = 10
_FIELD_FORMS = {"date": "YYYY-MM-DD", "time": "HH:MM"}


class _AlreadyMade(Exception):
    """With the booking's reference. It ends a turn before anything is changed."""


class DomainTools:
    def __init__(self, service: Service, pipeline: Pipeline) -> None:
        self._service, self._pipeline, self.domain = service, pipeline, pipeline.domain
        self.wishes, self._table = Wishes(self.domain), self.domain.table

    def schemas(self, listing: bool = True) -> dict[str, tuple[str, Schema]]:
        """Each tool's description and the schema of its arguments, by its method's name."""
        thing, size = self.domain.entity_type, self.domain.size
        more = {"type": "boolean", "description": "Other rows than those returned so far."}
        searching = {"dialogue_id": DIALOGUE_ID, **self.wishes.properties(listing), "more": more}
        schemas = {
            "search": (
                f"Find a {thing} among {size}. State what the user has said they want. Returns the "
                "best rows that fit, and the question that is most worth asking next, if any. "
                "Leave out dialogue_id the first time, and pass it ever after.",
                object_of(searching),
            ),
            "look_up": (
                f"All that is known of a {thing}, by its id, or by its name or a code of its own.",
                object_of({"id": ROW_ID, "name": TEXT}),
            ),
        }
        if self.domain.fields:
            fields = {field.name: _field_schema(field) for field in self.domain.fields}
            booking = {
                "dialogue_id": DIALOGUE_ID,
                "id": ROW_ID,
                "details": object_of(fields, *fields),
            }
            schemas["book"] = (
                f"Book a {thing}, once the user has agreed to these very details. It cannot be "
                "changed or cancelled here. Repeating the call does not book twice.",
                object_of(booking, *booking),
            )
        return schemas

    async def search(self, arguments: Arguments, dialogue_id: str) -> dict[str, Any]:
        act = self.wishes.act(arguments)
        act = act._replace(type="reqalts") if arguments.get("more") else act
        reply = await self._hear(
            dialogue_id,
            lambda dialogue: outdated(act, dialogue.topics.get(self.domain.name)) or act,
        )
        if reply.heard[0][0].type == "drop":
            reply = await self._hear(dialogue_id, lambda _: act)
        assert reply.belief
        answer, last = reply.answer, reply.answer.parts[-1]
        asks_first = answer.act.type == "request"
        listed = Answers(reply.belief, View()).results() if asks_first else answer
        result: dict[str, Any] = {
            "dialogue_id": dialogue_id,
            "wishes": reply.wishes,
            "matches": reply.matches,
        }
        rows = [self._row(row) for row in listed.rows]
        if listed.kind == Kind.NOTHING_FITS:
            missed = map(self._pipeline.english.phrases.wishes, listed.misses)
            result["nearest"] = [row | {"misses": own} for row, own in zip(rows, missed)]
            rows = []
        question = None
        if last.act.type == "request":
            slot = last.act.items[0][0]
            question = {
                "column": self.domain.binned.get(slot, slot),
                "text": self._pipeline.tell(last, reply.belief, NULL),
                "before_showing_rows": asks_first,
            }
        return result | {"rows": rows, "question": question, "text": reply.text}

    def look_up(self, arguments: Arguments) -> dict[str, Any]:
        if len(arguments) != 1:
            raise InputError("Give one of id and name.")
        rows = (
            [self._place(arguments["id"])] if "id" in arguments else self._named(arguments["name"])
        )
        return {"matches": len(rows), "rows": [self._row(row) for row in rows[:MOST_FOUND]]}

    async def book(self, arguments: Arguments, dialogue_id: str) -> dict[str, Any]:
        """It says yes only to a read-back of exactly what was asked for."""
        row = self._place(arguments["id"])
        details = tuple(_detail(x, arguments["details"][x.name]) for x in self.domain.fields)
        result = {"dialogue_id": dialogue_id, "row": self._row(row)}

        def unless_made(dialogue: Dialogue) -> Act:
            topic = dialogue.topics.get(self.domain.name)
            if reference := topic and topic.form.reference_of(row, dict(details)):
                raise _AlreadyMade(reference)
            return Act("book", ((NAME, self._pointer(row)), *details))

        try:
            reply = await self._hear(dialogue_id, unless_made)
        except _AlreadyMade as made:
            return result | {"reference": str(made)}
        last = reply.answer.parts[-1]
        if last.act.type == "confirm" and (last.rows, last.details) == ((row,), details):
            reply = await self._hear(dialogue_id, partial(_yes_to, last.act))
            last = reply.answer.parts[-1]
        if last.kind == Kind.UNCONFIRMED:
            raise InputError(
                f"A booking may or may not have been made: {last.act}. To find out, repeat that "
                "call as it was. It will not book twice."
            )
        if last.kind != Kind.BOOKED:
            raise InputError(f"It was not booked. {reply.text}")
        return result | {"reference": last.note}

    async def _hear(self, dialogue_id: str, act_in: Callable[[Dialogue], Act]) -> Reply:
        replies = []

        def speak(dialogue: Dialogue) -> Reply:
            replies.append(dialogue.hear([(act_in(dialogue), 1.0)], self.domain.name))
            return replies[-1]

        await self._service.turn(dialogue_id, None, speak, None, False)
        if replies[-1].ended:
            raise InputError("This dialogue has had too many turns. Search without dialogue_id.")
        return replies[-1]

    def _row(self, row: int) -> dict[str, Any]:
        return {"id": self._table.ids.item(row), "cells": self._table.cells(row)}

    def _pointer(self, row: int) -> str:
        """In an act `#7` is an id, unless a row has that name. Then `#07` is."""
        digits = str(self._table.ids.item(row))
        while self.domain.rows_with(NAME, f"#{digits}"):
            digits = f"0{digits}"
        return f"#{digits}"

    def _place(self, identity: int) -> int:
        if (row := self._table.row_of(identity)) is None:
            raise InputError(f"No {self.domain.entity_type} has the id {identity}.")
        return row

    def _named(self, name: str) -> list[int]:
        """Whole names and codes, or else the names that have all its words."""
        columns, value = self._table.columns, value_of(name)
        keys = [x for x in columns.values() if x.slot == NAME or x.type == ColumnType.CODE]
        found = np.any([np.zeros(self.domain.size), *(x.equal_to(value) for x in keys)], 0)
        if not found.any() and NAME in columns:
            found = columns[NAME].meeting(value)
        return list(np.flatnonzero(found).tolist())


def _yes_to(read_back: Act, dialogue: Dialogue) -> Act:
    if dialogue.question not in (read_back, parse_act(str(read_back))):  # as it is once stored
        raise InputError("Another call changed this dialogue meanwhile. Try again.")
    return Act("affirm")


def _field_schema(field: Field) -> Schema:
    if field.type == "count":
        return {"type": "integer", "minimum": 1}
    if options := list(field.options or (WEEKDAYS if field.type == "day" else ())):
        return {"type": "string", "description": f"One of: {', '.join(options)}."}
    return TEXT | {"description": _FIELD_FORMS.get(field.type, field.type)}


def _detail(field: Field, given: str | int) -> tuple[str, str]:
    value = field.read(
        value_of(given) if isinstance(given, str) else str(int(given)), datetime.date.today()
    )
    if value is None:
        kind = "date from today on" if field.type == "date" else field.type
        raise InputError(f"{field.name} cannot be {given!r:.80}. It must be a {kind}.")
    return field.slot, value
