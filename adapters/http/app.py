"""The routes. None of them awaits, so each runs whole before the next begins."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, PlainTextResponse, Response
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json

from ... import __version__
from ...conversation.reply import Reply
from ...errors import InputError
from . import schemas
from .guard import Guard
from .service import Refusal, Service

PAGE = Path(__file__).with_name("page")
CHORE_SECONDS = 2
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem} for status in (400, 401, 403, 404, 409, 413, 422, 429, 503)
}


def make_app(service: Service, token: str | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        chores = asyncio.create_task(_do_chores(service))
        yield
        chores.cancel()
        service.save()
        service.store.close()

    # FastAPI's own documentation pages would load scripts from another site.
    app = FastAPI(
        title="gpdial",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        responses=_PROBLEMS,
    )
    app.add_middleware(Guard, token=token)
    for kind in (Refusal, InputError, RequestValidationError, sqlite3.Error):
        app.add_exception_handler(kind, _problem)

    @app.post("/dialogues/{id}/turns", response_model=schemas.Reply)
    async def take_turn(id: str, turn: schemas.Turn) -> Response:
        if turn.nbest is None:
            return _reply(id, service.turn(id, lambda dialogue: dialogue.say(turn.text or "")))
        return _reply(
            id, service.turn(id, lambda dialogue: dialogue.hear(turn.nbest or (), turn.domain))
        )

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
        domains, count = list(service.bot.desks), service.store.open_count()
        return schemas.Health(
            status="ok", domains=domains, learning=service.learning, open_dialogues=count
        )

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        policy = "default-src 'self'; img-src data:; frame-ancestors 'none'"
        return FileResponse(PAGE / "index.html", headers={"Content-Security-Policy": policy})

    app.mount("/page", StaticFiles(directory=PAGE))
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


async def _problem(request: Request, error: Exception) -> Response:
    status, message = 422, str(error)
    if isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, sqlite3.Error):
        status, message = 503, f"Nothing was changed, as the store cannot be written: {error}."
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    return Response(json.dumps({"detail": message}), status, media_type="application/json")
