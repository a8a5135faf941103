"""What the page of the photo games shows, and the moves that it sends."""

from typing import Literal, Protocol, Self

from pydantic import BaseModel, ConfigDict, model_validator

from gpdial.server.schemas import Text


class Move(BaseModel):
    """One of words, an option's number, a photo that was clicked, and a move to take back."""

    model_config = ConfigDict(extra="forbid")
    text: Text | None = None
    option: int | None = None
    photo: int | None = None
    undo: int | None = None
    turn: int | None = None  # that of the view that it answers. If that is past, nothing is done

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if [self.text, self.option, self.photo, self.undo].count(None) != 3:
            raise ValueError("send one of text, option, photo and undo")
        return self


class Picture(BaseModel):
    photo: int
    src: str  # by its content, so that a browser's copy is never of another photo
    name: str
    chance: float | None = None
    mark: Literal["", "meant", "out"] = ""


class Message(BaseModel):
    by: Literal["system", "user", "notice"]
    text: str
    picture: Picture | None = None
    understood: list[str] = []
    undo: int | None = None  # the number by which it can be taken back
    undone: bool = False


class View(BaseModel):
    id: str = ""
    turn: int = 0
    title: str
    text: str  # the last that the system said
    messages: list[Message]
    standing: str
    hint: str
    warning: str = ""  # to be confirmed before a photo is chosen
    candidates: list[Picture]
    options: list[tuple[int, str]] = []
    placeholder: str = ""  # empty when words are not wanted
    ended: bool = False


class Game(Protocol):
    """One game, as the page sees it."""

    @property
    def is_over(self) -> bool: ...

    def view(self) -> View: ...

    def play(self, move: Move) -> None: ...
