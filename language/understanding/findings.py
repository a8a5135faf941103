"""The parts of a clause that are more than one plain value: places, amounts, degrees, words."""

import re
from collections.abc import Iterable

from gpdial.dialogue.acts import ROW, SORT
from gpdial.language.glossary import field_words
from gpdial.language.words import COMMON, COUNTED
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import AllOf
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain

from .bounds import Amount
from .content import Content
from .degrees import find_degrees
from .details import find_choices
from .leftovers import find_leftovers, mentioned_form
from .lexicon import SLOT, THING, Span
from .linking.candidates import Candidate, Clause
from .linking.linker import Links
from .measures import in_ranges
from .pointing import find_pointers
from .quantities import Quantity
from .situation import Situation
from .values import Values, linked


class Findings:
    """Each word serves once, so the order of the steps settles which meaning it has."""

    def __init__(self, domain: Domain, situation: Situation, content: Content) -> None:
        self._domain, self._situation, self._content = domain, situation, content

    def search(self, given: Clause, links: Links) -> None:
        own = [x for x in given.candidates if x in links]
        self.clause = clause = self._clause = linked(given.spans, own, self._domain)
        self.values = Values(self._domain, clause)
        self.used = {at for x in own if not x.amount for at in range(x.start + 1, x.end)}
        self.found: dict[int, Constraint] = {}  # by the place of its first span
        self.asked: list[str] = []  # as by "how long"
        self._find_pointers()
        for amount in given.amounts:
            self._take_amount(amount, [x for x in own if x.amount is amount])
        booking = self._situation.talk_of_booking
        for slot, value, places in find_choices(clause, self._domain.fields, booking):
            if value != "1" or slot not in self._content.details:
                self._content.details[slot] = value
                self.used.update(places)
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

    def _take_amount(self, amount: Amount, links: list[Candidate]) -> None:
        clause, situation, first = self._clause, self._situation, amount.quantities[0]
        if not self.used.isdisjoint(range(first.start, first.end)):
            return
        wish, detail = (next((x for x in links if x.is_detail == y), None) for y in (False, True))
        # "On Sunday" is the day of the booking sooner than a date that fell on a Sunday.
        unlike = wish and (wish.target.type, first.type) == (ColumnType.DATE, ColumnType.WEEKDAY)
        counted = first.type == ColumnType.NUMBER and any(x.sense("book") for x in clause)
        if detail and (situation.booking or unlike or counted):
            wish = None
        item = (wish.target.slot, wish.value) if wish else None
        if not links:
            if self.values.at(first.start) or _is_a_word(clause, first):
                return
            item = in_ranges(amount, situation.asked, self._domain)
        # Other words that are spanned, as in "not want to spend over", have had their say.
        places = set(range(amount.start, amount.end))
        if item and amount.sign == "!=":
            self._content.excluded.append(item)
        elif item:
            self.found[first.start] = item
        if detail:
            self._content.details[detail.target.slot] = detail.value
        elif not item:
            places |= self._counted_noun(amount)
            self._content.unheard.append(_spoken(clause, sorted(places)))
        near = range(max(0, first.start - 6), min(len(clause), amount.end + 3))
        places |= {at for at in near for x in links if x.target.is_named_by(clause[at])}
        self.used |= places | (self._counted_noun(amount) if links else set())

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
            if self._situation.booking:
                forms = dict.fromkeys(forms)
            if found := [at for at in run if forms[at]]:
                self._note((MENTIONS, AllOf.of(forms[at] or "" for at in found)), set(found))
            if rest := [at for at in run if not forms[at]]:
                self._content.unheard.append(_spoken(clause, rest))


def _is_a_word(clause: list[Span], quantity: Quantity) -> bool:
    """The "one" of "a cheap one" is no number that went unheard."""
    words = [word for span in clause[quantity.start : quantity.end + 1] for word in span.words]
    return quantity.implied or (words[0] == "one" and COUNTED.isdisjoint(words))


def _spoken(clause: list[Span], places: Iterable[int]) -> str:
    words = " ".join(word for at in places for word in clause[at].words)
    return re.sub(r"(?<=[£$€¥₹]) | (?=%|k\b|[ap]m\b)", "", words)
