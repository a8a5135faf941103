"""Words that fill no slot: words of a row's text, or else unheard."""

from collections.abc import Iterator
from itertools import groupby

from gpdial.language.words import COMMON, EVERYDAY, is_common, stems
from gpdial.ontology.domain import Domain

from .spans import DEGREE, Span


def find_leftovers(clause: list[Span], used: set[int]) -> Iterator[range]:
    """Each run of words that say something and were not understood."""

    def is_left(at: int) -> bool:
        span, word = clause[at], clause[at].words[0]
        understood = any(x.kind != DEGREE and not x.weak for x in span.senses)
        if at in used or understood or not word[0].isalnum():
            return False
        if span.sense(DEGREE) and word not in COMMON:
            return word not in EVERYDAY
        return len(word) > 1 and not span.topic and not is_common(word)

    for left, run in groupby(range(len(clause)), is_left):
        if left:
            places = list(run)
            yield range(places[0], places[-1] + 1)


def mentioned_form(word: str, domain: Domain) -> str | None:
    """The word, or its stem, if some row's text has it."""
    return next(filter(domain.table.mentions, (word, *stems(word))), None)
