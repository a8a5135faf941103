"""What the phrases of an utterance say about a domain's slots, clause by clause."""

import datetime
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gpdial.dialogue.acts import IN_FORCE, IN_HAND, ROW, SORT
from gpdial.language.glossary import field_words, label_words
from gpdial.language.words import COMMON, COUNTED, EVERYDAY, SENTENCE_ENDS, is_kin
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain
from gpdial.ontology.table import NAME

from .bounds import find_amounts
from .content import Content
from .degrees import find_degrees
from .details import Details
from .leftovers import find_leftovers, lacking_value, mentioned_form
from .lexicon import ASKS, DEGREE, SLOT, THING, VALUE, Span
from .measures import Measures
from .pointing import find_pointers
from .quantities import Quantity, find_quantities
from .values import Values

_BREAKS = ("but", "however", "though", "although", "just", "so", "because")
_WH = ("what", "which", "where", "how", "who", "when")
_AUXILIARIES = ("is", "are", "does", "do", "has", "was", "can", "will")
_SEARCHING = frozenset(("any", "one", "ones", "anything", "something", "find", "show", "possible"))
_COMPLAINTS = ("too", "not", "isnt", "bad", "awful", "terrible", "out", "wrong")


@dataclass(frozen=True)
class Situation:
    """What an utterance answers."""

    asked: str | None  # the slot that the system has just asked about
    checked: list[Constraint]  # the values that it has put to the user
    offered: bool  # rows are on show
    booking: bool  # it is a question about a booking
    today: datetime.date


