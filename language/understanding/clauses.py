"""What the phrases of an utterance say about a domain's slots, clause by clause."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gpdial.language.words import EVERYDAY, SENTENCE_ENDS
from gpdial.ontology.domain import DONTCARE, Constraint, Domain
from gpdial.ontology.table import NAME

from .lexicon import ANYTHING, ASKS, NUMBER, SLOT, THING, VALUE, Sense, Span

NEAR = 3  # spans between a value and the slot's word that supports it
_BREAKS = ("but", "however", "though", "although", "just", "so", "because")
_WH = ("what", "which", "where", "how")
_LINKS = (
    ",", "and", "or", "the", "of", "a", "an", "about", "what", "which", "type", "kind", "sort",
    "its", "their",
)  # fmt: skip
_ENDS_OF_ANY = (
    "", ",", "is", "will", "would", "one", "1", "type", "kind", "ofthem", "really", "please",
    "works", "of", "are",
)  # fmt: skip


@dataclass
class Content:
    stated: dict[str, str] = field(default_factory=dict)
    excluded: list[Constraint] = field(default_factory=list)
    questioned: list[Constraint] = field(default_factory=list)  # "is it expensive?"
    requested: list[str] = field(default_factory=list)
    misspelt: set[Constraint] = field(default_factory=set)
    cues: set[str] = field(default_factory=set)


class ClauseReader:
    """Reads one utterance. `asked` is the slot that the system has just asked about, if any."""

    def __init__(
        self, domain: Domain, asked: str | None, checked: list[Constraint], offered: bool
    ) -> None:
        self._domain, self._asked, self._checked = domain, asked, checked
        self._offered = offered
        self._content = Content()
        self._maybe_requested: list[str] = []
        self._indifferent = self._correcting = False

    def read(self, spans: list[Span]) -> Content:
        content = self._content
        for clause in _clauses(spans):
            self._read_clause(clause)
        settled = {*content.stated, *(slot for slot, _ in content.excluded + content.questioned)}
        if self._indifferent and self._asked and self._asked not in settled:
            content.stated[self._asked] = DONTCARE
        elif self._indifferent and not settled:
            content.cues.add("indifferent")
        content.requested += [slot for slot in self._maybe_requested if slot not in settled]
        content.requested = list(dict.fromkeys(content.requested))
        return content

    def _read_clause(self, clause: list[Span]) -> None:
        used = self._read_indifference(clause)
        opening = next(
            (span for span in clause if span.sense("question", VALUE, SLOT) or span.text in _WH),
            None,
        )
        question = bool(opening and opening.sense("question")) and not _offers_choice(clause)
        question = question or self._asks_by_word_order(clause)
        negated = asking = fallback = False
        for at, span in enumerate(clause):
            if at in used:
                continue
            if value := self._value_at(clause, at):
                self._take_value(value, span, negated, question, fallback)
            elif span.sense(NUMBER) and self._take_number(clause, at):
                pass
            elif sense := span.sense(ASKS):
                self._content.requested.append(sense.slot)
            elif (sense := span.sense(SLOT)) and not self._describes_value(clause, at):
                self._take_slot(
                    sense.slot, negated, question, asking or _is_only_about_slots(clause)
                )
            elif span.sense("not") or self._is_no_before_value(clause, at):
                negated = True
            elif span.text in (",", "and", "with", "in", "that") and negated:
                negated = not self._ends_negation(clause, at)
            elif span.senses and (cue := span.senses[-1]).slot == "":
                asking = asking or cue.kind == "ask"
                fallback = fallback or cue.kind == "fallback"
                self._correcting = self._correcting or (
                    cue.kind in ("correction", "negate") and bool(self._content.stated)
                )
                self._content.cues.add(cue.kind)

    def _asks_by_word_order(self, clause: list[Span]) -> bool:
        """Such as "is the Copper Kettle cheap", or of a venue on offer, "is there parking"."""
        if not clause or clause[0].text not in ("is", "are", "does"):
            return False
        senses = [sense for span in clause[1:3] for sense in span.senses]
        return any(
            (sense.slot == NAME and sense.value)
            or (self._offered and sense.slot in self._domain.yes_no_slots)
            for sense in senses
        )

    def _read_indifference(self, clause: list[Span]) -> set[int]:
        """Find what does not matter, and give the places of the words that say so."""
        used: set[int] = set()
        for at, span in enumerate(clause):
            if sense := span.sense(ANYTHING):
                if not any(
                    self._value_at(clause, other, sense.slot) for other in range(len(clause))
                ):
                    self._content.stated.setdefault(sense.slot, DONTCARE)
                used.add(at)
            elif span.sense("indifferent", "unneeded", "any"):
                weak = span.sense("any")
                after = self._slots_from(clause, at, 1, 2 if weak else 5)
                places = after or ([] if weak else self._slots_from(clause, at, -1, 3))
                following = clause[at + 1].text if at + 1 < len(clause) else ""
                for place in places:
                    slot = self._constraint_slot(clause[place])
                    if slot and not (weak and slot in self._domain.yes_no_slots):
                        self._content.stated.setdefault(slot, DONTCARE)
                    if not weak or (slot and slot not in self._domain.yes_no_slots):
                        used.add(place)
                if not places and not span.sense("unneeded"):
                    self._indifferent |= not weak or (
                        following in _ENDS_OF_ANY and span.text != "all"
                    )
                used.add(at)
        return used

    def _slots_from(self, clause: list[Span], at: int, step: int, reach: int) -> list[int]:
        """The run of slots' words that starts within `reach` of `at`: "the area or the price"."""
        places: list[int] = []
        for place in range(at + step, len(clause) if step > 0 else -1, step):
            span = clause[place]
            if self._value_at(clause, place) or self._describes_value(clause, place):
                break
            if span.sense(SLOT) and (not places or self._constraint_slot(span)):
                places.append(place)
            elif (places and span.text not in _LINKS) or (
                not places
                and (abs(place - at) >= reach or span.text in (",", "and") or span.sense(THING))
            ):
                break
        return places

    def _constraint_slot(self, span: Span) -> str | None:
        slots = (sense.slot for sense in span.senses if sense.kind == SLOT)
        return next((slot for slot in slots if slot in self._domain.constraint_slots), None)

    def _value_at(self, clause: list[Span], at: int, of: str = "") -> Sense | None:
        """The value that a span stands for. The slots near it, or asked about, settle any doubt."""
        span = clause[at]
        values = [s for s in span.senses if s.kind == VALUE and of in ("", s.slot)]
        if not values:
            return None
        around = sorted(
            range(max(0, at - NEAR), min(len(clause), at + NEAR + 1)), key=lambda i: abs(i - at)
        )
        near = [s.slot for i in around if i != at for s in clause[i].senses if s.kind == SLOT]
        if (at and clause[at - 1].sense("naming")) or len(clause) == 1:
            near.append(NAME)
        for slot in near:
            for sense in values:
                if sense.slot == slot and (not sense.weak or self._stands_out(clause, at, slot)):
                    return sense
        short_answer = len([other for other in clause if other.text != ","]) <= 6
        alone = len(clause) == 1 and len(span.senses) == 1 and len(span.text) > 2
        for sense in values:
            if (sense.slot == self._asked or alone) and (
                not sense.weak or (short_answer and _can_answer(clause, at))
            ):
                return sense
        # A domain's type may be a value too: "a hotel" alone does not rule out a guesthouse.
        return (
            None if span.sense(THING) else next((sense for sense in values if not sense.weak), None)
        )

    def _stands_out(self, clause: list[Span], at: int, slot: str) -> bool:
        """Whether an everyday word is the likeliest value for the slot's word near it."""
        if slot == NAME:
            return not clause[at].sense("ack", "affirm", "negate", "bye", "thankyou", "hello")
        rivals = (s for other in clause for s in other.senses if s.kind == VALUE and s.slot == slot)
        return not any(not rival.weak for rival in rivals) and _can_answer(clause, at)

    def _describes_value(self, clause: list[Span], at: int) -> bool:
        """Whether a slot's word only goes with a value: "thai food", "a rating of 4"."""
        slots = {sense.slot for sense in clause[at].senses if sense.kind == SLOT}
        for other in range(max(0, at - 2), min(len(clause), at + NEAR + 1)) if slots else ():
            value = other != at and self._value_at(clause, other)
            if (value and value.slot in slots) or (
                clause[other].sense(NUMBER) and slots & self._domain.words.ranges.keys()
            ):
                return True
        return False

    def _is_no_before_value(self, clause: list[Span], at: int) -> bool:
        """ "No parking" rules something out; "no, thai" and a no to another value correct us."""
        if clause[at].text not in ("no", "neither") or at + 1 == len(clause):
            return False
        slot = clause[at + 1].sense(SLOT)
        if slot and slot.slot in self._domain.yes_no_slots:
            return True
        value = self._value_at(clause, at + 1)
        return bool(
            value and (at or not self._checked or (value.slot, value.value) in self._checked)
        )

    def _ends_negation(self, clause: list[Span], at: int) -> bool:
        """It reaches one value, or a list of one slot's: "not red, green or blue"."""
        earlier = [value for place in range(at) if (value := self._value_at(clause, place))]
        if not earlier:
            return clause[at].text == "," or any(span.sense(SLOT) for span in clause[:at])
        rest = clause[at + 1 :]
        next_value = self._value_at(clause, at + 1) if rest else None
        in_a_list = clause[at].text == "and" or any(span.text in ("or", "nor") for span in rest)
        return not (next_value and next_value.slot == earlier[-1].slot and in_a_list)

    def _take_value(
        self, sense: Sense, span: Span, negated: bool, question: bool, fallback: bool
    ) -> None:
        content, item = self._content, (sense.slot, sense.value)
        if span.misspelt:
            content.misspelt.add(item)
        if question and sense.slot != NAME:
            content.questioned.append(item)
        elif negated and not fallback:
            content.excluded.append(item)
            if content.stated.get(sense.slot) in (sense.value, DONTCARE):
                del content.stated[sense.slot]
        elif (self._correcting and not fallback) or content.stated.get(
            sense.slot, DONTCARE
        ) == DONTCARE:
            content.stated[sense.slot] = sense.value  # of "thai or greek", the first is tried first

    def _take_slot(self, slot: str, negated: bool, question: bool, asking: bool) -> None:
        content = self._content
        if slot in self._domain.yes_no_slots and slot in self._domain.constraint_slots:
            if question:
                content.questioned.append((slot, "1"))
            else:
                content.stated[slot] = "0" if negated else "1"
        elif negated or slot not in self._domain.requestable:
            return
        elif slot not in self._domain.values:
            content.requested.append(slot)
        elif asking or question or content.requested:
            self._maybe_requested.append(slot)

    def _take_number(self, clause: list[Span], at: int) -> bool:
        """A number picks its range, or after "under" or "over" rules some ranges out."""
        ranges = self._domain.words.ranges
        named = [
            s.slot for span in clause for s in span.senses if s.kind == SLOT and s.slot in ranges
        ]
        bound = next(
            (s for span in clause[max(0, at - 2) : at] if (s := span.sense("below", "above"))), None
        )
        prices = [slot for slot in ranges if "price" in slot or "cost" in slot] if bound else []
        slot = next((s for s in (*named, self._asked, *prices) if s in ranges), None)
        try:
            number = float(clause[at].text.replace(",", ""))
        except ValueError:
            return False
        if slot is None:
            return False
        bins = ranges[slot]
        nearest = min(bins, key=lambda value: max(bins[value][0] - number, number - bins[value][1]))
        fitting = [nearest]
        if bound:
            below = bound.kind == "below"
            fitting = [
                v for v, (low, high) in bins.items() if (low < number if below else high > number)
            ] or fitting
        if len(fitting) in (1, len(bins)):
            self._content.stated[slot] = fitting[0] if len(fitting) == 1 else DONTCARE
        else:
            self._content.excluded += [(slot, value) for value in bins if value not in fitting]
        return True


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


def _can_answer(clause: list[Span], at: int) -> bool:
    """Not the "a" of "a big one", nor the "one" of it."""
    text, following = clause[at].text, clause[at + 1 : at + 2]
    if text == "a":
        return (
            not following or following[0].text in (",", "please") or bool(following[0].sense(SLOT))
        )
    return (
        text != "1"
        or not at
        or bool(following and following[0].sense(SLOT))
        or clause[at - 1].text == ","
    )


def _is_only_about_slots(clause: list[Span]) -> bool:
    """ "And the area?" asks for it; "klingon food" names a value that the domain lacks."""
    return len(clause) <= 4 and all(
        span.senses or span.text in EVERYDAY or span.text == "," for span in clause
    )


def _offers_choice(clause: list[Span]) -> bool:
    """ "Is it possible to get thai food" is a wish."""
    return any(span.text in ("possible", "ok", "okay") for span in clause)
