"""The routes of `pydial visual find` and `guesswhich`. Open games live in memory."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from cachetools import LRUCache
from fastapi import FastAPI
from fastapi.responses import Response

from gpdial.server.access import Access
from gpdial.server.refusal import Refusal
from gpdial.server.site import make_site
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.photos import UNREADABLE, as_jpeg

from .views import Game, Move, View

MAX_GAMES = 100  # past this, the one that has waited longest is dropped
SMALL, LARGE = 320, 1600  # pixels


@dataclass
class _Open:
    name: str
    game: Game
    turn: int = 0

    def view(self) -> View:
        return self.game.view().model_copy(update={"id": self.name, "turn": self.turn})


def make_photo_app(index: Index, new_game: Callable[[], Game]) -> FastAPI:
    app, paths = make_site("photos.html", Access()), dict(zip(index.digests, index.paths))
    games: LRUCache[str, _Open] = LRUCache(MAX_GAMES)

    def opened(name: str) -> _Open:
        if name not in games:
            raise Refusal(404, "That game is no longer open. Start a new one.")
        return games[name]

    @app.post("/dialogues", status_code=201)
    async def start_game() -> View:
        name = secrets.token_urlsafe(12)
        return games.setdefault(name, _Open(name, new_game())).view()

    @app.get("/dialogues/{id}")
    async def show_game(id: str) -> View:
        return opened(id).view()

    @app.post("/dialogues/{id}/turns")
    async def take_turn(id: str, move: Move) -> View:
        own = opened(id)
        if move.turn in (None, own.turn):
            if own.game.is_over and move.undo is None:
                raise Refusal(409, "That game is over. Start a new one.")
            own.game.play(move)
            own.turn += 1
        return own.view()

    @app.get("/photos/{digest}", response_class=Response)
    def show_photo(digest: str, large: bool = False) -> Response:
        if digest not in paths:
            raise Refusal(404, "There is no such photo.")
        try:
            content = as_jpeg(paths[digest], LARGE if large else SMALL)
        except UNREADABLE:
            raise Refusal(404, "That photo can no longer be read.") from None
        headers = {
            "Cache-Control": "private, max-age=3600",
            "Cross-Origin-Resource-Policy": "same-origin",  # keeps it off another site's page
        }
        return Response(content, media_type="image/jpeg", headers=headers)

    return app
