"""How well each row's description goes with a wish in free text."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gpdial.support.encoder import find_encoder

from .columns.column import Column, search_words

LIKE = "~"  # `sort="~warm in the snow"` puts first the rows that are most like those words
MOST_ROWS = 10_000  # the encoder takes some minutes for so many


class Likeness:
    """By meaning if there is an encoder, and else by the words that a description shares."""

    def __init__(self, prose: list[Column], size: int) -> None:
        self.columns = [x for x in prose if x.is_description]
        self._size = size
        self._encoder = find_encoder() if self.columns and self._size <= MOST_ROWS else None
        self.by_meaning = bool(self._encoder)
        if self._encoder:
            told = [x for x in prose if x.slot == "name" or x in self.columns]
            rows = (". ".join(column.text(row) for column in told) for row in range(size))
            self._vectors = self._encoder.of_cells(list(rows))
        self.to = lru_cache(16)(self._to)

    def _to(self, phrase: str) -> NDArray[np.float64]:
        """For each row. With an encoder it is the cosine."""
        if self._encoder:
            return np.asarray(self._vectors @ self._encoder.of_phrases([phrase])[0], float)
        shared = np.zeros(self._size)
        for word in search_words(phrase):
            shared += np.any([x.mentioning(word).take(x.codes) for x in self.columns], 0)
        return shared
