"""GuessWhich's page."""

from gpdial.support.errors import InputError
from gpdial.tasks.visual.guesswhich import GuessWhich
from gpdial.tasks.visual.index import Index

from .views import Message, Move, Picture, View

_GREETING = "I am looking at one of these photos. Ask me about it, and then click on it."


class GuessWhichGame:
    def __init__(self, index: Index, game: GuessWhich) -> None:
        self._digests, self._game = index.digests, game

    @property
    def is_over(self) -> bool:
        return self._game.found is not None

    def play(self, move: Move) -> None:
        if move.photo is not None:
            self._game.click(move.photo)
        elif move.text and move.text.strip():
            self._game.ask(move.text)
        else:
            raise InputError("Ask a question, or click a photo.")

    def view(self) -> View:
        game, left = self._game, self._game.questions_left
        messages = [Message(by="system", text=_GREETING)]
        for question, answer in game.rounds:
            messages += [Message(by="user", text=question), Message(by="system", text=answer)]
        right = f"That is the one. Your rank is {len(game.clicked)} of {len(game.pool)}."
        messages += [
            Message(by="system", text=right if x == game.found else "Not that one. Try another.")
            for x in game.clicked
        ]
        standing = f"Guesses: {len(game.clicked)}" if game.clicked else f"Questions left: {left}"
        return View(
            title="Guess which",
            text=messages[-1].text,
            messages=messages,
            standing=standing,
            hint=messages[-1].text if game.clicked else "Your first guess ends the questions.",
            warning=f"A guess ends the questions, and you have {left} left." if left else "",
            candidates=[
                Picture(
                    photo=x,
                    src=f"photos/{self._digests[x]}",
                    name=f"photo {place}",
                    mark="meant" if x == game.found else "out" if x in game.clicked else "",
                )
                for place, x in enumerate(game.pool, 1)
            ],
            placeholder="Ask about the photo" if left else "",
            ended=self.is_over,
        )
