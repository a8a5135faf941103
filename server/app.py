"""The routes. Each runs whole before the next begins, unless it waits for a back end."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI
from fastapi.responses import PlainTextResponse, Response
from pydantic_core import to_json

from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply

from . import schemas
from .service import Service
from .site import make_site

CHORE_SECONDS = 2


def make_app(service: Service, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        chores = asyncio.create_task(_do_chores(service))
        yield
        chores.cancel()
        service.save()
        service.store.close()

    app = make_site("index.html", token, lifespan)

    @app.post("/dialogues/{id}/turns", response_model=schemas.Reply)
    async def take_turn(id: str, turn: schemas.Turn) -> Response:
        def speak(dialogue: Dialogue) -> Reply:
            if turn.nbest is None:
                return dialogue.say(turn.text or "")
            return dialogue.hear(turn.nbest, turn.domain)

        return _reply(id, await service.turn(id, speak))

    @app.post("/dialogues", response_model=schemas.Reply, status_code=201)
    async def start_dialogue(start: schemas.Start | None = None) -> Response:
        return _reply(*service.start(start.user if start else None), status=201)

    @app.post("/dialogues/{id}/outcome")
    async def end_dialogue(id: str, outcome: schemas.Outcome) -> schemas.Ended:
        return schemas.Ended(
            id=id, success=outcome.success, reward=service.end(id, outcome.success)
        )

    @app.get("/dialogues/{id}")
    async def describe_dialogue(id: str) -> schemas.Summary:
        dialogue = service.look_up(id)
        return schemas.Summary(
            id=id, turns=dialogue.turns, ended=dialogue.over, success=dialogue.success
        )

    @app.delete("/users/{user:path}")
    async def forget_user(user: str) -> schemas.Forgotten:
        return schemas.Forgotten(dialogues=service.forget(user))

    @app.get("/export", response_class=PlainTextResponse)
    async def export_users() -> str:
        """Users' dialogues as JSON Lines, for `pydial adapt fit`."""
        return "".join(service.users.export())

    @app.get("/health")
    async def health() -> schemas.Health:
        domains, count = list(service.bot.pipelines), service.store.open_count()
        return schemas.Health(
            status="ok", domains=domains, learning=service.learning, open_dialogues=count
        )

    return app


async def _do_chores(service: Service) -> None:
    while True:
        await asyncio.sleep(min(CHORE_SECONDS, service.limits.idle_seconds))
        service.save()
        with suppress(sqlite3.Error):  # requests report it; the chores must go on
            service.expire()


def _reply(name: str, reply: Reply, status: int = 200) -> Response:
    content = {"id": name, "ended": reply.ended, **reply.as_dict(details=True)}
    return Response(to_json(content), status, media_type="application/json")
