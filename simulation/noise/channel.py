"""The error channel: from the user's true act to a scored n-best list."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Annotated, NamedTuple

import numpy as np

from gpdial.dialogue.acts import NULL, Act
from gpdial.ontology.domain import Domain
from gpdial.support.sampling import Weighted, normal_quantiles
from gpdial.support.settings import Settings, one_of, real, whole

from .confusions import ATTEMPTS, CONFUSIONS

GENERATORS = ("UniformNBestGenerator", "SampledNBestGenerator", "DSTC2NBestGenerator")
SCORERS = ("additive", "DSTC2")
_BITS = 10  # a confidence is one of 1024 equally likely values of its distribution
_LOW_BITS = 2**_BITS - 1
_NULL_FLOOR = 0.001


class ErrorTables(NamedTuple):
    """Statistics of DSTC2's recogniser by length or by rank, under the names in PyDial's files."""

    correct_nb_len_dist: tuple[float, ...] = (0.268, 0.207, 0.135, 0.099, 0.082, 0.209)
    incorrect_nb_len_dist: tuple[float, ...] = (0.317, 0.065, 0.082, 0.065, 0.073, 0.398)
    incorrect_nb_pos_dist: tuple[float, ...] = (0.0, 0.172, 0.058, 0.026, 0.015, 0.729)
    correct_mean: tuple[float, ...] = (0.869, 0.103, 0.045, 0.032, 0.027, 0.05)
    correct_var: tuple[float, ...] = (0.029, 0.01, 0.001, 0.001, 0.001, 0.002)
    incorrect_mean: tuple[float, ...] = (0.762, 0.176, 0.076, 0.048, 0.037, 0.066)
    incorrect_var: tuple[float, ...] = (0.051, 0.013, 0.003, 0.001, 0.001, 0.002)


@dataclass(frozen=True)
class ChannelSettings(Settings):
    nbest_size: Annotated[int, whole(1, 100)] = 1
    confusions: Annotated[str, one_of(CONFUSIONS)] = "RandomConfusions"
    generator: Annotated[str, one_of(GENERATORS)] = "UniformNBestGenerator"
    scorer: Annotated[str, one_of(SCORERS)] = "additive"
    tables: ErrorTables = field(default_factory=ErrorTables)
    error_percent: Annotated[float, real(0, 100)] | None = None  # beats the rate of the run
    force_null_positive: bool = False

    def conflict(self) -> str | None:
        tables, longest = self.tables, self.nbest_size
        if self.generator == "DSTC2NBestGenerator":
            lengths = tables.correct_nb_len_dist, tables.incorrect_nb_len_dist
            longest = min(longest, max(map(len, lengths)))
        if self.scorer == "DSTC2" and longest > (ranks := len(tables.correct_mean)):
            return (
                f"The DSTC2 scorer has confidences for {ranks} ranks. "
                f"Lower `nbest_size` to {ranks}."
            )
        return None


class ErrorChannel:
    def __init__(self, domain: Domain, settings: ChannelSettings) -> None:
        self.settings = settings
        self._mishear = CONFUSIONS[settings.confusions](domain).mishear
        tables = settings.tables
        # Each table is rescaled to sum to 1, though some files omit its tail (quirk Q7).
        self._right_lengths = self._lengths(tables.correct_nb_len_dist)
        self._wrong_lengths = self._lengths(tables.incorrect_nb_len_dist)
        ranks = tables.incorrect_nb_pos_dist
        self._true_ranks = Weighted(range(len(ranks)), ranks)
        self._ranked = settings.generator == "DSTC2NBestGenerator"
        if settings.scorer == "DSTC2":
            self._right_scores = _score_tables(tables.correct_mean, tables.correct_var)
            self._wrong_scores = _score_tables(tables.incorrect_mean, tables.incorrect_var)

    def transmit(
        self, act: Act, error_percent: float, rng: Random, dialogue: int
    ) -> list[tuple[Act, float]]:
        settings = self.settings
        rate = (error_percent if settings.error_percent is None else settings.error_percent) / 100
        if self._ranked:
            acts, true_rank = self._ranked_list(act, rate, rng, dialogue)
        else:
            acts, true_rank = self._independent_list(act, rate, rng, dialogue), 0
        if settings.scorer == "DSTC2":
            # A list that lacks the true act is scored as if it were right (quirk Q6).
            tables = self._wrong_scores if 0 < true_rank < len(acts) else self._right_scores
            nbest = _dstc2_scores(acts, tables, rng)
        elif len(acts) == 1:
            nbest = [(acts[0], 1.0)]
        else:
            favoured = true_rank if self._ranked else None
            nbest = _additive_scores(acts, favoured)
        if settings.force_null_positive and dict(nbest).get(NULL, 0.0) < _NULL_FLOOR:
            nbest.append((NULL, _NULL_FLOOR))
        return nbest

    def _lengths(self, weights: tuple[float, ...]) -> Weighted[int]:
        return Weighted(
            [min(n + 1, self.settings.nbest_size) for n in range(len(weights))], weights
        )

    def _independent_list(self, act: Act, rate: float, rng: Random, dialogue: int) -> list[Act]:
        length = self.settings.nbest_size
        if length > 1 and self.settings.generator == "SampledNBestGenerator":
            length = 1 + int(rng.random() * length)
        return [
            self._mishear(act, rng, dialogue) if rng.random() < rate else act for _ in range(length)
        ]

    def _ranked_list(
        self, act: Act, rate: float, rng: Random, dialogue: int
    ) -> tuple[list[Act], int]:
        """Distinct hypotheses, and the true act's rank, which may be past their end."""
        if rng.random() < rate:
            length, true_rank = self._wrong_lengths.draw(rng), self._true_ranks.draw(rng)
        else:
            length, true_rank = self._right_lengths.draw(rng), 0
        acts: list[Act] = []
        for rank in range(length):
            if rank == true_rank:
                acts.append(act)
                continue
            for _ in range(ATTEMPTS):  # a tiny domain can run out of distinct mistakes
                wrong = self._mishear(act, rng, dialogue)
                if wrong not in acts and (
                    len(wrong.items) < 2 or not any(map(wrong.same_as, acts))
                ):
                    break
            acts.append(wrong)
        return acts, true_rank


