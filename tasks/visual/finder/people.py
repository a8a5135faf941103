"""Simulated people, who may not know or may slip, and counts of what people could answer."""

from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.visual.embedding import Tables
from gpdial.tasks.visual.questions import NO_ANSWER

SELDOM, SLIPS = 0.2, 0.1
PRIOR_ASKED, PRIOR_ANSWERED = 4.0, 3.8
PRIOR_CHECKED, PRIOR_CHANGED = 10.0, 1.0


class People(NamedTuple):
    knowing: Tensor = torch.ones(())  # the chance of an answer: (questions,) or (games, questions)
    slips: float = 0.0  # the share of answers that name another option

    @staticmethod
    def forgetful(questions: int, rng: torch.Generator) -> "People":
        """They can seldom answer a third of the questions, and a tenth of their answers slip."""
        hard = torch.randperm(questions, generator=rng) < round(questions / 3)
        return People(torch.where(hard, SELDOM, 1.0), SLIPS)

    @staticmethod
    def varied(games: int, questions: int) -> "People":
        """For training. Up to half of the questions are hard, and up to a fifth of answers slip."""
        hard = torch.rand(games, questions) < (torch.rand(games, 1) - 0.5).clamp(min=0)
        knowing = torch.where(hard, torch.rand(games, questions), 1.0)
        return People(knowing, 0.002 + 0.2 * float(torch.rand(())) ** 2)

    def say(self, truth: Tensor, tables: Tables, rng: torch.Generator | None) -> Tensor:
        """(games, questions): their answers, given the right ones."""
        knows, slips, which = torch.rand(3, *truth.shape, generator=rng)
        sizes = tables.owner.sum(0).long()
        other = (truth + 1 + (which * (sizes - 1)).long()) % sizes
        said = torch.where(slips < self.slips, other, truth)
        return said.masked_fill((truth == NO_ANSWER) | (knows >= self.knowing), NO_ANSWER)


CAREFUL = People()


def drawn_answers(tables: Tables) -> Tensor:
    """(photos, questions), as by someone who errs as often as the tables expect."""
    columns = tables.owner.T.bool()
    return torch.cat([torch.multinomial(tables.chances[:, own], 1) for own in columns], 1)


class AnswerCounts:
    """Beta posteriors on each question's chance of an answer, and on that of a changed one."""

    def __init__(self, questions: int) -> None:
        self._asked, self._answered = torch.zeros(2, questions)
        self._checked = self._changed = 0

    def add(self, questions: Tensor, answered: Tensor, checked: int, changed: int) -> None:
        self._asked.index_add_(0, questions, torch.ones(len(questions)))
        self._answered.index_add_(0, questions, answered.float())
        self._checked += checked
        self._changed += changed

    def people(self) -> People:
        """Either of two answers may be the one that slipped, so slips are half of the changes."""
        changes = (PRIOR_CHANGED + self._changed) / (PRIOR_CHECKED + self._checked)
        knowing = (PRIOR_ANSWERED + self._answered) / (PRIOR_ASKED + self._asked)
        return People(knowing, min(changes / 2, 0.2))