class ClauseReader:
    """Reads one utterance."""

    def __init__(
        self, domain: Domain, measures: Measures, details: Details, situation: Situation
    ) -> None:
        self._domain, self._measures, self._details = domain, measures, details
        self._situation, self._asked = situation, situation.asked
        self._content = Content()
        self._maybe_requested: list[str] = []
        self._indifferent = self._correcting = False
        self._joining = ""  # "or" or "and", when a wish adds to the one in force

    def read(self, spans: list[Span]) -> Content:
        content = self._content
        for clause in _clauses(spans):
            self._read_clause(clause)
        settled = {*content.stated, *(slot for slot, _ in content.excluded + content.questioned)}
        settled |= {slot for slot, source in self._domain.binned.items() if source in settled}
        if self._indifferent and self._asked and self._asked not in settled:
            content.stated[self._asked] = DONTCARE
        elif self._indifferent and not settled:
            content.cues.add("indifferent")
        content.requested += [slot for slot in self._maybe_requested if slot not in settled]
        content.requested = list(dict.fromkeys(content.requested))
        self._join_to_earlier_wishes(spans)
        return content

    def _read_clause(self, clause: list[Span]) -> None:
        self._clause, self._values = clause, Values(self._domain, self._asked, clause)
        self._used: set[int] = set()
        self._found: dict[int, Constraint] = {}  # what is not a plain value, by its first span
        self._find_pointers()
        self._find_amounts()
        for degree in find_degrees(clause, set(self._used), self._domain):
            if degree.value:
                self._note((degree.slot, degree.value), degree.places)
            else:
                self._maybe_requested.append(degree.slot)
                self._used |= degree.places
        self._find_sameness()
        slots, vague = self._values.indifference(self._used)
        for slot in slots:
            self._content.stated.setdefault(slot, DONTCARE)
        self._indifferent |= vague
        question = self._is_question()
        self._find_leftovers()
        question = question or self._asks_of_those_on_show()
        self._read_in_order(question)

    def _note(self, item: Constraint, places: set[int]) -> None:
        self._found[min(places, default=-len(self._found) - 1)] = item
        self._used |= places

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
        clause, situation, values = self._clause, self._situation, self._values
        quantities = [
            x
            for x in find_quantities(clause, situation.today)
            if self._used.isdisjoint(range(x.start, x.end))
            and not (x.type == ColumnType.NUMBER and _is_a_word(clause, x, values, self._asked))
        ]
        booking = situation.booking or any(span.sense("book") for span in clause)
        for amount in find_amounts(clause, quantities):
            quantity, places = amount.quantities[0], set(range(amount.start, amount.end))
            plain = amount.sign in ("", "=", "~") or amount.word == "from"
            detail = self._details.take_quantity(quantity, clause) if plain else set()
            if detail and (situation.booking or (booking and quantity.type == ColumnType.NUMBER)):
                self._used |= places | detail
            elif read := self._measures.read(amount, clause, self._asked):
                # Other words that are spanned, as in "not want to spend over", have had their say.
                self._used |= places | read[2] | detail
                if amount.sign == "!=":
                    self._content.excluded.append(read[:2])
                else:
                    self._found[quantity.start] = read[:2]
            elif detail:
                self._used |= places | detail
            elif not values.at(quantity.start):
                noun = amount.end < len(clause) and amount.end == quantity.end and not quantity.unit
                noun = noun and (
                    clause[amount.end].text in COUNTED or clause[amount.end].text not in COMMON
                )
                places |= (
                    {amount.end}
                    if noun and not values.at(amount.end) and clause[amount.end].text.isalpha()
                    else set()
                )
                self._content.unheard.append(_spoken(clause, sorted(places)))
                self._used |= places
        self._used |= self._details.take_words(clause)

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
                    self._used |= {at, place}
                    break

    def _find_leftovers(self) -> None:
        clause = self._clause
        taken = self._used | {at for at in range(len(clause)) if self._values.at(at)}
        for run in find_leftovers(clause, taken):
            forms = {at: mentioned_form(clause[at].words[0], self._domain) for at in run}
            if any(
                x.sense("forget", "unneeded", "indifferent")
                for x in clause[max(0, run[0] - 3) : run[0]]
            ):
                self._content.stated.setdefault(MENTIONS, DONTCARE)  # "forget the backlight"
                continue
            lacking = lacking_value(clause, run, self._asked, self._domain)
            # "A backlit keyboard" may be in a description, though a column is called keyboard.
            if lacking and (None in forms.values() or is_kin(clause[run[-1]].text)):
                self._note((lacking[0], _spoken(clause, run)), set(run))
                self._used |= {lacking[1]} if lacking[1] is not None else set()
                continue
            if self._situation.booking:
                forms = dict.fromkeys(forms)
            if found := [at for at in run if forms[at]]:
                self._note((MENTIONS, AllOf.of(forms[at] or "" for at in found)), set(found))
            if rest := [at for at in run if not forms[at]]:
                self._content.unheard.append(_spoken(clause, rest))

    def _asks_of_those_on_show(self) -> bool:
        """ "Is breakfast included?" and "can I work there?" want no other rows."""
        words = [word for span in self._clause for word in span.words]
        if not self._situation.offered or not words or words[0] not in _AUXILIARIES:
            return False
        if _SEARCHING & {*words} or words[1:2] == ["there"]:
            return False
        if {"you", "i", "we"} & {*words}:
            return words[-1] in ("there", "here") or (
                "it" in words and any(x == MENTIONS for x, _ in self._found.values())
            )
        return True

    def _is_question(self) -> bool:
        """Whether the clause asks about a row, and wants nothing."""
        clause = self._clause
        opening = next(
            (span for span in clause if span.sense("question", VALUE, SLOT) or span.text in _WH),
            None,
        )
        if opening and opening.sense("question"):
            return not any(span.text in ("possible", "ok", "okay") for span in clause)
        if not clause or clause[0].text not in _AUXILIARIES:
            return False
        # "Is Amber Pepper cheap", or of a row on show, "is there parking".
        senses = [sense for span in clause[1:3] for sense in span.senses]
        about_search = any(
            span.text in ("you", "i", "we", "any", "one", "anything", "something")
            for span in clause
        )
        return any(
            (sense.slot == NAME and sense.value and not sense.weak and not about_search)
            or (
                self._situation.offered
                and sense.slot in self._domain.yes_no_slots
                and not about_search
            )
            for sense in senses
        )

    def _read_in_order(self, question: bool) -> None:
        """From left to right, as a "not" or an "otherwise" reaches only what follows it."""
        clause, values, content = self._clause, self._values, self._content
        negated = asking = fallback = False
        ruled_out = ""  # the slot whose values the current "not" is listing
        if question:
            content.cues.add("question")
        for at, span in enumerate(clause):
            item = self._found.get(at)
            if not item and at not in self._used and (value := values.at(at)):
                item = value.slot, value.value
            if item:
                if ruled_out not in ("", item[0]):  # "not too expensive Italian"
                    negated = negated and clause[at - 1].text in ("or", "nor")
                self._take(item, at, negated, question, fallback)
                ruled_out = item[0] if negated else ""
            elif at in self._used:
                continue
            elif sense := span.sense(ASKS):
                named = (
                    at + 1 < len(clause) and span.words[0] == "how" and clause[at + 1].sense(SLOT)
                )
                content.requested += [] if named else [sense.slot]  # "how much RAM" is no price
                asking = True
            elif span.sense(SLOT) and not values.describes_value(at):
                self._take_slot(at, negated, question, asking or _is_only_about_slots(clause))
            elif span.sense("not") or self._is_no_before_value(at):
                negated, ruled_out = True, ""
            elif span.text in (",", "and", "with", "in", "that") and negated:
                negated = not self._ends_negation(at)
            elif span.senses and (cue := span.senses[-1]).slot == "":
                asking = asking or cue.kind in ("ask", "count")
                fallback = fallback or cue.kind == "fallback"
                self._correcting = self._correcting or (
                    cue.kind in ("correction", "negate") and bool(content.stated)
                )
                content.cues.add(
                    "cancel" if negated and cue.kind in ("book", "choose") else cue.kind
                )

    def _is_no_before_value(self, at: int) -> bool:
        """ "No parking" rules something out; "no, thai" and a no to another value correct us."""
        clause, checked = self._clause, self._situation.checked
        if clause[at].text not in ("no", "neither") or at + 1 == len(clause):
            return False
        slot = clause[at + 1].sense(SLOT)
        if slot and slot.slot in self._domain.yes_no_slots:
            return True
        value = self._values.at(at + 1)
        if self._found.get(at + 1, ("",))[0] == MENTIONS:
            return True
        return bool(value and (at or not checked or (value.slot, value.value) in checked))

    def _ends_negation(self, at: int) -> bool:
        """It reaches one value, or a list of one slot's: "not red, green or blue"."""
        clause = self._clause
        earlier = [value for place in range(at) if (value := self._values.at(place))]
        if not earlier:
            said = any(span.sense(SLOT) for span in clause[:at]) or any(
                0 <= x < at for x in self._found
            )
            return clause[at].text == "," or said
        rest = clause[at + 1 :]
        next_value = self._values.at(at + 1) if rest else None
        in_a_list = clause[at].text == "and" or any(span.text in ("or", "nor") for span in rest)
        return not (next_value and next_value.slot == earlier[-1].slot and in_a_list)

    def _take(
        self, item: Constraint, at: int, negated: bool, question: bool, fallback: bool
    ) -> None:
        content, (slot, value), clause = self._content, item, self._clause
        if clause[at].misspelt:
            content.misspelt.add(item)
        if slot in (NAME, ROW):
            self._take_pointer(item, at, negated)
        elif question:
            content.questioned.append(item)
        elif negated and not fallback and slot != SORT:
            content.excluded += (
                [(slot, x) for x in values_in(value)] if isinstance(value, AnyOf) else [item]
            )
            if content.stated.get(slot) in (value, DONTCARE):
                del content.stated[slot]
        elif (self._correcting and not fallback) or content.stated.get(slot, DONTCARE) == DONTCARE:
            content.stated[slot] = value
            self._correcting = self._correcting and not any(x.text == "or" for x in clause[at:])
        elif not fallback and slot != SORT:
            content.stated[slot] = self._both(slot, content.stated[slot], value, at)

    def _both(self, slot: str, first: str, second: str, at: int) -> str:
        if isinstance(first, Between) or isinstance(second, Between):
            bounds = (getattr(x, "bounds", ()) for x in (first, second))
            return Between(bound for own in bounds for bound in own)
        either = any(span.text == "or" for span in self._clause[max(0, at - 3) : at + 4])
        several = slot == MENTIONS or self._domain.table.columns[slot].type == ColumnType.TAGS
        kind = (
            AllOf
            if several
            and not either
            and not isinstance(first, AnyOf)
            and not isinstance(second, AnyOf)
            else AnyOf
        )
        return kind.of((*values_in(first), *values_in(second)))

    def _take_pointer(self, item: Constraint, at: int, negated: bool) -> None:
        """In "the Rusty Pear is too far", the row is being turned down."""
        clause, content = self._clause, self._content
        rest = []
        for span in clause[at + 1 : at + 5]:
            if span.text in (",", "and", "or") or (span.sense(VALUE) and not span.sense(DEGREE)):
                break
            rest += span.words
        complaint = any(
            x in ("is", "was", "looks", "sounds", "seems", "are") for x in rest
        ) and any(x in _COMPLAINTS for x in rest)
        than = at and "than" in [span.text for span in clause[max(0, at - 2) : at]]
        relative = [
            (s, v.bounds[0][0])
            for s, v in content.stated.items()
            if isinstance(v, Between) and v.bounds[0][1] == IN_HAND
        ]
        if than and relative and item[0] == NAME and not content.pointed:  # "lighter than the XPS"
            slot, sign = relative[-1]
            content.stated[slot] = Between([(sign, f"@{item[1]}")])
        else:
            (content.excluded if negated or complaint else content.pointed).append(item)

    def _take_slot(self, at: int, negated: bool, question: bool, asking: bool) -> None:
        content, domain, clause = self._content, self._domain, self._clause
        slots = self._slots_meant(at)
        slot, column = slots[0], domain.table.columns.get(slots[0])
        wanting = (
            not asking
            and any(
                x.text in ("with", "has", "have", "in", "is")
                for x in clause[max(0, at - 2) : at + 1]
            )
        ) or ("stock" in clause[at].text and not asking)
        if slot in domain.yes_no_slots:
            if question:
                content.questioned.append((slot, "1"))
            else:
                content.stated[slot] = "0" if negated else "1"
        elif column and wanting and not question and "none" in column.values:  # "with airbags"
            if negated:
                content.stated[slot] = "none"
            else:
                content.excluded.append((slot, "none"))
        elif (
            column
            and column.type == ColumnType.NUMBER
            and "stock" in slot
            and "instock" in "".join(x.text for x in clause)
            and "count" not in content.cues
        ):
            (content.questioned.append if question else lambda x: content.stated.update([x]))(
                (slot, Between([("<=" if negated else ">", "0")]))
            )
        elif negated or slot not in domain.requestable:
            return
        elif (
            column
            and column.type in (ColumnType.TEXT, ColumnType.CODE)
            and slot != NAME
            and slot not in domain.values
        ):
            (
                content.requested
                if asking or question or not self._found
                else self._maybe_requested
            ).extend(slots)
        elif asking or question or content.requested or (content.pointed and slot != NAME):
            self._maybe_requested += slots

    def _slots_meant(self, at: int) -> list[str]:
        """Of the slots that share a word, those with the most of their words in the clause."""
        columns, senses = (
            self._domain.table.columns,
            [x for x in self._clause[at].senses if x.kind == SLOT],
        )
        if len(senses) == 1 or senses[0].value == "own":
            return [senses[0].slot]
        said = {word for span in self._clause for word in span.words}
        shared = {
            x.slot: len(said & label_words(columns[x.slot].heading)) if x.slot in columns else 0
            for x in senses
        }
        best = [slot for slot in shared if shared[slot] == max(shared.values())]
        return (
            best[:3]
            if max(shared.values()) or len({columns[x].type for x in best if x in columns}) == 1
            else best[:1]
        )

    def _join_to_earlier_wishes(self, spans: list[Span]) -> None:
        """ "Or HP too" widens the wish in force, and "also a pool" adds a tag to it."""
        texts, content = [span.text for span in spans if span.text.isalnum()], self._content
        either = texts[:1] == ["or"]
        also = texts[-1:] == ["too"] or "also" in content.cues
        also = also and not content.requested and THING not in content.cues  # "also the address"
        for slot, value in content.stated.items() if either or also or texts[:1] == ["and"] else ():
            column = self._domain.table.columns.get(slot)
            several = slot == MENTIONS or bool(column and column.type == ColumnType.TAGS)
            listed = bool(column and column.type != ColumnType.YES_NO)
            if value == DONTCARE or isinstance(value, Between):
                continue
            if several and not either and not isinstance(value, AnyOf):
                content.stated[slot] = AllOf((IN_FORCE, *values_in(value)))
            elif (several or listed) and (either or also):
                content.stated[slot] = AnyOf((IN_FORCE, *values_in(value)))


