"""Ways to play that learn nothing."""

import torch
from torch import Tensor

from gpdial.tasks.visual.pools import POOL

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


def greedy(search: Search, sure: float = SURE) -> Tensor:
    """The most informative question, until a photo leads or the turns run out.

    It allows for what the search believes of people, and so may check an answer.
    """
    fresh = search.information() * search.people.knowing
    gains, questions = torch.where(search.checkable, search.check_information(POOL), fresh).max(1)
    guessing = (search.belief().amax(1) > sure) | (gains < WORTHLESS)
    if search.timed:
        guessing |= TURNS - search.turns <= GUESSES - search.guesses
    return questions.masked_fill(guessing, GUESS)


def tuned_greedy(search: Search) -> Tensor:
    return greedy(search, SURE if search.timed else SURE_AMONG_ALL)
