"""Finding a domain's phrases in an utterance: the longest match, with typos forgiven."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from gpdial.language.glossary import (
    degree_slot,
    entity_noun,
    label_words,
    plainness,
    slot_words,
    topic_words,
)
from gpdial.language.words import (
    COMMON,
    ENGLISH,
    EVERYDAY,
    PUNCTUATION,
    bare_words,
    is_kin,
    key,
    stems,
    tokens,
)
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType, code_key
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.units import UNITS
from gpdial.ontology.columns.words import comma_separated, heading_words, is_blank, value_of
from gpdial.ontology.domain import MENTIONS, Domain
from gpdial.ontology.table import NAME

LONGEST_PHRASE = 14  # in words
MANY = 20_000  # past this many values, a column's are known only whole and well spelt
VALUE, SLOT, ASKS, ANYTHING, THING, DEGREE = "value", "slot", "asks", "anything", "thing", "degree"

_CUES = {key(x): cue for cue, phrases in ENGLISH["cues"].items() for x in comma_separated(phrases)}
_LINKS = frozenset(ENGLISH["links"].split())
_SYNONYMS = {
    key(x): comma_separated(group) for group in ENGLISH["synonyms"] for x in comma_separated(group)
}


class Sense(NamedTuple):
    kind: str  # one of the constants above, or the name of a cue
    slot: str = ""
    value: str = ""
    weak: bool = False  # a value that is also an everyday word


@dataclass(slots=True)
class Span:
    """A phrase or a lone word of an utterance, with what it may mean, likeliest first."""

    text: str  # its key in the lexicon
    words: list[str]  # as typed
    senses: list[Sense]
    misspelt: bool = False
    topic: bool = False  # it calls up the domain

    def sense(self, *kinds: str) -> Sense | None:
        for sense in self.senses:
            if sense.kind in kinds:
                return sense
        return None


class Lexicon:
    def __init__(self, domain: Domain) -> None:
        self._domain, columns = domain, domain.table.columns
        self._senses: dict[str, list[Sense]] = {}
        self._lookups: list[tuple[Column, dict[str, str]]] = []  # cells by their key
        self._spellings: dict[str, dict[str, None]] = {}  # the words of phrases, by first letter
        self._closest = lru_cache(2**12)(self._find_closest)
        self._titles = {NAME, *(x.slot for x in domain.table.prose)}
        self._topics = {key(word) for word in topic_words(domain)}
        # Constraint slots first, so that they win a word that they share with others.
        order = dict.fromkeys((*domain.constraint_slots, *domain.requestable, *domain.values))
        slots = {slot: slot_words(domain, slot) for slot in order}
        listed = [
            slot
            for slot in slots
            if slot in columns and slot != NAME and slot not in domain.yes_no_slots
        ]
        for slot in listed:
            self._add_values(columns[slot])
        things = _named_things(domain)
        for slot, words in slots.items():
            self._add(words.own, Sense(SLOT, slot, "own"))
        for slot, words in reversed(slots.items()):  # "where is it" asks for an address if any
            self._add(words.asks, Sense(ASKS, slot))
        for slot, words in sorted(slots.items(), key=lambda item: _remoteness(domain, item[0])):
            self._add((x for x in words.related if x not in things), Sense(SLOT, slot))
            if slot in domain.yes_no_slots:
                alike = (x for word in words.related for x in _SYNONYMS.get(word, ()))
                self._add(alike, Sense(SLOT, slot))
            if slot in domain.constraint_slots:
                self._add(words.anything, Sense(ANYTHING, slot))
        self.nouns = [domain.entity_type, entity_noun(domain)]
        self._add(
            [
                *self.nouns,
                *things,
                *(noun.split()[-1] for noun in self.nouns if " to " not in noun),
            ],
            Sense(THING),
        )
        self._add_degrees()
        for phrase, cue in _CUES.items():
            if not (self._senses.get(phrase) and self._senses[phrase][-1].kind == THING):
                self._senses.setdefault(phrase, []).append(Sense(cue))
        self._add_names()
        self._add(WEEKDAYS, Sense("idle"))  # so that a misspelt one is mended
        self._senses |= {topic: [] for topic in self._topics if topic not in self._senses}
        self._add_short_names()

    def spot(self, text: str) -> list[Span]:
        typed = tokens(text)
        words = [self._closest(word) for word in typed]
        spans, at = [], 0
        while at < len(words):
            exact = mended = self._longest(typed, at)
            if words != typed:
                mended = self._longest(words, at)
            end, phrase = mended if mended[0] > exact[0] or not self._meanings(exact[1]) else exact
            senses = self._meanings(phrase) or []
            misspelt = (end, phrase) != exact
            if not senses and phrase not in self._topics:
                phrase, misspelt = typed[at], False
            spans.append(Span(phrase, typed[at:end], senses, misspelt, phrase in self._topics))
            at = end
        return spans

    def inside(self, span: Span) -> Iterator[Sense]:
        """The values among the words of a longer phrase, as in a song called "Reggae Music"."""
        for run in _runs(tuple(span.words)) if len(span.words) > 1 else ():
            if len(run) < len(span.words):
                senses = self._senses.get("".join(run), ())
                yield from (x for x in senses if x.kind == VALUE and not x.weak)

    def _meanings(self, phrase: str) -> list[Sense] | None:
        senses = self._senses.get(phrase)
        for column, cells in self._lookups:
            if cell := cells.get(phrase):
                weak = phrase in COMMON or (len(phrase) < 7 and phrase.isdigit()) or len(phrase) < 3
                senses = [*(senses or ()), Sense(VALUE, column.slot, value_of(cell), weak)]
        return senses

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
                if senses is None or (
                    across
                    and not any(
                        x.kind == VALUE
                        and not x.weak
                        and len(x.value) > len(joined + form)
                        and not x.value.replace(" ", "").isalnum()
                        for x in senses
                    )
                ):
                    continue  # only a value such as "st. ives" crosses punctuation
                if joined and senses and all(sense.weak for sense in senses):
                    continue
                if form is word or joined or self._inflects(word, senses):
                    found = end, joined + form
                    break
            joined += word
        return found

    def _inflects(self, word: str, senses: list[Sense]) -> bool:
        """An everyday word is no form of a cue: "its" is not "it", nor "others" a typo."""
        if word.endswith(("ly", "ing", "ed")) and all(
            x.kind == DEGREE and not x.slot for x in senses
        ):
            return False
        return word not in EVERYDAY or any(
            (x.slot and x.kind != DEGREE) or x.kind == THING for x in senses
        )

    def _find_closest(self, word: str) -> str:
        forms, candidates = (word, *stems(word)), self._spellings.get(word[0], {})
        if (
            len(word) < 5
            or not word.isalpha()
            or any(
                f in COMMON or f in self._senses or f in candidates or f in UNITS or is_kin(f)
                for f in forms
            )
        ):
            return word
        if self._domain.table.mentions(word):
            return word
        best = extractOne(
            word, candidates.keys(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)
        )
        return best[0] if best else word

    def _add(self, phrases: Iterable[str], sense: Sense) -> None:
        for phrase in phrases:
            words = bare_words(phrase)
            for word in words:
                if len(word) > 3 and word not in EVERYDAY:
                    self._spellings.setdefault(word[0], {})[word] = None
            if words:
                joined = "".join(words)
                plain = (
                    len(joined) < 2
                    or joined in _CUES
                    or joined in EVERYDAY
                    or not any(map(str.isalpha, joined))
                )
                # A title such as "The Other One" would otherwise take over an everyday phrase.
                plain |= (
                    sense.slot in self._titles
                    and all(word in COMMON or word in _CUES for word in words)
                    and len(words) < 3
                )
                senses = self._senses.setdefault(joined, [])
                own = sense._replace(weak=True) if plain and sense.kind == VALUE else sense
                if not any(other[:2] == own[:2] for other in senses):
                    senses.append(own)

    def _add_values(self, column: Column) -> None:
        slot, own = column.slot, self._domain.words.synonyms.get(column.slot, {})
        values: Iterable[str] = ()
        if column.type == ColumnType.CODE or len(column.texts) > MANY:
            self._add_lookup(column)
        elif column.type == ColumnType.TEXT:  # such as an author, or a street
            values = (value_of(x) for x in column.texts if 1 < len(x) <= 60 and not is_blank(x))
        elif column.type not in (*MEASURED, ColumnType.WEEKDAY):
            values = self._domain.values.get(slot) or column.values
        keys = {key(value): value for value in values}
        for spelt, value in keys.items():
            general = [word for word in _SYNONYMS.get(spelt, []) if key(word) not in keys]
            self._add([value, *general], Sense(VALUE, slot, value))
        for value, others in own.items():
            self._add(others, Sense(VALUE, slot, value))

    def _add_lookup(self, column: Column) -> None:
        if column.type not in MEASURED:
            cells = (x for x in column.texts if len(x) <= 60 and not is_blank(x))
            self._lookups.append((column, {code_key(x): x for x in cells}))

    def _add_degrees(self) -> None:
        for entry in ENGLISH["degrees"]:
            slot = degree_slot(self._domain, entry)
            for way, name in (("-", "low"), ("0", "middle"), ("+", "high")):
                for form, phrases in zip("pcs", entry.get(name, "").split(";")):
                    sense = Sense(DEGREE, slot, form + way + entry.get("of", ""))
                    for phrase in filter(self._hides_no_value, comma_separated(phrases)):
                        senses = self._senses.setdefault(key(phrase), [])
                        if not any(x.kind == DEGREE and (x.slot or not slot) for x in senses):
                            senses[:] = [*(x for x in senses if x.kind != DEGREE), sense]

    def _hides_no_value(self, phrase: str) -> bool:
        """ "Moderately priced" would hide "moderate", where that is a value."""
        first, *rest = phrase.split()
        senses = (x for form in (first, *stems(first)) for x in self._senses.get(form, ()))
        return not rest or not any(x.kind == VALUE and not x.weak for x in senses)

    def _add_names(self) -> None:
        domain = self._domain
        for slot in domain.words.synonyms.keys() - domain.table.columns.keys() | {NAME}:
            for value, others in domain.words.synonyms.get(slot, {}).items():
                self._add(others, Sense(VALUE, slot, value))
        if (column := domain.table.columns.get(NAME)) and len(column.texts) > MANY:
            self._add_lookup(column)
        for name in self._names():
            self._add([name], Sense(VALUE, NAME, name))

    def _names(self) -> list[str]:
        column = self._domain.table.columns.get(NAME)
        few = column.texts if column and len(column.texts) <= MANY else ()
        return [value_of(text) for text in few if not is_blank(text)]

    def _add_short_names(self) -> None:
        """Those that stand for one name only, and mean nothing else."""
        names = {name: bare_words(name) for name in self._names()}
        runs = Counter(run for words in names.values() for run in {*_runs(words)})
        for name, whole in names.items():
            for words in _shortenings(whole, self._domain.entity_type):
                telling = any(len(w) > 3 and w.isalpha() and w not in EVERYDAY for w in words)
                own = runs[words] <= 1 and words[-1] not in _LINKS and words[0].isalpha()
                if own and telling and not all(word in self._senses for word in words):
                    self._senses.setdefault("".join(words), [Sense(VALUE, NAME, name)])
        for run, count in runs.items():  # alone, the "City" of "Honda City" would pass unnoticed
            if len(run) == 2 and count > 1 and run[1] in COMMON and run[1] not in _LINKS:
                unknown = not any(self._senses.get(x) for x in run) and run[0] not in COMMON
                if unknown and run[0].isalpha():
                    self._senses.setdefault("".join(run), [Sense(VALUE, MENTIONS, " ".join(run))])


def _named_things(domain: Domain) -> list[str]:
    """A first column of text called `Song name` says that the rows are songs."""
    first = next((x for x in domain.table.prose if x.slot != NAME), None)
    *noun, last = heading_words(first.heading) if first else [""]
    return (
        noun
        if first and last == "name" and first.slot not in domain.values and len(noun) == 1
        else []
    )


def _remoteness(domain: Domain, slot: str) -> tuple[bool, bool]:
    """A shared word goes to a column that it names almost alone, and then to one that is asked."""
    column = domain.table.columns.get(slot)
    plain = bool(column and len(label_words(column.heading)) > plainness(column) == 1)
    return not plain, slot not in domain.constraint_slots or not column


def _runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for length in range(1, 6):
        yield from (words[at : at + length] for at in range(len(words) - length + 1))


def _shortenings(whole: tuple[str, ...], entity_type: str) -> Iterator[tuple[str, ...]]:
    words = tuple(word for word in whole if word not in ("the", entity_type))
    if words and words != whole:
        yield words
    yield from (words[:end] for end in range(2, min(len(words), 6)))