def _clauses(spans: list[Span]) -> Iterator[list[Span]]:
    clause: list[Span] = []
    for span in spans:
        if (
            span.text in SENTENCE_ENDS
            or span.text in _BREAKS
            or (span.sense("question") and clause and clause[-1].text in (",", "and"))
        ):
            yield clause
            clause = []
        if span.text not in SENTENCE_ENDS and span.text not in _BREAKS:
            clause.append(span)
    yield clause


def _is_a_word(clause: list[Span], quantity: Quantity, values: Values, asked: str | None) -> bool:
    """The "one" of "a cheap one" is no number, nor the 2 of a value or a code."""
    at, end = quantity.start, quantity.end
    if end == at + 1 and values.at(at):
        return True
    counted = end < len(clause) and (clause[end].sense(SLOT) or clause[end].text in COUNTED)
    alone = all(span.text in (",", "please", "only", "1", "one") for span in clause) or (
        at and clause[at - 1].text in ("for", "least", "than", "at")
    )
    return clause[at].words == ["one"] and end == at + 1 and not (counted or alone)


def _spoken(clause: list[Span], places: Iterable[int]) -> str:
    words = " ".join(word for at in places for word in clause[at].words)
    return re.sub(r"(?<=[£$€¥₹]) | (?=%|k\b|[ap]m\b)", "", words)


def _is_only_about_slots(clause: list[Span]) -> bool:
    """ "And the area?" asks for it; "klingon food" names a value that the domain lacks."""
    return len(clause) <= 4 and all(
        span.senses or span.text in EVERYDAY or span.text == "," for span in clause
    )
