"""Finding a domain's phrases in an utterance: the longest match, with typos forgiven."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from gpdial.language.glossary import entity_noun, slot_words, topic_words
from gpdial.language.words import ENGLISH, EVERYDAY, PUNCTUATION, key, listed, stems, tokens
from gpdial.ontology.domain import Domain
from gpdial.ontology.table import NAME

LONGEST_PHRASE = 14  # in words
VALUE, SLOT, ASKS, ANYTHING, THING, NUMBER = "value", "slot", "asks", "anything", "thing", "number"

_CUES = {key(phrase): cue for cue, phrases in ENGLISH["cues"].items() for phrase in listed(phrases)}
_SYNONYMS = {key(word): listed(group) for group in ENGLISH["synonyms"] for word in listed(group)}


class Sense(NamedTuple):
    kind: str  # one of the constants above, or the name of a cue
    slot: str = ""
    value: str = ""
    weak: bool = False  # an everyday word, which needs its slot beside it or just asked about


@dataclass(slots=True)
class Span:
    """A phrase or a lone word of an utterance, with what it may mean, likeliest first."""

    text: str
    senses: list[Sense]
    misspelt: bool = False

    def sense(self, *kinds: str) -> Sense | None:
        return next((sense for sense in self.senses if sense.kind in kinds), None)


class Lexicon:
    def __init__(self, domain: Domain) -> None:
        self._senses: dict[str, list[Sense]] = {}
        self._spellings: dict[str, dict[str, None]] = {}  # the words of phrases, by first letter
        self._closest = lru_cache(2**12)(self._find_closest)
        self.topics = {key(word) for word in topic_words(domain)}
        # Constraint slots first, so that they win a word that they share with others.
        others = [
            s for s in (*domain.requestable, *domain.values) if s not in domain.constraint_slots
        ]
        slots = {slot: slot_words(domain, slot) for slot in (*domain.constraint_slots, *others)}
        for slot in slots:
            if slot in domain.values and slot != NAME and slot not in domain.yes_no_slots:
                self._add_values(domain, slot)
        for slot, words in slots.items():
            self._add(words.own, Sense(SLOT, slot))
        for slot, words in reversed(slots.items()):  # "where is it" asks for an address if any
            self._add(words.asks, Sense(ASKS, slot))
        for slot, words in slots.items():
            self._add(words.related, Sense(SLOT, slot))
            if slot in domain.constraint_slots:
                self._add(words.anything, Sense(ANYTHING, slot))
        self._add([domain.entity_type, entity_noun(domain)], Sense(THING))
        for phrase, cue in _CUES.items():
            self._senses.setdefault(phrase, []).append(Sense(cue))
        self._add_names(domain)
        for slot in domain.constraint_slots:
            self._add_short_forms(slot, {value: {*tokens(value)} for value in domain.values[slot]})
        self._senses |= {topic: [] for topic in self.topics if topic not in self._senses}

    def spot(self, text: str) -> list[Span]:
        typed = tokens(text)
        words = [self._closest(word) for word in typed]
        spans, at = [], 0
        while at < len(words):
            exact, mended = self._longest(typed, at), self._longest(words, at)
            end, phrase = mended if mended[0] > exact[0] or exact[1] not in self._senses else exact
            senses = self._senses.get(phrase, [])
            if typed[at][0].isdigit() and end == at + 1:
                senses = [*senses, Sense(NUMBER, value=phrase)]
            spans.append(Span(phrase, senses, misspelt=(end, phrase) != exact))
            at = end
        return spans

    def _longest(self, words: list[str], start: int) -> tuple[int, str]:
        """Where the longest known phrase from `start` ends, and its key. Else the one word."""
        found, joined, across = (start + 1, words[start]), "", False
        if words[start] in PUNCTUATION:
            return found
        for end, word in enumerate(words[start : start + LONGEST_PHRASE], start + 1):
            if word in PUNCTUATION:
                across = True
                continue
            for form in (word, *stems(word)):
                senses = self._senses.get(joined + form)
                if senses is None or (
                    across and not any(sense.slot == NAME and sense.value for sense in senses)
                ):
                    continue  # only a name, such as "st. john's", runs across punctuation
                if form is word or joined or self._inflects(word, form):
                    found = end, joined + form
                    break
            joined += word
        return found

    def _inflects(self, word: str, stem: str) -> bool:
        """An everyday word is no form of a cue: "its" is not "it", nor "others" a typo."""
        return word not in EVERYDAY or any(
            sense.slot or sense.kind == THING for sense in self._senses[stem]
        )

    def _find_closest(self, word: str) -> str:
        forms = (word, *stems(word))
        candidates = self._spellings.get(word[0], {})
        if len(word) < 5 or any(
            f in EVERYDAY or f in self._senses or f in candidates for f in forms
        ):
            return word
        if not word.isalpha():
            return word
        best = extractOne(
            word, candidates.keys(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)
        )
        return best[0] if best else word

    def _add(self, phrases: Iterable[str], sense: Sense) -> None:
        for phrase in phrases:
            words = [word for word in tokens(phrase) if word not in PUNCTUATION]
            for word in words:
                if len(word) > 3 and word not in EVERYDAY:
                    self._spellings.setdefault(word[0], {})[word] = None
            if words:
                joined = "".join(words)
                plain = len(joined) < 2 or joined in _CUES or joined in EVERYDAY or joined.isdigit()
                senses = self._senses.setdefault(joined, [])
                senses.append(sense._replace(weak=True) if plain and sense.kind == VALUE else sense)

    def _add_values(self, domain: Domain, slot: str) -> None:
        own = domain.words.synonyms.get(slot, {})
        keys = {key(value) for value in domain.values[slot]}
        for value in domain.values[slot]:
            general = [word for word in _SYNONYMS.get(key(value), []) if key(word) not in keys]
            self._add([value, *own.get(value, []), *general], Sense(VALUE, slot, value))

    def _add_names(self, domain: Domain) -> None:
        own = domain.words.synonyms.get(NAME, {})
        for name in domain.values[NAME]:
            self._add([name, *own.get(name, [])], Sense(VALUE, NAME, name))
        self._add_short_forms(
            NAME, {name: {*_shortenings(name, domain.entity_type)} for name in domain.values[NAME]}
        )

    def _add_short_forms(self, slot: str, forms: dict[str, set[str]]) -> None:
        """Those that stand for one value only, and mean nothing else."""
        uses = Counter(form for own in forms.values() for form in own)
        for value, own in forms.items():
            for form in own:
                words = form.split()
                telling = any(len(w) > 3 and w.isalpha() and w not in EVERYDAY for w in words)
                if uses[form] == 1 and telling and not all(word in self._senses for word in words):
                    self._senses.setdefault("".join(words), [Sense(VALUE, slot, value)])


def _shortenings(name: str, entity_type: str) -> Iterator[str]:
    whole = [word for word in tokens(name) if word not in PUNCTUATION]
    words = [word for word in whole if word not in ("the", entity_type)]
    if words != whole:
        yield " ".join(words)
    yield from (" ".join(words[:end]) for end in range(2, len(words)))
