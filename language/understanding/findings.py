"""The parts of a clause that are more than one plain value: places, amounts, degrees, words."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass

from gpdial.dialogue.acts import ROW, SORT
from gpdial.language.glossary import field_words
from gpdial.language.words import COMMON, COUNTED, is_kin
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import AllOf
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain

from .bounds import Amount, find_amounts
from .content import Content
from .degrees import find_degrees
from .details import Details
from .leftovers import find_leftovers, lacking_value, mentioned_form
from .lexicon import SLOT, THING, Span
from .measures import Measures
from .pointing import find_pointers
from .quantities import Quantity, find_quantities
from .values import Values


@dataclass(frozen=True)
class Situation:
    """What an utterance answers."""

    asked: str | None  # the slot that the system has just asked about
    checked: list[Constraint]  # the values that it has put to the user
    offered: bool  # rows are on show
    booking: bool  # it is a question about a booking
    today: datetime.date


class Findings:
    """Each word serves once, so the order of the steps settles which meaning it has."""

    def __init__(
        self,
        domain: Domain,
        situation: Situation,
        measures: Measures,
        details: Details,
        content: Content,
    ) -> None:
        self._domain, self._situation, self._measures = domain, situation, measures
        self._details, self._content = details, content

    def search(self, clause: list[Span]) -> None:
        self._clause, self.values = clause, Values(self._domain, self._situation.asked, clause)
        self.used: set[int] = set()
        self.found: dict[int, Constraint] = {}  # by the place of its first span
        self.asked: list[str] = []  # as by "how long"
        self._find_pointers()
        self._find_amounts()
        for degree in find_degrees(
            clause, set(self.used), self._domain, self._situation.asked or ""
        ):
            if degree.value:
                self._note((degree.slot, degree.value), degree.places)
            else:
                self.asked.append(degree.slot)
                self.used |= degree.places
        self._find_sameness()
        slots, self.indifferent = self.values.indifference(self.used)
        for slot in slots:
            self._content.stated.setdefault(slot, DONTCARE)
        self._find_leftovers()

    def _note(self, item: Constraint, places: set[int]) -> None:
        self.found[min(places, default=-len(self.found) - 1)] = item
        self.used |= places

    def _find_pointers(self) -> None:
        clause, columns = self._clause, self._domain.table.columns.values()
        timed = next((x.slot for x in columns if x.type == ColumnType.TIME), None)
        for row, places in find_pointers(clause, self._situation.offered):
            if timed and row in ("1", "last") and places and clause[max(places)].sense(THING):
                self._note((SORT, timed if row == "1" else f"-{timed}"), places)  # the last train
            elif places:
                self._note((ROW, row), places)
            else:
                self._content.pointed.append((ROW, row))

    def _find_amounts(self) -> None:
        clause, situation, values = self._clause, self._situation, self.values
        quantities = [
            x
            for x in find_quantities(clause, situation.today)
            if self.used.isdisjoint(range(x.start, x.end))
            and not (
                x.type == ColumnType.NUMBER and _is_a_word(clause, x, values, self._situation.asked)
            )
        ]
        booking = situation.booking or any(span.sense("book") for span in clause)
        for amount in find_amounts(clause, quantities):
            quantity, places = amount.quantities[0], set(range(amount.start, amount.end))
            plain = amount.sign in ("", "=", "~") or amount.word == "from"
            detail = self._details.take_quantity(quantity, clause) if plain else set()
            read = self._measures.read(amount, clause, situation.asked)
            # "On Sunday" is the day of the booking sooner than a date that fell on a Sunday.
            column = self._domain.table.columns.get(read[0]) if read else None
            unlike = column and (column.type, quantity.type) == (
                ColumnType.DATE,
                ColumnType.WEEKDAY,
            )
            if detail and (
                situation.booking or unlike or (booking and quantity.type == ColumnType.NUMBER)
            ):
                read = None
            if read and amount.sign == "!=":
                self._content.excluded.append(read[:2])
            elif read:
                self.found[quantity.start] = read[:2]
            elif not detail and values.at(quantity.start):
                continue
            elif not detail:
                places |= self._counted_noun(amount)
                self._content.unheard.append(_spoken(clause, sorted(places)))
            # Other words that are spanned, as in "not want to spend over", have had their say.
            self.used |= places | detail | (read[2] if read else set())
        self.used |= self._details.take_words(clause)

    def _counted_noun(self, amount: Amount) -> set[int]:
        """The place of the "doors" of "4 doors", if there is such a word."""
        at, quantity = amount.end, amount.quantities[0]
        if at != quantity.end or at == len(self._clause) or quantity.unit or self.values.at(at):
            return set()
        word = self._clause[at].text
        return {at} if word in COUNTED or (word.isalpha() and word not in COMMON) else set()

    def _find_sameness(self) -> None:
        clause = self._clause
        for at in (at for at, span in enumerate(clause) if span.text == "same"):
            for place in range(at + 1, min(len(clause), at + 4)):
                fields = [
                    x.slot for x in self._domain.fields if clause[place].text in field_words(x)
                ]
                slots = [x.slot for x in clause[place].senses if x.kind == SLOT][:1]
                if fields or slots:
                    self._content.same += (
                        fields if self._situation.booking and fields else slots + fields
                    )
                    self.used |= {at, place}
                    break

    def _find_leftovers(self) -> None:
        clause = self._clause
        taken = self.used | {at for at in range(len(clause)) if self.values.at(at)}
        for run in find_leftovers(clause, taken):
            forms = {at: mentioned_form(clause[at].words[0], self._domain) for at in run}
            if any(
                x.sense("forget", "unneeded", "indifferent")
                for x in clause[max(0, run[0] - 3) : run[0]]
            ):
                self._content.stated.setdefault(MENTIONS, DONTCARE)  # "forget the backlight"
                continue
            lacking = lacking_value(clause, run, self._situation.asked, self._domain)
            # "A backlit keyboard" may be in a description, though a column is called keyboard.
            if lacking and (None in forms.values() or is_kin(clause[run[-1]].text)):
                self._note((lacking[0], _spoken(clause, run)), set(run))
                self.used |= {lacking[1]} if lacking[1] is not None else set()
                continue
            if self._situation.booking:
                forms = dict.fromkeys(forms)
            if found := [at for at in run if forms[at]]:
                self._note((MENTIONS, AllOf.of(forms[at] or "" for at in found)), set(found))
            if rest := [at for at in run if not forms[at]]:
                self._content.unheard.append(_spoken(clause, rest))


def _is_a_word(clause: list[Span], quantity: Quantity, values: Values, asked: str | None) -> bool:
    """The "one" of "a cheap one" is no number, nor the 2 of a value or a code."""
    at, end = quantity.start, quantity.end
    if at and clause[at].words == ["one"] and clause[at - 1].words[-1] in ("which", "that", "this"):
        return True
    if end == at + 1 and values.at(at):
        return True
    counted = end < len(clause) and (clause[end].sense(SLOT) or clause[end].text in COUNTED)
    alone = all(span.text in (",", "please", "only", "1", "one") for span in clause) or (
        at and clause[at - 1].text in ("for", "least", "than", "at")
    )
    alone = alone or (at == 0 and end < len(clause) and clause[end].text in (",", "for"))
    return clause[at].words == ["one"] and end == at + 1 and not (counted or alone)


def _spoken(clause: list[Span], places: Iterable[int]) -> str:
    words = " ".join(word for at in places for word in clause[at].words)
    return re.sub(r"(?<=[£$€¥₹]) | (?=%|k\b|[ap]m\b)", "", words)
