"""The values that a few letters or words may be short for: initials, beginnings and parts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from gpdial.language.words import LINKING_WORDS, bare_words, stems
from gpdial.ontology.conditions import AnyOf
from gpdial.ontology.domain import Domain

from .targets import Target

MOST_VALUES = 5000  # among more, almost any word is the start of one
MOST_ALIKE = 50  # values that one word may stand for


class ShortForm(NamedTuple):
    target: Target
    value: str
    how: tuple[str, ...]
    closeness: float  # the share of the value's letters that were said


class _Entry(NamedTuple):
    target: Target
    value: str
    words: tuple[str, ...]


class ShortForms:
    def __init__(self, domain: Domain, targets: Sequence[Target]) -> None:
        self._by_initials: dict[str, list[_Entry]] = defaultdict(list)
        self._by_start: dict[str, list[_Entry]] = defaultdict(list)  # of any word
        for target in targets:
            values = values_of(target, domain)
            for value in values if len(values) <= MOST_VALUES else ():
                entry = _Entry(target, value, bare_words(value) if len(value) <= 60 else ())
                initials = "".join(word[0] for word in entry.words if word not in LINKING_WORDS)
                if len(initials) > 1:
                    self._by_initials[initials].append(entry)
                for start in {word[:3] for word in entry.words}:
                    self._by_start[start].append(entry)

    def of(self, words: Sequence[str]) -> Iterator[ShortForm]:
        found: dict[tuple[Target, str], list[_Entry]] = defaultdict(list)
        if len(words) == 1 and 1 < len(word := words[0]) < 6:
            for entry in self._by_initials.get(word, ()):
                found[entry.target, "initials"].append(entry)
            for entry in self._by_initials.get(word[:-1], ()):  # as airports' codes often are
                found[entry.target, "initials and a letter"].append(entry)
        for entry in self._by_start.get(words[0][:3], ()):
            if how := _shortening(words, entry.words):
                found[entry.target, how].append(entry)
        for (target, how), entries in found.items():
            assert target.column
            rows, said = target.column.values, len("".join(words))
            best = max(entries, key=lambda x: (rows[x.value], -len(x.value)))
            notes = [how, *(f"one of over {n}" for n in (1, 3) if len(entries) > n)]
            notes += ["opens it"] if best.words[0][:3] == words[0][:3] else []
            notes += ["ends it"] if best.words[-1][:3] == words[-1][:3] else []
            # "Windows" is any of the values that have the word.
            value = AnyOf.of(x.value for x in entries) if how == "part" else best.value
            if len(entries) <= MOST_ALIKE:
                yield ShortForm(target, value, tuple(notes), said / len("".join(best.words)))


def values_of(target: Target, domain: Domain) -> Sequence[str]:
    return domain.values.get(target.slot) or list(target.column.values if target.column else ())


def _shortening(said: Sequence[str], whole: Sequence[str]) -> str | None:
    """How `said` goes with words of `whole`, in their order. The loosest word counts."""
    ways, rest = [], iter(whole)
    for word in said:
        way = next(filter(None, (_way(word, other) for other in rest)), None)
        if way is None:
            return None
        ways.append(way)
    if len(said) == len(whole) and set(ways) == {"part"}:
        return None  # the lexicon has it
    return next(way for way in ("same start", "same root", "beginning", "part") if way in ways)


def _way(word: str, other: str) -> str | None:
    if word[:3] != other[:3]:
        return None
    if word == other or other in stems(word) or word in stems(other):
        return "part"
    shared = Prefix.similarity(word, other)
    if shared == len(word):
        return "beginning"
    if shared > 4 and shared > 0.6 * len(word):
        return "same root"  # romantic, for romance
    return "same start" if shared > 3 and shared >= len(word) - 2 else None
