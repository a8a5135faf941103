"""The routes of `pydial visual find` and `guesswhich`. Open games live in memory."""

import secrets
from collections.abc import Callable
from typing import Self

from cachetools import LRUCache
from fastapi import FastAPI
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, model_validator

from gpdial.server.access import Access
from gpdial.server.refusal import Refusal
from gpdial.server.schemas import Text
from gpdial.server.site import make_site
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.photos import UNREADABLE, thumbnail

from .views import Game, View

MAX_GAMES = 100  # past this, the one that has waited longest is dropped


class Move(BaseModel):
    """One of words, an option's number, and a photo that was clicked."""

    model_config = ConfigDict(extra="forbid")
    text: Text | None = None
    option: int | None = None
    photo: int | None = None

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if [self.text, self.option, self.photo].count(None) != 2:
            raise ValueError("send one of text, option and photo")
        return self


def make_photo_app(index: Index, new_game: Callable[[], Game]) -> FastAPI:
    app = make_site("photos.html", Access())
    games: LRUCache[str, Game] = LRUCache(MAX_GAMES)

    @app.post("/dialogues", status_code=201)
    async def start_game() -> View:
        game = games[name := secrets.token_urlsafe(12)] = new_game()
        return game.view(name)

    @app.post("/dialogues/{id}/turns")
    async def take_turn(id: str, move: Move) -> View:
        if id not in games:
            raise Refusal(404, "That game is no longer open. Start a new one.")
        game = games[id]
        if game.view(id).ended:
            raise Refusal(409, "That game is over. Start a new one.")
        game.play(move.text, move.option, move.photo)
        return game.view(id)

    @app.get("/photos/{photo}", response_class=Response)
    def show_photo(photo: int) -> Response:
        if not 0 <= photo < len(index.paths):
            raise Refusal(404, f"There is no photo {photo}.")
        try:
            content = thumbnail(index.paths[photo])
        except UNREADABLE:
            raise Refusal(404, f"Photo {photo} can no longer be read.") from None
        # The header keeps another site's page from showing it.
        headers = {"Cross-Origin-Resource-Policy": "same-origin"}
        return Response(content, media_type="image/jpeg", headers=headers)

    return app
