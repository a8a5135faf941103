"""The parts of a clause that are more than one plain value: places, amounts, degrees, words."""

import re
from collections.abc import Iterable, Set

from gpdial.dialogue.acts import ROW, SORT
from gpdial.language.glossary import field_words
from gpdial.language.words import COMMON, COUNTED
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import AllOf
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain
from gpdial.ontology.likeness import LIKE

from .asking import asks_about_a_row
from .bounds import Amount
from .content import Content
from .degrees import find_degrees
from .details import find_choices
from .leftovers import find_leftovers, mentioned_form
from .linking.candidates import Candidate, Clause
from .linking.linker import Links
from .measures import in_ranges
from .pointing import find_pointers
from .quantities import Quantity
from .situation import Situation
from .spans import SLOT, THING, Span
from .values import Values, linked

# The cosine that the nearest row needs. A lone word is near many things by chance.
LEAST_LIKENESS, LEAST_FOR_A_WORD = 0.18, 0.3
_NO_WISH = ("not", "forget", "unneeded", "indifferent", "ask")


class Findings:
    """Each word serves once, so the order of the steps settles which meaning it has."""

    def __init__(
        self,
        domain: Domain,
        situation: Situation,
        links: Links,
        likely: Set[Candidate],
        content: Content,
    ) -> None:
        """Words that `likely` mean a value, but are not among `links`, count as unheard."""
        self._links, self._likely = links, likely
        self._domain, self._situation, self._content = domain, situation, content

    def search(self, given: Clause) -> None:
        own = [x for x in given.candidates if x in self._links]
        likely = (x for x in given.candidates if x in self._likely)
        self._doubted = {at for x in likely for at in range(x.start, x.end)}
        self.clause = clause = linked(given.spans, own, self._domain)
        self.values = Values(self._domain, clause)
        self.used = {at for x in own if not x.amount for at in range(x.start + 1, x.end)}
        self.found: dict[int, Constraint] = {}  # by the place of its first span
        self.asked: list[str] = []  # as by "how long"
        self._find_pointers(self._surely_amounts(given.amounts, own))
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

    def _surely_amounts(self, amounts: list[Amount], links: list[Candidate]) -> set[int]:
        """The starts of amounts that cannot be places in the list, such as "on the 3rd"."""
        situation = self._situation
        meant = (x for x in amounts if not situation.offered or any(y.amount is x for y in links))
        dates = {x.quantities[0].start for x in meant if x.quantities[0].type == ColumnType.DATE}
        return dates | {x.start for x in links if x.amount and situation.asked in x.target.slots}

    def _find_pointers(self, amounts: set[int]) -> None:
        clause, columns = self.clause, self._domain.table.columns.values()
        timed = next((x.slot for x in columns if x.type == ColumnType.TIME), None)
        for row, places in find_pointers(clause, self._situation.offered):
            if places & amounts:
                continue
            if timed and row in ("1", "last") and places and clause[max(places)].sense(THING):
                self._note((SORT, timed if row == "1" else f"-{timed}"), places)  # the last train
            elif places:
                self._note((ROW, row), places)
            else:
                self._content.pointed.append((ROW, row))

    def _take_amount(self, amount: Amount, links: list[Candidate]) -> None:
        clause, situation, first = self.clause, self._situation, amount.quantities[0]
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
        # Other words that it spans, as in "not want to spend over", are used up too.
        places = set(range(amount.start, amount.end))
        if item and amount.sign == "!=":
            self._content.excluded.append(item)
        elif item:
            self.found[first.start] = item
        if detail:
            self._content.details[detail.target.slot] = detail.value
        elif not item:
            places |= self._counted_noun(amount)
            self._content.unheard.append(spoken(clause, sorted(places)))
        near = range(max(0, first.start - 6), min(len(clause), amount.end + 3))
        places |= {at for at in near for x in links if x.target.is_named_by(clause[at])}
        self.used |= places | (self._counted_noun(amount) if links else set())

    def _counted_noun(self, amount: Amount) -> set[int]:
        """The place of the "doors" of "4 doors", if there is such a word."""
        at, quantity = amount.end, amount.quantities[0]
        if at != quantity.end or at == len(self.clause) or quantity.unit or self.values.at(at):
            return set()
        word = self.clause[at].text
        return {at} if word in COUNTED or (word.isalpha() and word not in COMMON) else set()

    def _find_sameness(self) -> None:
        clause = self.clause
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
        clause = self.clause
        taken = self.used | {at for at in range(len(clause)) if self.values.at(at)}
        runs = list(find_leftovers(clause, taken))
        free = [run for run in runs if self._doubted.isdisjoint(run)]
        if free and self._take_free_text(free, taken):
            runs = [run for run in runs if run not in free]
        for run in runs:
            forms = {at: mentioned_form(clause[at].words[0], self._domain) for at in run}
            if any(
                x.sense("forget", "unneeded", "indifferent")
                for x in clause[max(0, run[0] - 3) : run[0]]
            ):
                self._content.stated.setdefault(MENTIONS, DONTCARE)  # "forget the backlight"
                continue
            # Such words are not looked for in the rows' texts.
            forms |= {at: None for at in run if self._situation.booking or at in self._doubted}
            if found := [at for at in run if forms[at]]:
                self._note((MENTIONS, AllOf.of(forms[at] or "" for at in found)), set(found))
            if rest := [at for at in run if not forms[at]]:
                self._content.unheard.append(spoken(clause, rest))

    def _take_free_text(self, runs: list[range], taken: set[int]) -> bool:
        """Words that no row has all of may rank the rows by meaning, if some row is like them."""
        clause, domain, situation = self.clause, self._domain, self._situation
        ranked = (
            any(slot == SORT for slot, _ in self.found.values()) or SORT in self._content.stated
        )
        if not domain.table.likeness.by_meaning or situation.talk_of_booking or ranked:
            return False
        denied = any(x.sense(*_NO_WISH) or x.text == "no" for x in clause[: runs[-1].start])
        if denied or asks_about_a_row(clause, domain, situation.offered, mentions=True):
            return False
        forms = [mentioned_form(clause[at].words[0], domain) for run in runs for at in run]
        if all(forms) and domain.rows_with(MENTIONS, AllOf.of(map(str, forms))):
            return False
        places = [at for at in range(runs[0].start, runs[-1].stop) if at not in taken]
        phrase = spoken(clause, places).replace(" ,", ",")
        least = LEAST_LIKENESS if len(forms) > 1 else LEAST_FOR_A_WORD
        if alike := domain.table.likeness.to(phrase).max() >= least:
            self._note((SORT, LIKE + phrase), {at for run in runs for at in run})
        return bool(alike)


def _is_a_word(clause: list[Span], quantity: Quantity) -> bool:
    """The "one" of "a cheap one" is no number that went unheard."""
    words = [word for span in clause[quantity.start : quantity.end + 1] for word in span.words]
    return quantity.implied or (words[0] == "one" and COUNTED.isdisjoint(words))


def spoken(clause: list[Span], places: Iterable[int]) -> str:
    words = " ".join(word for at in places for word in clause[at].words)
    return re.sub(r"(?<=[£$€¥₹]) | (?=%|k\b|[ap]m\b)|(?<=\d) (?=(st|nd|rd|th)\b)", "", words)
