"""Ways to play that learn nothing."""

import torch
from torch import Tensor

from .game import GUESS, Chooser
from .search import GUESSES, TURNS, Search

SURE = 0.6  # a leader's weight at which a guess is worth more than a question
WORTHLESS = 0.005  # nats


def any_question(search: Search) -> Tensor:
    return torch.rand(search.asked.shape).masked_fill(search.asked, -1).argmax(1)


def at_random(search: Search) -> Tensor:
    """A coin chooses between asking and guessing. A guess is still the best match."""
    return any_question(search).masked_fill(torch.rand(len(search.turns)) < 0.5, GUESS)


def ask_then_guess(questions: int) -> Chooser:
    return lambda search: any_question(search).masked_fill(search.turns >= questions, GUESS)


def greedy(search: Search, answered: Tensor | float = 1.0) -> Tensor:
    """The most informative question, until a photo leads or the turns run out.

    `answered` is how often each question gets an answer, if that is known.
    """
    gains, questions = (search.information() * answered).max(1)
    guessing = (search.belief().amax(1) > SURE) | (gains < WORTHLESS)
    if search.timed:
        guessing |= TURNS - search.turns <= GUESSES - search.guesses
    return questions.masked_fill(guessing, GUESS)