def _score_tables(means: tuple[float, ...], variances: tuple[float, ...]) -> list[Sequence[float]]:
    draws = np.array(means)[:, None] + np.sqrt(variances)[:, None] * normal_quantiles(_BITS)
    # Unlike lists of floats, these stay in the processor's cache.
    return [array("d", row.tobytes()) for row in draws.clip(0.01, 0.99).round(4)]


def _dstc2_scores(
    acts: list[Act], tables: list[Sequence[float]], rng: Random
) -> list[tuple[Act, float]]:
    """One draw per rank. Those of the unused ranks go to `null()`; the list is not sorted."""
    bits = rng.getrandbits(_BITS * len(tables))
    scores = []
    for table in tables:
        scores.append(table[bits & _LOW_BITS])
        bits >>= _BITS
    total, unused = sum(scores), sum(scores[len(acts) :])
    if NULL in acts:
        scores[acts.index(NULL)] += unused
    else:
        scores[len(acts) :] = [unused]
        acts.append(NULL)
    return [(act, score / total) for act, score in zip(acts, scores)]


def _additive_scores(acts: list[Act], favoured: int | None) -> list[tuple[Act, float]]:
    """Equal hypotheses pool their weight. In a ranked list the true act weighs 100."""
    pooled: dict[Act, float] = {}
    for rank, act in enumerate(acts):
        first = next(filter(act.same_as, pooled), act)
        pooled[first] = pooled.get(first, 0.0) + (100.0 if rank == favoured else 1.0)
    total = sum(pooled.values())
    return sorted(((act, weight / total) for act, weight in pooled.items()), key=lambda x: -x[1])
