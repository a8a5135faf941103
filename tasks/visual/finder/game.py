"""The simulator: someone thinks of a photo, and the system asks or guesses."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.pools import deal, similar_pools

from .people import CAREFUL, People
from .search import GUESSES, TURNS, Search

WIN, LOSS, WRONG_GUESS = 10.0, -10.0, -3.0
PATIENCE = 40  # turns, in a search of all the photos
SHOWN, OUT_OF_SIGHT = 20, 2.0
GUESS = -1

# For each game, the number of a question, or GUESS.
Chooser = Callable[[Search], Tensor]


class Turn(NamedTuple):
    playing: Tensor  # the games that had not ended before it
    choices: Tensor
    answers: Tensor
    checked: Tensor  # the question had been answered before
    changed: Tensor  # and differently
    rewards: Tensor
    rise: Tensor  # in the target's weight, which only shaping uses
    won: Tensor


class Game:
    """Played on some photos, about which a careful person would give `answers` (photos, questions).

    With their `vectors` it is the paper's game, among 20 similar ones. Without, it is a search of
    them all, in which guesses are not limited and each turn costs 1. It costs OUT_OF_SIGHT more
    if the photo is then not among the SHOWN on the page, where a person could click it.
    """

    def __init__(self, tables: Tables, answers: Tensor, vectors: Tensor | None = None) -> None:
        self.tables, self._answers = tables, answers
        self._pools = None if vectors is None else similar_pools(vectors)

    def play(
        self,
        choose: Chooser,
        count: int,
        rng: torch.Generator | None,
        people: People = CAREFUL,
        believed: People = CAREFUL,
    ) -> Iterator[Turn]:
        """`believed` is what the player takes these people to be."""
        if self._pools is None:
            pools, places = None, torch.randint(len(self._answers), (count,), generator=rng)
        else:
            pools, places = deal(self._pools, count, rng)
        search, games = Search(self.tables, pools, count, believed), torch.arange(count)
        meant = self._answers[search.pools[games, places]]
        said = people.say(meant, self.tables, rng)
        said_again = People(slips=people.slips).say(meant, self.tables, rng)
        playing = torch.ones(count, dtype=torch.bool)
        while playing.any():
            choices = choose(search).masked_fill(search.asked.all(1), GUESS)
            before, best = search.belief()[games, places], search.scores.argmax(1)
            asking, guessing = playing & (choices != GUESS), playing & (choices == GUESS)
            won = guessing & (best == places)
            wrong, checked = guessing & ~won, asking & search.asked[games, choices]
            answers = torch.where(checked, said_again[games, choices], said[games, choices])
            changed = checked & (answers != said[games, choices])
            search.hear(games[asking], choices[asking], answers[asking])
            search.rule_out(games[wrong], best[wrong])
            if search.timed:
                lost = playing & ~won & ((search.turns >= TURNS) | (search.guesses >= GUESSES))
                rewards = WIN * won + LOSS * lost + WRONG_GUESS * wrong
            else:
                lost = playing & ~won & (search.turns >= PATIENCE)
                ahead = (search.scores > search.scores[games, places, None]).sum(1)
                rewards = LOSS * lost - playing * (1 + OUT_OF_SIGHT * (ahead >= SHOWN))
            rise = (search.belief()[games, places] - before) * asking
            yield Turn(playing, choices, answers, checked, changed, rewards, rise, won)
            playing = playing & ~won & ~lost

    def score(
        self,
        choose: Chooser,
        count: int,
        seed: int,
        people: People = CAREFUL,
        believed: People = CAREFUL,
    ) -> tuple[float, float]:
        """The share of wins, and the mean turns. One seed deals every policy the same games."""
        torch.manual_seed(seed)
        with torch.no_grad():
            turns = list(
                self.play(choose, count, torch.Generator().manual_seed(seed), people, believed)
            )
        wins, length = (
            sum(int(x.won.sum()) for x in turns),
            sum(int(x.playing.sum()) for x in turns),
        )
        return wins / count, length / count
