"""The visitors' routes, and a worker's chores."""

import hashlib
import re
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import Response
from pydantic import BaseModel
from pydantic_core import from_json, to_json

from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply

from . import schemas
from .access import Access
from .admin import operator_routes
from .chores import doing_chores
from .forgetting import Forgetter
from .metrics import count_wait
from .pages import page_file
from .quick_route import Key, QuickRoute
from .refusal import Refusal
from .service import NO_SUCH_DIALOGUE, Once, Service
from .site import make_site


def make_app(service: Service, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with doing_chores(service, forgetter), tools:
            yield

    def visitor_of(request: Request) -> str | None:
        if not service.setup.learning or not request.client or request.scope["operator"]:
            return None
        forwarded_for = ",".join(request.headers.getlist("x-forwarded-for"))
        return access.visitor(request.client.host, forwarded_for)

    forgetter = Forgetter(service)
    app = make_site("index.html", access, lifespan)
    tools: AbstractAsyncContextManager[None] = nullcontext()
    if service.setup.mcp:
        from .mcp.transports import add_route

        tools = add_route(app, service, visitor_of)

    async def take_turn(
        id: str, body: schemas.Turn, key: Key = None, page: bool = False
    ) -> Response:
        def speak(dialogue: Dialogue) -> Reply:
            if body.nbest is not None:
                return dialogue.hear(body.nbest, body.domain)
            return dialogue.say(body.text or "") if body.drop is None else dialogue.drop(body.drop)

        began = time.perf_counter()
        sent = await service.turn(_name(id), _said(body), speak, _once(id, key, body), page)
        count_wait(service.counts, time.perf_counter() - began)
        return _json(sent)

    async def start_dialogue(
        request: Request, body: schemas.Start | None = None, key: Key = None, page: bool = False
    ) -> Response:
        body = body or schemas.Start(user=None, signature=None)
        trusted = body.user is None or request.scope["operator"]
        if not trusted and not access.has_signed(body.user or "", body.signature or ""):
            raise Refusal(403, "To name a user, send the operator's secret or their signature.")
        once = _once("", key, body)
        return _json(await service.start(body.user, visitor_of(request), once, page), 201)

    async def end_dialogue(id: str, body: schemas.Outcome, key: Key = None) -> Response:
        return _json(await service.end(_name(id), body.success, _once(id, key, body)))

    post = partial(app.router.add_api_route, methods=["POST"], route_class_override=QuickRoute)
    post("/dialogues/{id}/turns", take_turn, response_model=schemas.Reply)
    post("/dialogues", start_dialogue, response_model=schemas.Reply, status_code=201)
    post("/dialogues/{id}/outcome", end_dialogue, response_model=schemas.Ended)

    @app.get("/dialogues/{id}", response_model=schemas.Summary)
    async def describe_dialogue(id: str, page: bool = False) -> Response:
        return _json(to_json(_describe(service, _name(id), page)))

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health(
            status="ok",
            domains=list(service.bot.pipelines),
            learning=service.setup.learning,
            open_dialogues=service.store.open_count(),
        )

    @app.get("/embed.js", include_in_schema=False)
    async def embedding_script() -> Response:
        return page_file("embed.js")

    app.include_router(operator_routes(service, forgetter))
    return app


def _describe(service: Service, name: str, page: bool) -> dict[str, Any]:
    row = service.store.row(name)
    if not row or row.expired:
        raise Refusal(404, NO_SUCH_DIALOGUE)
    state = None if row.closed else service.store.states([name]).get(name)
    dialogue = service.bot.resume(state) if state else None
    turns = {
        x.number: {"user": x.user, "system": x.system}
        | ({"reply": from_json(x.reply)} if page and x.reply else {})
        for x in service.store.transcript(name)
    }
    return {
        "id": name,
        "turns": row.turns,
        "ended": not dialogue or dialogue.over,
        "closed": bool(row.closed),
        "ask_rating": bool(dialogue and dialogue.over and dialogue.wants_rating),
        "success": row.success,
        "greeting": turns.pop(0, None),
        "transcript": list(turns.values()),
    }


def _said(turn: schemas.Turn) -> str:
    """For the transcript."""
    if turn.nbest:
        return max(turn.nbest, key=lambda scored: scored[1])[0]
    return turn.text or "" if turn.drop is None else f"Remove: {turn.drop}"


def _name(given: str) -> str:
    if not re.fullmatch(r"[\w-]{1,64}", given, re.ASCII):
        raise Refusal(404, NO_SUCH_DIALOGUE)
    return given


def _once(name: str, key: str | None, asked: BaseModel) -> Once | None:
    """A key counts within its dialogue, so that clients need only keep their own keys apart."""
    if not key:
        return None
    digests = (hashlib.sha256(x).hexdigest()[:32] for x in (key.encode(), to_json(asked)))
    return Once(f"{name} {next(digests)}", next(digests))


def _json(body: bytes, status: int = 200) -> Response:
    return Response(body, status, media_type="application/json")
