"""How well a dialogue finds its image, and how varied its questions are."""

from collections import Counter
from collections.abc import Collection, Sequence
from math import exp, log
from statistics import fmean

import torch
from torch import Tensor

from gpdial.support.sampling import entropy


def percentile_rank(guesses: Tensor, images: Tensor) -> float:
    """100 (1 - mean rank / pool size), where guess i is of image i and ties share their ranks."""
    distances = torch.cdist(guesses, images)
    own = distances.diag()[:, None]
    ranks = (distances < own).sum(1) + ((distances == own).sum(1) + 1) / 2
    return 100 * (1 - float(ranks.mean()) / len(images))


def diversity(dialogues: Sequence[Sequence[str]], known: Collection[str]) -> dict[str, float]:
    """The measures of Murahari et al. (2019), from each dialogue's questions."""
    split = [[question.split() for question in asked] for asked in dialogues]
    return {
        "distinct": fmean(len(set(asked)) for asked in dialogues),
        "overlap": fmean(
            bleu(words, asked[:place] + asked[place + 1 :])
            for asked in split
            for place, words in enumerate(asked)
        ),
        "dist-1": fmean(_distinct_share(asked, 1) for asked in split),
        "dist-2": fmean(_distinct_share(asked, 2) for asked in split),
        "ent-2": fmean(entropy(_grams(asked, 2)) for asked in split),
        "novel": len({question for asked in dialogues for question in asked} - set(known)),
    }


def bleu(words: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """BLEU-4 without smoothing (Papineni et al. 2002), or as many orders as `words` has."""
    precisions = []
    for order in range(1, min(4, len(words)) + 1):
        own, most = _grams([words], order), Counter[tuple[str, ...]]()
        for reference in references:
            most |= _grams([reference], order)
        precisions.append((own & most).total() / own.total())
    if not precisions or not min(precisions):
        return 0.0
    nearest = min(map(len, references), key=lambda length: (abs(length - len(words)), length))
    return exp(min(0, 1 - nearest / len(words)) + fmean(map(log, precisions)))


def _grams(sentences: Sequence[Sequence[str]], order: int) -> Counter[tuple[str, ...]]:
    return Counter(gram for x in sentences for gram in zip(*(x[k:] for k in range(order))))


def _distinct_share(sentences: Sequence[Sequence[str]], order: int) -> float:
    return len(_grams(sentences, order)) / max(1, sum(map(len, sentences)))
