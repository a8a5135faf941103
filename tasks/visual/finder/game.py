"""The simulator: someone thinks of one of 20 similar photos, and the system asks or guesses."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.pools import deal, similar_pools

from .search import GUESSES, TURNS, Search

WIN, LOSS, WRONG_GUESS = 10.0, -10.0, -3.0
GUESS = -1

# For each game, the number of a question, or GUESS.
Chooser = Callable[[Search], Tensor]


class Turn(NamedTuple):
    playing: Tensor  # the games that had not ended before it
    choices: Tensor
    rewards: Tensor
    rise: Tensor  # in the target's weight, which only shaping uses
    won: Tensor


class Game:
    """Played on `photos`, about which a person would give `answers` (photos, questions)."""

    def __init__(self, tables: Tables, vectors: Tensor, photos: Tensor, answers: Tensor) -> None:
        self.tables = Tables(
            tables.chances[photos], tables.likeness[photos], tables.entropy[photos], tables.owner
        )
        self._pools, self._answers = similar_pools(vectors[photos]), answers

    def play(self, choose: Chooser, count: int, chance: torch.Generator | None) -> Iterator[Turn]:
        pools, places = deal(self._pools, count, chance)
        search, games = Search(self.tables, pools), torch.arange(count)
        playing = torch.ones(count, dtype=torch.bool)
        while playing.any():
            choices = choose(search).masked_fill(search.asked.all(1), GUESS)
            before, best = search.belief()[games, places], search.scores.argmax(1)
            asking, guessing = playing & (choices != GUESS), playing & (choices == GUESS)
            won = guessing & (best == places)
            wrong = guessing & ~won
            answers = self._answers[pools[games, places], choices]
            search.hear(games[asking], choices[asking], answers[asking])
            search.rule_out(games[wrong], best[wrong])
            lost = playing & ~won & ((search.turns >= TURNS) | (search.guesses >= GUESSES))
            rewards = WIN * won + LOSS * lost + WRONG_GUESS * wrong
            rise = (search.belief()[games, places] - before) * asking
            yield Turn(playing, choices, rewards, rise, won)
            playing = playing & ~won & ~lost

    def score(self, choose: Chooser, count: int, seed: int) -> tuple[float, float]:
        """The share of wins, and the mean turns. One seed deals every policy the same games."""
        torch.manual_seed(seed)
        with torch.no_grad():
            turns = list(self.play(choose, count, torch.Generator().manual_seed(seed)))
        wins, length = (
            sum(int(x.sum()) for x in column)
            for column in zip(*((x.won, x.playing) for x in turns))
        )
        return wins / count, length / count
