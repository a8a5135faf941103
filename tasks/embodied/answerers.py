"""Answering from the last five frames, or from the question alone."""

import torch
from torch import Tensor, nn

from gpdial.tasks.neural.vocabulary import SentenceEncoder

from .vision import CHANNELS, MAP, unpacked
from .world import FRAMES

QUESTION = 64
WIDE = 48


class Glance(nn.Module):
    """Each cell of a feature map, as the question sees it (FiLM; Perez et al. 2018)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = nn.Linear(CHANNELS, width)
        self.film = nn.Linear(QUESTION, 2 * width)

    def forward(self, features: Tensor, question: Tensor) -> Tensor:
        shape = len(question), *[1] * (features.dim() - 2), -1
        scale, shift = self.film(question).view(shape).chunk(2, -1)
        return torch.addcmul(shift, self.cell(unpacked(features)), 1 + scale).relu()


class QuestionEncoder(nn.Sequential):
    """A two-layer LSTM. Each module that needs one has its own."""

    def __init__(self, words: int) -> None:
        super().__init__(SentenceEncoder(words, QUESTION, 2), nn.LayerNorm(QUESTION))


class Answerer(nn.Module):
    """It attends over the cells of all the frames at once, since a thing is a small part of one."""

    def __init__(self, words: int, answers: int) -> None:
        super().__init__()
        self.question, self.glance = QuestionEncoder(words), Glance(WIDE)
        self.around = nn.Conv2d(WIDE, WIDE, 5, padding=2, groups=WIDE)
        self.place = nn.Parameter(torch.zeros(FRAMES, MAP, MAP, WIDE))
        self.mix = nn.Sequential(nn.Linear(WIDE, WIDE), nn.ReLU())
        self.attention = nn.Linear(WIDE, 2)
        self.answer = nn.Sequential(
            nn.Linear(2 * (WIDE + CHANNELS) + QUESTION, 128), nn.ReLU(), nn.Linear(128, answers)
        )

    def forward(self, words: Tensor, frames: Tensor) -> Tensor:
        question = self.question(words)
        cells = self.glance(frames, question)
        around = self.around(cells.flatten(0, 1).permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        cells = self.mix(cells + around.view(cells.shape) + self.place).flatten(1, 3)
        weights = self.attention(cells).softmax(1).mT
        seen = [weights @ cells, weights @ unpacked(frames).flatten(1, 3)]
        logits: Tensor = self.answer(torch.cat([*(x.flatten(1) for x in seen), question], 1))
        return logits


class Blind(nn.Module):
    def __init__(self, words: int, answers: int) -> None:
        super().__init__()
        self.answer = nn.Sequential(QuestionEncoder(words), nn.Linear(QUESTION, answers))

    def forward(self, words: Tensor, frames: Tensor) -> Tensor:
        logits: Tensor = self.answer(words)
        return logits
