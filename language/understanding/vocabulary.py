"""A domain's phrases and their senses: its values, names and headings, and general English."""

from collections import Counter
from collections.abc import Iterable, Iterator

from gpdial.language.glossary import (
    degree_slot,
    entity_noun,
    label_words,
    slot_words,
    specificity,
    topic_words,
)
from gpdial.language.words import (
    COMMON,
    ENGLISH,
    EVERYDAY,
    LINKING_WORDS,
    bare_words,
    key,
    stems,
)
from gpdial.ontology.columns.column import MEASURED, Column, ColumnType, code_key
from gpdial.ontology.columns.times import WEEKDAYS
from gpdial.ontology.columns.words import comma_separated, heading_words, is_blank, value_of
from gpdial.ontology.domain import MENTIONS, Domain
from gpdial.ontology.table import NAME

from .spans import ANYTHING, ASKS, DEGREE, SLOT, THING, VALUE, Sense

MANY = 20_000  # past this many values, a column's are known only whole and well spelt

_CUES = {key(x): cue for cue, phrases in ENGLISH["cues"].items() for x in comma_separated(phrases)}
_SYNONYMS = {
    key(x): comma_separated(group) for group in ENGLISH["synonyms"] for x in comma_separated(group)
}


class Vocabulary:
    def __init__(self, domain: Domain) -> None:
        self._domain, columns = domain, domain.table.columns
        self.senses: dict[str, list[Sense]] = {}  # by a phrase's key
        self._lookups: list[tuple[Column, dict[str, str]]] = []  # cells by their key
        self.spellings: dict[str, dict[str, None]] = {}  # the words of phrases, by first letter
        self._titles = {NAME, *(x.slot for x in domain.table.prose)}
        self.topics = {key(word) for word in topic_words(domain)}
        # Constraint slots first, so that they win a word that they share with others.
        order = dict.fromkeys((*domain.constraint_slots, *domain.requestable, *domain.values))
        slots = {slot: slot_words(domain, slot) for slot in order}
        for slot in slots:
            if slot in columns and slot != NAME and slot not in domain.yes_no_slots:
                self._add_values(columns[slot])
        things = _named_things(domain)
        for slot, words in slots.items():
            self._add(words.own, Sense(SLOT, slot, "own"))
        for slot, words in reversed(slots.items()):  # "where is it" asks for an address if any
            self._add(words.asks, Sense(ASKS, slot))
        for slot, words in sorted(slots.items(), key=lambda item: _claim_order(domain, item[0])):
            self._add((x for x in words.related if x not in things), Sense(SLOT, slot))
            if slot in domain.yes_no_slots:
                alike = (x for word in words.related for x in _SYNONYMS.get(word, ()))
                self._add(alike, Sense(SLOT, slot))
            if slot in domain.constraint_slots:
                self._add(words.anything, Sense(ANYTHING, slot))
        self.nouns = [domain.entity_type, entity_noun(domain)]
        last_words = (noun.split()[-1] for noun in self.nouns if " to " not in noun)
        self._add([*self.nouns, *things, *last_words], Sense(THING))
        self._add_degrees()
        for phrase, cue in _CUES.items():
            if not (self.senses.get(phrase) and self.senses[phrase][-1].kind == THING):
                self.senses.setdefault(phrase, []).append(Sense(cue))
        names = self._add_names()
        self._add(WEEKDAYS, Sense("idle"))  # so that a misspelt one is mended
        self.senses |= {topic: [] for topic in self.topics if topic not in self.senses}
        self._add_short_names(names)

    def meanings(self, phrase: str) -> list[Sense] | None:
        """`phrase` is a key. None if it is unknown, and empty if it only calls up the domain."""
        senses = self.senses.get(phrase)
        for column, cells in self._lookups:
            if cell := cells.get(phrase):
                weak = phrase in COMMON or (len(phrase) < 7 and phrase.isdigit()) or len(phrase) < 3
                senses = [*(senses or ()), Sense(VALUE, column.slot, value_of(cell), weak)]
        return senses

    def _add(self, phrases: Iterable[str], sense: Sense) -> None:
        for phrase in phrases:
            self._add_words(bare_words(phrase), sense)

    def _add_words(self, words: tuple[str, ...], sense: Sense) -> None:
        if not words:
            return
        for word in words:
            if len(word) > 3 and word not in EVERYDAY:
                self.spellings.setdefault(word[0], {})[word] = None
        if sense.kind == VALUE and self._is_everyday(words, sense.slot):
            sense = sense._replace(weak=True)
        senses = self.senses.setdefault("".join(words), [])
        if not any(other[:2] == sense[:2] for other in senses):
            senses.append(sense)

    def _is_everyday(self, words: tuple[str, ...], slot: str) -> bool:
        """Whether people say these words without meaning the value, as they do "the one"."""
        joined = "".join(words)
        if len(joined) < 2 or joined in _CUES or joined in EVERYDAY:
            return True
        short_title = slot in self._titles and len(words) < 3
        if short_title and all(word in COMMON or word in _CUES for word in words):
            return True
        return not any(map(str.isalpha, joined))

    def _add_values(self, column: Column) -> None:
        slot, own = column.slot, self._domain.words.synonyms.get(column.slot, {})
        values: Iterable[str] = ()
        if column.type == ColumnType.CODE or len(column.texts) > MANY:
            self._add_lookup(column)
        elif column.type == ColumnType.TEXT:  # such as an author, or a street
            values = (value_of(x) for x in column.texts if 1 < len(x) <= 60 and not is_blank(x))
        elif column.type not in (*MEASURED, ColumnType.WEEKDAY):
            values = self._domain.values.get(slot) or column.values
        split = ((value, bare_words(value)) for value in values)
        by_key = {"".join(words): (value, words) for value, words in split}
        for spelt, (value, words) in by_key.items():
            self._add_words(words, sense := Sense(VALUE, slot, value))
            self._add([x for x in _SYNONYMS.get(spelt, ()) if key(x) not in by_key], sense)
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
                        senses = self.senses.setdefault(key(phrase), [])
                        if not any(x.kind == DEGREE and (x.slot or not slot) for x in senses):
                            senses[:] = [*(x for x in senses if x.kind != DEGREE), sense]

    def _hides_no_value(self, phrase: str) -> bool:
        """ "Moderately priced" would hide "moderate", where that is a value."""
        first, *rest = phrase.split()
        senses = (x for form in (first, *stems(first)) for x in self.senses.get(form, ()))
        return not rest or not any(x.is_clear_value for x in senses)

    def _add_names(self) -> dict[str, tuple[str, ...]]:
        """Gives the words of each name, unless the names are too many to be known in part."""
        domain, column = self._domain, self._domain.table.columns.get(NAME)
        for slot in domain.words.synonyms.keys() - domain.table.columns.keys() | {NAME}:
            for value, others in domain.words.synonyms.get(slot, {}).items():
                self._add(others, Sense(VALUE, slot, value))
        if column and len(column.texts) > MANY:
            self._add_lookup(column)
            return {}
        values = [value_of(text) for text in column.texts if not is_blank(text)] if column else []
        names = {name: bare_words(name) for name in values}
        for name, words in names.items():
            self._add_words(words, Sense(VALUE, NAME, name))
        return names

    def _add_short_names(self, names: dict[str, tuple[str, ...]]) -> None:
        """Parts of names that stand for one name only, and mean nothing else."""
        runs = Counter(run for words in names.values() for run in {*runs_of(words)})
        for name, whole in names.items():
            for words in _shortenings(whole, self._domain.entity_type):
                telling = any(len(w) > 3 and w.isalpha() and w not in EVERYDAY for w in words)
                own = runs[words] <= 1 and words[-1] not in LINKING_WORDS and words[0].isalpha()
                if own and telling and not all(word in self.senses for word in words):
                    self.senses.setdefault("".join(words), [Sense(VALUE, NAME, name)])
        for run, count in runs.items():  # alone, the "City" of "Honda City" would pass unnoticed
            if len(run) == 2 and count > 1 and run[1] in COMMON and run[1] not in LINKING_WORDS:
                unknown = not any(self.senses.get(x) for x in run) and run[0] not in COMMON
                if unknown and run[0].isalpha():
                    self.senses.setdefault("".join(run), [Sense(VALUE, MENTIONS, " ".join(run))])


def _named_things(domain: Domain) -> list[str]:
    """A first column of text called `Song name` says that the rows are songs."""
    first = next((x for x in domain.table.prose if x.slot != NAME), None)
    *noun, last = heading_words(first.heading) if first else [""]
    named = first and last == "name" and first.slot not in domain.values and len(noun) == 1
    return noun if named else []


def _claim_order(domain: Domain, slot: str) -> tuple[bool, bool]:
    """A shared word goes to a column that it names almost alone, and then to one that is asked."""
    column = domain.table.columns.get(slot)
    plain = bool(column and len(label_words(column.heading)) > specificity(column) == 1)
    return not plain, slot not in domain.constraint_slots or not column


def runs_of(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Each run of up to five of the words, the shortest first."""
    return [words[at : at + n] for n in range(1, 6) for at in range(len(words) - n + 1)]


def _shortenings(whole: tuple[str, ...], entity_type: str) -> Iterator[tuple[str, ...]]:
    words = tuple(word for word in whole if word not in ("the", entity_type))
    if words and words != whole:
        yield words
    yield from (words[:end] for end in range(2, min(len(words), 6)))
