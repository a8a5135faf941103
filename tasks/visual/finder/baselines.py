"""Ways to play that learn nothing."""

import torch
from torch import Tensor

from .game import GUESS, Chooser
from .search import GUESSES, TURNS, Search

SURE = 0.6  # a leader's weight at which a guess is worth more than a question
SURE_AMONG_ALL = 0.08  # the best of those tried, where guesses are not limited
WORTHLESS = 0.005  # nats


def any_question(search: Search) -> Tensor:
    return torch.rand(search.asked.shape).masked_fill(search.asked, -1).argmax(1)


def at_random(search: Search) -> Tensor:
    """A coin chooses between asking and guessing. A guess is still the best match."""
    return any_question(search).masked_fill(torch.rand(len(search.turns)) < 0.5, GUESS)


def ask_then_guess(questions: int) -> Chooser:
    return lambda search: any_question(search).masked_fill(search.turns >= questions, GUESS)


def greedy(search: Search, answered: Tensor | float = 1.0, sure: float = SURE) -> Tensor:
    """The most informative question, until a photo leads or the turns run out.

    `answered` is how often each question gets an answer, if that is known.
    """
    gains, questions = (search.information() * answered).max(1)
    guessing = (search.belief().amax(1) > sure) | (gains < WORTHLESS)
    if search.timed:
        guessing |= TURNS - search.turns <= GUESSES - search.guesses
    return questions.masked_fill(guessing, GUESS)


def tuned_greedy(search: Search, answered: Tensor) -> Tensor:
    return greedy(search, answered, SURE if search.timed else SURE_AMONG_ALL)
