"""GuessWhich (Chattopadhyay et al. 2017): a person questions a bot, then picks out its photo."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch

from gpdial.support.errors import InputError
from gpdial.support.formats import GUESSWHICH_GAMES

from .bots.corpus import CAPTION
from .bots.study import Bots
from .bots.visdial import Dialogue
from .game_log import log_game
from .index import Index
from .photos import open_photo
from .pools import similar_pools
from .runs import trained_runs

ROUNDS = 9

# Given the secret photo, the rounds so far and a question, gives the answer.
Partner = Callable[[int, Sequence[tuple[str, str]], str], str]


def load_partner(index: Index, name: str) -> Partner:
    """`blip`, or the A-BOT of a kind of pair."""
    if name == "blip":

        def look(photo: int, rounds: Sequence[tuple[str, str]], asked: str) -> str:
            return index.vqa_model.answers([open_photo(index.paths[photo])], [asked])[0][0]

        look(0, [], "what is it?")  # so that the first question does not wait for the model to load
        return look
    bots = Bots(index, trained_runs(index, "bots")[0])
    answerer = bots.pair(name).answerer

    @torch.no_grad()
    def answer(photo: int, rounds: Sequence[tuple[str, str]], asked: str) -> str:
        talk = bots.talk([Dialogue(bots.ids[photo], CAPTION, [*rounds, (asked, "")])])
        states, _ = answerer.step(talk.images, talk.questions, answerer.facts(talk)[:, :-1])
        return bots.vocabulary.decode(answerer.decoder.say(states[:, len(rounds)], False)[0])

    return answer


class GuessWhich:
    """The rank is the number of clicks that it took. Each finished game is a line of `log`."""

    def __init__(self, index: Index, partner: Partner, name: str, log: Path, rng: Random) -> None:
        self._index, self._partner, self._name, self._log = index, partner, name, log
        anchor = torch.tensor([rng.randrange(len(index.paths))])
        self.pool: list[int] = similar_pools(index.vectors, anchor)[0].tolist()
        rng.shuffle(self.pool)
        self._secret = rng.choice(self.pool)
        self.rounds: list[tuple[str, str]] = []
        self.clicked: list[int] = []

    @property
    def found(self) -> int | None:
        return self._secret if self._secret in self.clicked else None

    @property
    def questions_left(self) -> int:
        """The first click ends the questions."""
        return 0 if self.clicked else ROUNDS - len(self.rounds)

    def ask(self, question: str) -> None:
        if not self.questions_left:
            raise InputError("There are no questions left. Click the photo that you think it is.")
        self.rounds.append((question, self._partner(self._secret, self.rounds, question)))

    def click(self, photo: int) -> None:
        if photo not in self.pool or photo in self.clicked:
            raise InputError("Click one of the photos that are left.")
        if photo == self._secret:
            self._record(len(self.clicked) + 1)
        self.clicked.append(photo)

    def _record(self, rank: int) -> None:
        names = {photo: self._index.name_of(self._index.paths[photo]) for photo in self.pool}
        log_game(
            self._log, GUESSWHICH_GAMES, partner=self._name, rank=rank, secret=names[self._secret],
            pool=list(names.values()), rounds=self.rounds,
        )  # fmt: skip
