"""What the page of the photo games shows, and what its moves mean in each."""

from typing import Literal, Protocol

from pydantic import BaseModel

from gpdial.support.errors import InputError
from gpdial.tasks.visual.finder.finding import Finding
from gpdial.tasks.visual.guesswhich import GuessWhich
from gpdial.tasks.visual.index import Index
from gpdial.tasks.visual.questions import NO_ANSWER

SHOWN = 20


class Candidate(BaseModel):
    photo: int
    name: str = ""
    chance: float | None = None
    mark: Literal["", "meant", "out"] = ""


class View(BaseModel):
    id: str
    title: str
    text: str
    standing: str
    candidates: list[Candidate]
    options: list[tuple[int, str]] = []
    placeholder: str = ""  # empty when words are not wanted
    ended: bool = False


class Game(Protocol):
    """One game, as the page sees it."""

    def view(self, name: str) -> View: ...

    def play(self, text: str | None, option: int | None, photo: int | None) -> None: ...


class FindGame:
    def __init__(self, index: Index, finding: Finding) -> None:
        self._index, self._finding = index, finding

    def play(self, text: str | None, option: int | None, photo: int | None) -> None:
        if photo is not None:
            self._finding.pick(photo)
        elif option is not None:
            self._finding.answer(option)
        else:
            self._finding.say(text or "")

    def view(self, name: str) -> View:
        finding, index = self._finding, self._index
        shown = finding.candidates(SHOWN) if finding.found is None else [(finding.found, 1.0)]
        view = View(
            id=name,
            title="Think of a photo",
            text="You have ruled out every photo.",
            standing=f"About {finding.in_the_running():,} of {len(index.paths):,} photos still fit",
            candidates=[Candidate(photo=x, name=self._name(x), chance=p) for x, p in shown],
            ended=finding.found is not None or not shown,
        )
        if finding.found is not None:
            view.text, view.standing = f"Found it: {self._name(finding.found)}", "Your photo"
        elif shown:
            view.placeholder = "Or describe it in your own words"
            view.text, view.options = "Is it this one?", [(0, "yes"), (1, "no")]
            if finding.question is not None:
                question = index.questions[finding.question]
                view.text = question.text
                view.options = [*enumerate(question.options), (NO_ANSWER, "I don't know")]
                return view
        if shown:
            view.candidates[0].mark = "meant"
        return view

    def _name(self, photo: int) -> str:
        return self._index.name_of(self._index.paths[photo]).encode(errors="replace").decode()


class GuessWhichGame:
    def __init__(self, game: GuessWhich) -> None:
        self._game = game

    def play(self, text: str | None, option: int | None, photo: int | None) -> None:
        if photo is not None:
            self._game.click(photo)
        elif text and text.strip():
            self._game.ask(text)
        else:
            raise InputError("Ask a question, or click a photo.")

    def view(self, name: str) -> View:
        game = self._game
        if game.found is not None:
            text = f"That is the one. Your rank is {len(game.clicked)} of {len(game.pool)}."
        elif game.clicked:
            text = "Not that one. Try another."
        elif game.rounds:
            text = game.rounds[-1][1]
        else:
            text = "I am looking at one of these photos. Ask me about it, and then click on it."
        return View(
            id=name,
            title="Guess which",
            text=text,
            standing=f"Questions left: {game.questions_left}",
            candidates=[
                Candidate(
                    photo=x,
                    name=f"photo {place}",
                    mark="meant" if x == game.found else "out" if x in game.clicked else "",
                )
                for place, x in enumerate(game.pool, 1)
            ],
            placeholder="Ask about the photo" if game.questions_left else "",
            ended=game.found is not None,
        )
