"""What the phrases of an utterance say about a domain's slots, clause by clause."""

import re
from collections.abc import Set
from itertools import takewhile

from gpdial.dialogue.acts import IN_FORCE, IN_HAND, ROW, SORT
from gpdial.language.glossary import label_words
from gpdial.language.words import ENGLISH, EVERYDAY
from gpdial.ontology.columns.column import FREE_FORM, ColumnType
from gpdial.ontology.conditions import AllOf, AnyOf, Between, values_in
from gpdial.ontology.domain import DONTCARE, MENTIONS, Constraint, Domain
from gpdial.ontology.table import NAME

from .asking import asks_about_a_row
from .content import Content
from .findings import Findings, spoken
from .linking.candidates import Candidate, Clause
from .linking.linker import Links
from .situation import Situation
from .spans import ASKS, DEGREE, SLOT, THING, VALUE, Span

_HAVING = frozenset(("with", "has", "have", "in", "is"))
# "Also" widens a wish only beside one of these. "I also want it cheap" is a new wish.
_ACCEPTING = frozenset(("too", "fine", "ok", "okay", "works", "work", "consider", "show", "take"))
_AFTER_OR = frozenset(
    ("a", "an", "any", "something", "anything", "else", "by", "from", "in", "with")
)
_REJECTION = re.compile(ENGLISH["scope"]["rejection"].replace("\n", ""))
_COMPLAINTS = ("too", "not", "isnt", "bad", "awful", "terrible", "out", "wrong")


