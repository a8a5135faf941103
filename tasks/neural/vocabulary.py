"""Sentences as rows of numbers, and back."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from .words import words_of

PAD, END, UNKNOWN = range(3)
_SPECIAL = ("<pad>", "<end>", "<unknown>")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._spellings = [*_SPECIAL, *words]
        self._numbers = {word: number for number, word in enumerate(self._spellings)}

    @classmethod
    def of(cls, sentences: Iterable[str], least: int = 1) -> "Vocabulary":
        counts = Counter(word for sentence in sentences for word in words_of(sentence))
        return cls(sorted(word for word, count in counts.items() if count >= least))

    def __len__(self) -> int:
        return len(self._spellings)

    def encode(self, sentences: Iterable[str], width: int) -> Tensor:
        """(n, width): each sentence, cut short if need be, then its end and padding."""
        rows = [
            [self._numbers.get(word, UNKNOWN) for word in words_of(sentence)[: width - 1]]
            for sentence in sentences
        ]
        return torch.tensor([[*row, END] + [PAD] * (width - 1 - len(row)) for row in rows])

    def decode(self, row: Tensor) -> str:
        return " ".join(self._spellings[number] for number in row.tolist() if number > END)


def trimmed(rows: Tensor) -> Tensor:
    """Without the columns that are all padding."""
    return rows[..., : max(1, int((rows != PAD).sum(-1).max()))]


class SentenceEncoder(nn.Module):
    """An LSTM's state at each sentence's end: (..., width) to (..., hidden)."""

    def __init__(self, words: int, hidden: int, layers: int = 1) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, 64, padding_idx=PAD)
        self.lstm = nn.LSTM(64, hidden, layers, batch_first=True)

    def forward(self, sentences: Tensor) -> Tensor:
        # People repeat themselves, so each distinct sentence is read once.
        rows, places = trimmed(sentences).flatten(0, -2).unique(dim=0, return_inverse=True)
        states, _ = self.lstm(self.embedding(rows))
        ends: Tensor = states[torch.arange(len(rows)), (rows != PAD).sum(1) - 1]
        return ends[places].view(*sentences.shape[:-1], -1)
