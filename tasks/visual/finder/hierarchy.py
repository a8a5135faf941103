"""The hierarchical policy: one level chooses to ask or guess, and another chooses the question."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gpdial.support.workers import Advance
from gpdial.tasks.neural.fitting import discounted

from .baselines import any_question
from .game import GUESS, WIN, Game, Turn
from .learners import DQN, DRRN, DoubleQ, GPLevel, Steps
from .search import Search

DISCOUNT = 0.99
GAMES, UPDATES = 64, 8  # in each round of training
SHAPING = 2.0  # the worth of all the belief, where a win is worth 1


class Parts(NamedTuple):
    drrn: bool = True
    adaptation: bool = True
    shaping: bool = True
    gp: bool = False


LADDER = {
    "dqn": Parts(drrn=False, adaptation=False, shaping=False),
    "drrn": Parts(adaptation=False, shaping=False),
    "adaptation": Parts(shaping=False),
    "shaping": Parts(),
    "gp-top": Parts(gp=True),
}


class Hierarchy(nn.Module):
    def __init__(self, parts: Parts, width: int, wordings: Tensor) -> None:
        super().__init__()
        self._parts = parts
        self.top = GPLevel() if parts.gp else DQN(width)
        self.lower = DRRN(width, wordings) if parts.drrn else None

    def forward(self, search: Search) -> Tensor:
        return self._choose(search, search.state(self._parts.adaptation), 0.0)

    @torch.no_grad()
    def _choose(self, search: Search, states: Tensor, exploration: float) -> Tensor:
        questions: Tensor
        if self.lower:  # Gumbel noise makes the largest value a draw from the softmax
            noise = -torch.empty(search.asked.shape).exponential_().log()
            values = self.lower(states) + exploration / 2 * noise
            questions = values.masked_fill(search.asked, -torch.inf).argmax(1)
        else:
            questions = any_question(search)
        guessing = self.top(states).argmax(1).bool()
        if not self._parts.gp:
            guessing ^= torch.rand(len(states)) < exploration / 2
        return questions.masked_fill(guessing, GUESS)

    def learn(self, game: Game, rounds: int, advance: Advance) -> None:
        top = self.top if isinstance(self.top, GPLevel) else DoubleQ(self.top, rounds * UPDATES)
        lower = self.lower and DoubleQ(self.lower, rounds * UPDATES)
        for done in range(rounds):
            progress = done / rounds
            states, asked, turn = self._explore(game, max(0.06, 0.6 - progress))
            rewards, guessed = turn.rewards / WIN, (turn.choices == GUESS).long()
            if isinstance(top, GPLevel):
                returns = discounted(rewards, DISCOUNT)
                top.learn(states[turn.playing], guessed[turn.playing], returns[turn.playing])
            else:
                free = torch.zeros(*guessed.shape, 2, dtype=torch.bool)
                steps = level_steps(turn.playing, states, guessed, rewards, free)
                top.learn(steps, UPDATES, progress)
            if lower:
                if self._parts.shaping:
                    rewards = rewards + SHAPING * turn.rise
                asking = turn.playing & (turn.choices != GUESS)
                steps = level_steps(asking, states, turn.choices, rewards, asked)
                lower.learn(steps, UPDATES, progress)
            advance()

    def _explore(self, game: Game, exploration: float) -> tuple[Tensor, Tensor, Turn]:
        """States, questions already asked, and turns, with time as the first axis of each."""
        states, asked = [], []

        def choose(search: Search) -> Tensor:
            states.append(search.state(self._parts.adaptation))
            asked.append(search.asked.clone())
            return self._choose(search, states[-1], exploration)

        turns = list(game.play(choose, GAMES // 4 if self._parts.gp else GAMES, None))
        return torch.stack(states), torch.stack(asked), Turn(*map(torch.stack, zip(*turns)))


def level_steps(
    acting: Tensor, states: Tensor, actions: Tensor, rewards: Tensor, banned: Tensor
) -> Steps:
    """One level's steps, from (time, game) arrays. Each lasts until that level next acts."""
    turns, games = acting.shape
    gathered, discounts = discounted(rewards, DISCOUNT * ~acting), torch.zeros(turns, games)
    following = torch.zeros(turns, games, dtype=torch.long)
    for now in reversed(range(turns - 1)):
        again = acting[now + 1]
        discounts[now] = DISCOUNT * torch.where(again, 1.0, discounts[now + 1])
        following[now] = torch.where(again, now + 1, following[now + 1])
    later = following[acting], torch.arange(games).expand(turns, games)[acting]
    now_and_then = states[acting], actions[acting], gathered[acting], discounts[acting]
    return Steps(*now_and_then, states[later], banned[later])
