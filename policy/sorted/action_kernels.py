"""How alike two summary actions are, judged by their names."""

import re
from collections.abc import Sequence

import numpy as np

from gpdial.policy.gp.regression import Floats
from gpdial.policy.learner import LearnerSettings

_COMPOUNDS = {"byname": ["name"], "reqmore": ["request", "more"]}
_WORD_LENGTH = 3.5  # without word vectors: puts two words a squared distance of about 25 apart


def action_kernel(names: Sequence[str], settings: LearnerSettings) -> Floats:
    """A matrix with a unit diagonal."""
    if settings.action_kernel == "hdc":
        return _by_halves(names)
    if settings.action_kernel == "distributed":
        return _by_words(names, settings)
    return np.eye(len(names))


def words_of(name: str) -> list[str]:
    return [word for part in re.split("[_ ]", name) for word in _COMPOUNDS.get(part, [part])]


def _by_halves(names: Sequence[str]) -> Floats:
    """For names x_y: a half for the same x, and a half for the same y."""
    halves = [name.split("_", 1) if "_" in name else [f"<{name}>"] * 2 for name in names]
    return np.array([[(x == u) / 2 + (y == v) / 2 for u, v in halves] for x, y in halves])


def _by_words(names: Sequence[str], settings: LearnerSettings) -> Floats:
    """logistic(exp(-squared distance / length)) between the sums of the names' word vectors.

    A word that has no vector gets a direction of its own.
    """
    known = settings.word_vectors
    width = len(next(iter(known.values()), ()))
    words = sorted({word for name in names for word in words_of(name)})
    vectors = np.zeros((len(words), width + len(words)))
    for row, word in enumerate(words):
        if word in known:
            vectors[row, :width] = known[word]
        else:
            vectors[row, width + row] = _WORD_LENGTH
    sums = np.array([[words_of(name).count(word) for word in words] for name in names]) @ vectors
    distances = ((sums[:, None] - sums) ** 2).sum(axis=2)
    kernel: Floats = 1 / (1 + np.exp(-np.exp(-distances / settings.word_length_scale)))
    np.fill_diagonal(kernel, 1.0)
    return kernel
