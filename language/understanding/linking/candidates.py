"""Every run of words that could fill a column or a booking field."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from gpdial.language.glossary import SLOT_KINDS
from gpdial.language.understanding.bounds import Amount, find_amounts
from gpdial.language.understanding.details import detail_value
from gpdial.language.understanding.lexicon import Lexicon
from gpdial.language.understanding.measures import as_numbers_of, condition_on
from gpdial.language.understanding.quantities import Quantity, find_quantities
from gpdial.language.understanding.situation import Situation
from gpdial.language.understanding.spans import DEGREE, SLOT, THING, VALUE, Span
from gpdial.language.words import COMMON, COUNTED, EVERYDAY, FUNCTION_WORDS, is_common, stems
from gpdial.ontology.columns.column import FREE_FORM, MEASURED, ColumnType
from gpdial.ontology.conditions import values_in
from gpdial.ontology.domain import MENTIONS, Domain
from gpdial.ontology.table import NAME
from gpdial.support.encoder import Encoder

from .meanings import Meanings
from .short_forms import ShortForms
from .targets import Target, find_targets

LONGEST = 3  # spans in a short form, in another word for a value, or in a value that is lacking
MOST = 300  # candidates in a clause. Only a text that is no sentence has more
_BEFORE_COUNTS = ("for", "of", "least", "than", "at", "only", "is", "be", "it", ",")
_PLACING = ("in", "near", "around", "at", "from", "to", "for", "of", "visiting", "visit", "by")


class Match(StrEnum):
    """How the words go with the value."""

    EXACT = "exact"
    MISSPELT = "misspelt"
    INSIDE = "inside"  # a longer phrase
    SHORT = "short"
    MEANING = "meaning"
    LACKING = "lacking"  # they are themselves a value, which no row has
    HEADING = "heading"  # of a yes/no column
    AMOUNT = "amount"


@dataclass(slots=True, eq=False)
class Candidate:
    match: Match
    target: Target
    value: str  # or a condition. A heading has none, as the words around it settle yes or no
    start: int  # its first span
    end: int  # the one after its last
    notes: tuple[str, ...] = ()  # features of the match itself
    closeness: float = 1.0
    amount: Amount | None = None
    numbers: tuple[float, ...] = ()  # of the amount, in the column's unit
    rows: int = field(init=False)  # that have the value

    def __post_init__(self) -> None:
        counts = self.target.column.values if self.target.column else None
        self.rows = sum([counts[x] for x in values_in(self.value)]) if counts else 0

    @property
    def is_detail(self) -> bool:
        return bool(self.target.field_words)

    @property
    def network(self) -> str:
        """The network that scores it. Each kind of match has one, as their evidence differs."""
        if self.amount:
            return "number" if self.target.type == ColumnType.NUMBER else "moment"
        if self.match in (Match.MEANING, Match.LACKING, Match.HEADING):
            return self.match
        if self.target.type in FREE_FORM:
            return "title"
        if "weak" in self.notes:
            return "everyday"
        return "short" if self.match == Match.SHORT else "value"

    def overlaps(self, other: "Candidate") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass
class Clause:
    spans: list[Span]
    amounts: list[Amount]
    candidates: list[Candidate]


class CandidateFinder:
    def __init__(self, domain: Domain, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._domain, self._lexicon, self._fields = domain, lexicon, domain.fields
        self._targets = targets = find_targets(domain)
        columns = [x for x in targets.values() if x.column and x.slot != NAME]
        self._measured = [x for x in columns if x.type in (*MEASURED, ColumnType.WEEKDAY)]
        self._yes_no = [x for x in columns if x.slot in domain.yes_no_slots]
        self._listed = [
            x
            for x in columns
            if x not in self._yes_no
            and (
                x.type in (ColumnType.CATEGORY, ColumnType.TAGS)
                or (x.type == ColumnType.TEXT and "searched" in x.traits)
            )
        ]
        self._short_forms = ShortForms(domain, self._listed)
        self._meanings = encoder and Meanings(encoder, domain, self._listed + self._yes_no)

    def find(self, spans: list[Span], situation: Situation) -> Clause:
        amounts = list(find_amounts(spans, list(find_quantities(spans, situation.today))))
        found = [*self._values(spans), *self._headings(spans)]
        measures = (x for amount in amounts for x in self._amounts(amount, spans, situation))
        found += islice(measures, MOST)
        counted = {at for x in amounts for q in x.quantities for at in range(q.start, q.end)}
        runs = list(_runs(spans, counted))
        for start, end in runs:
            found += self._short(spans, start, end, situation.asked)
            found += self._lacking(spans, start, end, situation.asked)
        found = _without_outnumbered(found, spans, situation.asked)
        long = [x for x in found if x.match == Match.SHORT and x.end - x.start > 1]
        runs = [(a, b) for a, b in runs[:MOST] if not any(x.start < b and a < x.end for x in long)]
        found += self._by_meaning(spans, runs, situation.asked)
        return Clause(spans, amounts, [*found, *_other_ends(found)][:MOST])

    def _values(self, spans: list[Span]) -> Iterator[Candidate]:
        for at, span in enumerate(spans):
            match = Match.MISSPELT if span.misspelt else Match.EXACT
            senses = [(match, x) for x in span.senses]
            senses += [(Match.INSIDE, x) for x in self._lexicon.inside(span)]
            for match, sense in senses:
                # "For the kids" is not about a film called The Kid.
                inflected = span.words[0] == "the" and span.text != "".join(span.words)
                if (
                    sense.kind == VALUE
                    and sense.slot in self._targets
                    and not (inflected and match == Match.EXACT and sense.slot == NAME)
                ):
                    notes = ("weak",) if sense.weak or span.sense(THING) else ()
                    yield Candidate(
                        match, self._targets[sense.slot], sense.value, at, at + 1, notes
                    )

    def _headings(self, spans: list[Span]) -> Iterator[Candidate]:
        """The words that name a yes/no column, or are a part of its heading."""
        forms = [{span.text, *stems(span.text)} if len(span.text) > 3 else set() for span in spans]
        named = [{x.slot: x.value for x in span.senses if x.kind == SLOT} for span in spans]
        for target in self._yes_no:
            for at, slots in enumerate(named):
                if target.slot in slots or not target.heading.isdisjoint(forms[at]):
                    note = f"heading {slots.get(target.slot, 'part')}"
                    yield Candidate(Match.HEADING, target, "", at, at + 1, (note,))

    def _amounts(
        self, amount: Amount, spans: list[Span], situation: Situation
    ) -> Iterator[Candidate]:
        first, end = amount.quantities[0], amount.quantities[-1].end
        if _is_a_pronoun(spans, first):
            return
        for target in self._measured:
            assert target.column
            asked = situation.asked in target.slots
            if own := as_numbers_of(target.column, amount, spans, asked, situation.today):
                is_price = "main price" in target.traits
                value = condition_on(target.column, amount, own, self._domain, is_price)
                numbers = tuple(x.low for x in own)
                yield Candidate(
                    Match.AMOUNT, target, value, first.start, end, (), 1, amount, numbers
                )
        if amount.sign not in ("", "=", "~") and amount.word != "from":
            return
        for wanted in self._fields:
            if detail := detail_value(wanted, first, spans, situation):
                target = self._targets[wanted.slot]
                yield Candidate(Match.AMOUNT, target, detail, first.start, first.end, (), 1, amount)

    def _short(
        self, spans: list[Span], start: int, end: int, asked: str | None
    ) -> Iterator[Candidate]:
        run = spans[start:end]
        words = [word for span in run for word in span.words]
        if EVERYDAY.issuperset(words) or all(_names_things(x) or x.sense(DEGREE) for x in run):
            return
        if len(words) > 1 and not FUNCTION_WORDS.isdisjoint((words[0], words[-1])):
            return
        whole = [x.slot for x in run[0].senses if x.kind == VALUE and len(run) == 1]
        for target, value, how, closeness in self._short_forms.of(words):
            own = Candidate(Match.SHORT, target, value, start, end, how, closeness)
            if target.slot not in whole and (target.slot == asked or self._is_telling(own, words)):
                yield own

    def _is_telling(self, own: Candidate, words: list[str]) -> bool:
        """Not "peaches" for a yield of "1 peach pie", if far more rows have them in their text."""
        if "initials" in own.notes[0]:
            return True
        lone = len(words) == 1 and own.rows
        mentioning = self._domain.rows_with(MENTIONS, words[0]).bit_count() if lone else 0
        return not COMMON.issuperset(words) and mentioning <= 5 * own.rows

    def _lacking(
        self, spans: list[Span], start: int, end: int, asked: str | None
    ) -> Iterator[Candidate]:
        """Unknown words, where something says which slot they are meant for."""
        run = spans[start:end]
        if not all(map(_is_unknown, run)) or all(map(_is_value, run)):
            return
        before = spans[start - 1].words[-1] if start else ""
        beside = (*spans[max(0, start - 2) : start], *spans[end : end + 2])
        cut = sum(_is_unknown(spans[at]) for at in (start - 1, end) if 0 <= at < len(spans))
        for target in self._listed:
            kin = run[-1].text in target.kin
            # Where the areas are north and south, a name after "in" is the town that has them all.
            places = target.role or ("about place" in target.traits and not target.kin)
            placed = places and before in _PLACING
            answer = target.slot == asked and not ("about place" in target.traits and before == "a")
            named = answer or any(map(target.is_named_by, beside))
            if target.column and target.column.numbers is None and (kin or placed or named):
                value = " ".join(word for span in run for word in span.words)
                notes = ("kin" if kin else "no kin", f"unknown beside {cut}")
                yield Candidate(Match.LACKING, target, value, start, end, notes)

    def _by_meaning(
        self, spans: list[Span], runs: list[tuple[int, int]], asked: str | None
    ) -> Iterator[Candidate]:
        if not self._meanings:
            return
        runs = [(a, b) for a, b in runs if _may_mean(spans[a:b])]
        phrases = [" ".join(word for x in spans[a:b] for word in x.words) for a, b in runs]
        for at, target, value, notes, closeness in self._meanings.nearest(phrases, asked):
            # Portuguese is near Spanish in meaning, and is not what was asked for.
            if not any(span.text in target.kin for span in spans[slice(*runs[at])]):
                yield Candidate(Match.MEANING, target, value, *runs[at], notes, closeness)


def _runs(spans: list[Span], counted: set[int]) -> Iterator[tuple[int, int]]:
    for start in range(len(spans)):
        for end in range(start + 1, min(len(spans), start + LONGEST) + 1):
            if end - 1 in counted or not spans[end - 1].text[0].isalnum():
                break
            yield start, end


def _is_a_pronoun(spans: list[Span], quantity: Quantity) -> bool:
    """The "one" of "I would like one in the north"."""
    at, end = quantity.start, quantity.end
    if end > at + 1 or spans[at].words != ["one"] or len(spans) < 4:
        return False
    counts = any(x.sense(SLOT) or x.text in COUNTED for x in spans[end : end + 2])
    return not counts and not (at and spans[at - 1].words[-1] in _BEFORE_COUNTS)


def _is_value(span: Span) -> bool:
    return span.has_clear_value and not span.misspelt


def _is_unknown(span: Span) -> bool:
    word = span.words[0]
    if span.topic or span.text in SLOT_KINDS or is_common(word):
        return False
    return len(word) > 1 and word.isalnum() and all(x.weak or x.kind == VALUE for x in span.senses)


def _names_things(span: Span) -> bool:
    return span.topic or bool(span.sense(SLOT, THING))


def _may_mean(run: list[Span]) -> bool:
    """One or two words that say something, and are not already known."""
    if any(x.text in FUNCTION_WORDS or _is_value(x) or _names_things(x) for x in run):
        return False
    cues = (any(not x.slot and x.kind != DEGREE for x in span.senses) for span in run)
    return len(run) < 3 and not all(cues)


def _without_outnumbered(
    found: list[Candidate], spans: list[Span], asked: str | None
) -> list[Candidate]:
    """Washington is the state, if twice as many rows have that as have the town."""
    groups = [(x.start, x.end, x.match, x.notes[:1]) for x in found]
    most_rows = dict.fromkeys(groups, 0)
    for own, group in zip(found, groups):
        most_rows[group] = max(most_rows[group], own.rows)

    def is_outnumbered(own: Candidate, most: int) -> bool:
        target = own.target
        if not 0 < 2 * own.rows < most or own.network not in ("value", "short"):
            return False
        return not (target.role or target.slot == asked or any(map(target.is_named_by, spans)))

    return [x for x, group in zip(found[:MOST], groups) if not is_outnumbered(x, most_rows[group])]


def _other_ends(found: list[Candidate]) -> Iterator[Candidate]:
    """Trains may go to a place that none comes from. "From there" is then still understood."""
    for own in (x for x in found if x.match == Match.EXACT and x.target.column):
        for twin in own.target.twins:
            listed = twin.column.values if twin.column else ()
            if twin.type == ColumnType.CATEGORY and own.value not in listed:
                yield Candidate(own.match, twin, own.value, own.start, own.end, own.notes)
