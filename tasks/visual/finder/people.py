"""Simulated people, who may not know or may slip, and counts of what people could answer."""

from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.questions import NO_ANSWER

SELDOM, SLIPS = 0.2, 0.1
PRIOR_ASKED, PRIOR_ANSWERED = 4.0, 3.8


class People(NamedTuple):
    knowing: Tensor | float = 1.0  # the chance of an answer: (questions,) or (games, questions)
    slips: Tensor | float = 0.0  # the share of answers that name another option: or (games, 1)

    @staticmethod
    def forgetful(questions: int, chance: torch.Generator) -> "People":
        """They can seldom answer a third of the questions, and a tenth of their answers slip."""
        hard = torch.randperm(questions, generator=chance) < round(questions / 3)
        return People(torch.where(hard, SELDOM, 1.0), SLIPS)

    @staticmethod
    def varied(games: int, questions: int) -> "People":
        """For training. Up to half of the questions are hard, and up to 15% of answers slip."""
        hard = torch.rand(games, questions) < (torch.rand(games, 1) - 0.5).clamp(min=0)
        knowing = torch.where(hard, torch.rand(games, questions), 1.0)
        return People(knowing, (0.3 * torch.rand(games, 1) - 0.15).clamp(min=0))

    def say(self, truth: Tensor, tables: Tables, chance: torch.Generator | None) -> Tensor:
        """(games, questions): their answers, given the right ones."""
        knows, slips, which = torch.rand(3, *truth.shape, generator=chance)
        sizes = tables.owner.sum(0).long()
        other = (truth + 1 + (which * (sizes - 1)).long()) % sizes
        said = torch.where(slips < self.slips, other, truth)
        return said.masked_fill((truth == NO_ANSWER) | (knows >= self.knowing), NO_ANSWER)


def drawn_answers(tables: Tables) -> Tensor:
    """(photos, questions), as by someone who errs as often as the tables expect."""
    columns = tables.owner.T.bool()
    return torch.cat([torch.multinomial(tables.chances[:, own], 1) for own in columns], 1)


class AnswerCounts:
    """A beta posterior on each question's chance of an answer. It starts hopeful."""

    def __init__(self, questions: int) -> None:
        self._asked, self._answered = torch.zeros(2, questions)

    def add(self, questions: Tensor, answered: Tensor) -> None:
        self._asked.index_add_(0, questions, torch.ones(len(questions)))
        self._answered.index_add_(0, questions, answered.float())

    def rates(self) -> Tensor:
        return torch.div(PRIOR_ANSWERED + self._answered, PRIOR_ASKED + self._asked)
