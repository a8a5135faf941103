"""Finding a domain's phrases in an utterance: the longest match, with typos forgiven."""

from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from gpdial.language.words import (
    COMMON,
    EVERYDAY,
    FAMILIES,
    PUNCTUATION,
    stems,
    tokens,
)
from gpdial.ontology.columns.units import UNITS
from gpdial.ontology.domain import Domain

from .spans import DEGREE, THING, Sense, Span
from .vocabulary import Vocabulary, runs_of

LONGEST_PHRASE = 14  # in words


class Lexicon:
    def __init__(self, domain: Domain) -> None:
        self._table, self._vocabulary = domain.table, Vocabulary(domain)
        self.nouns, self._meanings = self._vocabulary.nouns, self._vocabulary.meanings
        self._closest = lru_cache(2**12)(self._find_closest)

    def spot(self, text: str) -> list[Span]:
        typed = tokens(text)
        words = [self._closest(word) for word in typed]
        spans, at, has_typos = [], 0, words != typed
        while at < len(words):
            exact = mended = self._longest(typed, at)
            if has_typos:
                mended = self._longest(words, at)
            end, phrase = mended if mended[0] > exact[0] or not self._meanings(exact[1]) else exact
            senses = self._meanings(phrase) or []
            misspelt = (end, phrase) != exact
            if not senses and phrase not in self._vocabulary.topics:
                phrase, misspelt = typed[at], False
            spans.append(
                Span(phrase, typed[at:end], senses, misspelt, phrase in self._vocabulary.topics)
            )
            at = end
        return spans

    def inside(self, span: Span) -> Iterator[Sense]:
        """The values among the words of a longer phrase, as in a song called "Reggae Music"."""
        for run in runs_of(tuple(span.words)) if len(span.words) > 1 else ():
            if len(run) < len(span.words):
                senses = self._vocabulary.senses.get("".join(run), ())
                yield from (x for x in senses if x.is_clear_value)

    def _longest(self, words: list[str], start: int) -> tuple[int, str]:
        """Where the longest known phrase from `start` ends, and its key. Else the one word."""
        found, joined, across = (start + 1, words[start]), "", False
        if words[start] in PUNCTUATION or words[start] == "-":
            return found
        for end, word in enumerate(words[start : start + LONGEST_PHRASE], start + 1):
            if word in PUNCTUATION or word == "-":
                across = across or word != "-"
                continue
            for form in (word, *stems(word)):
                senses = self._meanings(joined + form)
                if senses is None or (across and not _is_punctuated(joined + form, senses)):
                    continue
                if joined and senses and all(sense.weak for sense in senses):
                    continue
                if form is word or joined or _inflects(word, senses):
                    found = end, joined + form
                    break
            joined += word
        return found

    def _find_closest(self, word: str) -> str:
        """The word, or the one of the domain that it is a typo for."""
        if len(word) < 5 or not word.isalpha():
            return word
        forms, candidates = (word, *stems(word)), self._vocabulary.spellings.get(word[0], {})
        known = COMMON, self._vocabulary.senses, candidates, UNITS, *FAMILIES
        if any(form in words for form in forms for words in known) or self._table.mentions(word):
            return word
        best = extractOne(
            word, candidates.keys(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)
        )
        return best[0] if best else word


def _is_punctuated(phrase: str, senses: list[Sense]) -> bool:
    """Only a value that has punctuation itself, such as "st. ives", may be said across some."""
    values = (x.value for x in senses if x.is_clear_value)
    return any(len(x) > len(phrase) and not x.replace(" ", "").isalnum() for x in values)


def _inflects(word: str, senses: list[Sense]) -> bool:
    """Whether a word may have the senses of its stem. "Its" does not have those of "it"."""
    if word.endswith(("ly", "ing", "ed")) and all(x.kind == DEGREE and not x.slot for x in senses):
        return False
    return word not in EVERYDAY or any(
        (x.slot and x.kind != DEGREE) or x.kind == THING for x in senses
    )