class ClauseReader:
    """Reads one utterance."""

    def __init__(
        self, domain: Domain, situation: Situation, links: Links, likely: Set[Candidate]
    ) -> None:
        self._domain, self._situation, self._asked = domain, situation, situation.asked
        self._content = Content()
        self._findings = Findings(domain, situation, links, likely, self._content)
        self._maybe_requested: list[str] = []
        self._indifferent = self._correcting = False
        self._negation = 0  # the place of the latest "not"

    def read(self, clauses: list[Clause]) -> Content:
        content = self._content
        for clause in clauses:
            self._read_clause(clause)
        settled = {*content.stated, *(slot for slot, _ in content.excluded + content.questioned)}
        settled |= {slot for slot, source in self._domain.binned.items() if source in settled}
        if self._indifferent and self._asked and self._asked not in settled:
            content.stated[self._asked] = DONTCARE
        elif self._indifferent and not settled:
            content.cues.add("indifferent")
        content.requested += [slot for slot in self._maybe_requested if slot not in settled]
        content.requested = list(dict.fromkeys(content.requested))
        self._join_to_earlier_wishes([span for x in clauses for span in x.spans])
        return content

    def _read_clause(self, given: Clause) -> None:
        findings = self._findings
        findings.search(given)
        clause = findings.clause
        self._clause, self._values, self._found = clause, findings.values, findings.found
        self._indifferent |= findings.indifferent
        self._maybe_requested += findings.asked
        mentions = any(slot == MENTIONS for slot, _ in findings.found.values())
        self._read_in_order(
            asks_about_a_row(clause, self._domain, self._situation.offered, mentions)
        )

    def _read_in_order(self, question: bool) -> None:
        """From left to right, as a "not" or an "otherwise" reaches only what follows it."""
        clause, values, content = self._clause, self._values, self._content
        negated = asking = fallback = False
        self._rejecting: set[int] = set()
        ruled_out = ""  # the slot whose values the current "not" is listing
        if question:
            content.cues.add("question")
        for at, span in enumerate(clause):
            item = self._found.get(at)
            if not item and at not in self._findings.used and (value := values.at(at)):
                item = value.slot, value.value
            before = clause[at - 1]
            if item and at and before.sense("fallback") and before.words[-1] == "no":
                fallback = False  # in "if there is no Thai, then Greek", Greek is the wish
            elif item:
                if ruled_out not in ("", item[0]):  # "not too expensive Italian"
                    negated = negated and before.text in ("or", "nor")
                rejected = not (negated or question) and self._is_rejected(item[0], at)
                self._take(item, at, negated or rejected, question, fallback)
                ruled_out = item[0] if negated else ""
            elif at in self._findings.used or at in self._rejecting:
                continue
            elif sense := span.sense(ASKS):
                named = (
                    at + 1 < len(clause) and span.words[0] == "how" and clause[at + 1].sense(SLOT)
                )
                content.requested += [] if named else [sense.slot]  # "how much RAM" is no price
                asking = True
            elif span.sense(SLOT) and not values.describes_value(at):
                negative = negated or self._is_rejected("", at)
                self._take_slot(at, negative, question, asking or _is_only_about_slots(clause))
            elif span.sense("not") or self._is_no_before_value(at):
                negated, ruled_out, self._negation = True, "", at
            elif span.text in (",", "and", "with", "in", "that") and negated:
                negated = not self._ends_negation(at)
            elif cue := next((x for x in reversed(span.senses) if not x.slot), None):
                asking = asking or cue.kind in ("ask", "count")
                fallback = fallback or cue.kind == "fallback"
                self._correcting = self._correcting or (
                    cue.kind in ("correction", "negate") and bool(content.stated)
                )
                content.cues.add(
                    "cancel" if negated and cue.kind in ("book", "choose") else cue.kind
                )

    def _is_rejected(self, slot: str, at: int) -> bool:
        """ "Red or green won't do". The words that say so then have no other part."""
        clause, used, end = self._clause, self._findings.used, at + 1
        while end < len(clause) and (
            end in used
            or clause[end].sense(SLOT, THING)
            or clause[end].text in ("or", "and", "one", "ones")
            or ((value := self._values.at(end)) and value.slot == slot)
        ):
            end += 1
        rest = list(takewhile(lambda span: span.text != ",", clause[end:]))
        if not rest or not _REJECTION.fullmatch(" ".join(x for span in rest for x in span.words)):
            return False
        self._rejecting.update(range(end, end + len(rest)))
        return True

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
        if value and value.slot == NAME:
            return False
        return bool(value and (at or not checked or (value.slot, value.value) in checked))

    def _ends_negation(self, at: int) -> bool:
        """It reaches one value, or a list of one slot's: "not red, green or blue"."""
        clause = self._clause
        earlier = [
            value for place in range(self._negation, at) if (value := self._values.at(place))
        ]
        if not earlier:
            said = any(span.sense(SLOT) for span in clause[self._negation : at]) or any(
                self._negation <= x < at for x in self._found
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
            # "Not Thai either" also rules out what the system has just put to the user.
            if any(span.text == "either" for span in clause[at + 1 : at + 4]):
                content.excluded += [
                    x for x in self._situation.checked if x not in content.excluded
                ]
        elif self._is_alternative(slot, at):
            return
        elif (self._correcting and not fallback) or content.stated.get(slot, DONTCARE) == DONTCARE:
            content.stated[slot] = value
            self._correcting = self._correcting and not any(x.text == "or" for x in clause[at:])
        elif not fallback and slot != SORT:
            content.stated[slot] = self._both(slot, content.stated[slot], value, at)

    def _is_alternative(self, slot: str, at: int) -> bool:
        """In "red or waterproof", the second wish goes unheard: no search can join two columns so.

        Rows that meet the first wish are then right, whereas those that meet both are too few.
        """
        clause, found, used = self._clause, self._found, self._findings.used
        wished = {x for x, value in self._content.stated.items() if value != DONTCARE} - {SORT}
        start = at - 1
        while (
            start > 0 and start not in found and (start in used or clause[start].text in _AFTER_OR)
        ):
            start -= 1
        if start < 1 or clause[start].text != "or" or not wished or slot in (*wished, SORT):
            return False
        left = start - 1 - (clause[start - 1].text == ",")
        if not (left in used or self._values.at(left) or clause[left].sense(SLOT, THING)):
            return False  # what it is an alternative to was not understood
        end = at + 1
        while end in used and end not in found:
            end += 1
        self._content.unheard.append(spoken(clause, range(start, end)))
        return True

    def _both(self, slot: str, first: str, second: str, at: int) -> str:
        """One condition from two wishes about a slot."""
        if IN_HAND in first and not isinstance(second, Between):
            return second  # "more upmarket, so expensive"
        if isinstance(first, Between) or isinstance(second, Between):
            bounds = (getattr(x, "bounds", ()) for x in (first, second))
            return Between(bound for own in bounds for bound in own)
        either = any(span.text == "or" for span in self._clause[max(0, at - 3) : at + 4])
        several = slot == MENTIONS or self._domain.table.columns[slot].type == ColumnType.TAGS
        either = either or isinstance(first, AnyOf) or isinstance(second, AnyOf)
        kind = AllOf if several and not either else AnyOf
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
        """A slot's word with no value beside it wishes for such a thing, or asks for the cell."""
        content, domain, slots = self._content, self._domain, self._slots_meant(at)
        slot, column = slots[0], domain.table.columns.get(slots[0])
        near = [span.text for span in self._clause[max(0, at - 2) : at + 1]]
        kind = column.type if column else None
        if slot in domain.yes_no_slots:
            wish = slot, "0" if negated and not question and not self._is_absence(at, slot) else "1"
        elif (
            kind == ColumnType.NUMBER and "instock" in "".join(near) and "count" not in content.cues
        ):
            wish = slot, Between([("<=" if negated else ">", "0")])
        elif column and "none" in column.values and _HAVING & {*near} and not (asking or question):
            self._take((slot, "none"), at, not negated, False, False)  # "with airbags"
            return
        else:
            if not negated and slot in domain.requestable:
                told = kind in FREE_FORM and slot not in domain.values
                of_a_row = content.pointed and slot != NAME
                if told and (asking or question or not self._found):
                    content.requested += slots
                elif told or asking or question or content.requested or of_a_row:
                    self._maybe_requested += slots
            return
        if question:
            content.questioned.append(wish)
        elif negated or not self._is_alternative(slot, at):
            content.stated[slot] = wish[1]

    def _is_absence(self, at: int, slot: str) -> bool:
        """ "Without gluten" and "no delivery fee" want `Gluten free` and `Free delivery`."""
        column = self._domain.table.columns.get(slot)
        said = {word for span in self._clause[self._negation : at + 2] for word in span.words}
        absent = column and "free" in label_words(column.heading) and "free" not in said
        return bool(absent)

    def _slots_meant(self, at: int) -> list[str]:
        """Of the slots that share a word, those with the most of their words in the clause."""
        columns = self._domain.table.columns
        senses = [x for x in self._clause[at].senses if x.kind == SLOT]
        if len(senses) == 1 or senses[0].value == "own":
            return [senses[0].slot]
        said = {word for span in self._clause for word in span.words}
        shared = {
            x.slot: len(said & label_words(columns[x.slot].heading)) if x.slot in columns else 0
            for x in senses
        }
        best = [slot for slot in shared if shared[slot] == max(shared.values())]
        alike = len({columns[x].type for x in best if x in columns}) == 1
        return best[:3] if max(shared.values()) or alike else best[:1]

    def _join_to_earlier_wishes(self, spans: list[Span]) -> None:
        """ "Or HP too" widens the wish in force, and "also a pool" adds a tag to it."""
        texts, content = [span.text for span in spans if span.text.isalnum()], self._content
        either = texts[:1] == ["or"]
        also = texts[-1:] == ["too"] or "also" in content.cues
        also = also and not content.requested and THING not in content.cues  # "also the address"
        if not (either or also or texts[:1] == ["and"]):
            return
        for slot, value in content.stated.items():
            column = self._domain.table.columns.get(slot)
            several = slot == MENTIONS or bool(column and column.type == ColumnType.TAGS)
            listed = bool(column and column.type != ColumnType.YES_NO)
            if value == DONTCARE or isinstance(value, Between):
                continue
            if several and not either and not isinstance(value, AnyOf):
                content.stated[slot] = AllOf((IN_FORCE, *values_in(value)))
            elif (several or listed) and (either or (also and _ACCEPTING & {*texts})):
                content.stated[slot] = AnyOf((IN_FORCE, *values_in(value)))


def _is_only_about_slots(clause: list[Span]) -> bool:
    """ "And the area?" asks for it; "klingon food" names a value that the domain lacks."""
    return len(clause) <= 4 and all(
        span.senses or span.text in EVERYDAY or span.text == "," for span in clause
    )
