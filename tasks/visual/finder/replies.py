"""What a typed reply says. The built-in parser reads it, with each question as a slot."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from gpdial.dialogue.acts import UNHEARD, Act, Item
from gpdial.language.understanding.base import check_length
from gpdial.language.understanding.linking.candidates import Candidate, Clause, Match
from gpdial.language.understanding.rules import RuleParser
from gpdial.language.words import EVERYDAY, FUNCTION_WORDS, key, stems
from gpdial.ontology.conditions import values_in
from gpdial.ontology.domain import DONTCARE
from gpdial.ontology.table import NAME
from gpdial.tasks.visual.questions import Question

from .slots import A_PHOTO, domain_of, slots_of

YES, NO, UNSURE = "yes", "no", "not sure"
_VERDICTS = {"affirm": YES, "choose": YES, "negate": NO, "reqalts": NO}
_BEHIND = frozenset(("on", "against"))  # "on a red bed" is not the thing's colour
_ENDS_A_DENIAL = (",", "with", "on", "in")
_RESERVATION = re.compile(
    r"\b(?:but|(?:al)?though|however|except(?: for| that)?|apart from|other than"
    r"|(?:only|just)(?= (?:in|with|without|not|mine|it)\b))\b",
    re.IGNORECASE,
)
Options = frozenset[int]  # those that may be right. None of them means "I don't know"


@dataclass
class Reply:
    answers: dict[int, Options] = field(default_factory=dict)  # by the question's number
    denials: dict[int, Options] = field(default_factory=dict)
    verdict: str | None = None  # on a guess
    described: list[tuple[str, bool]] = field(default_factory=list)  # other words, and if they hold
    undo: bool = False


class ReplyReader:
    def __init__(self, questions: Sequence[Question]) -> None:
        self._slots = slots_of(questions)
        self._parser = RuleParser(domain_of(questions, self._slots))

    def read(self, text: str, asked: int | None) -> Reply:
        """With no question `asked`, it answers a guess."""
        check_length(text)
        agreed, *reserved = _RESERVATION.split(text, maxsplit=1)
        if asked is not None or not reserved or self._read(agreed, None).verdict != YES:
            return self._read(text, asked)
        # "Yes, but in blue" asks for another photo. A vaguer reservation only casts doubt on it.
        reply, difference = (
            self._read(f"{agreed} but {reserved[0]}", None),
            self._read(reserved[0], None),
        )
        differs = any(difference.answers.values()) or difference.denials or difference.described
        reply.verdict = NO if differs or NO in (reply.verdict, difference.verdict) else UNSURE
        return reply

    def _read(self, text: str, asked: int | None) -> Reply:
        put = Act("confirm", ((NAME, A_PHOTO),))
        if asked is not None:
            name, slot = list(self._slots.items())[asked]
            put = Act("request", ((name, None),))
            if named := [option for option, keys in enumerate(slot.keys) if key(text) in keys]:
                return self._with_implied(Reply({asked: frozenset(named[:1])}))
        heard = self._parser.hear(text, put)
        clauses = heard.utterance.clauses
        links = {x: 1.0 for clause in clauses for x in self._links(clause, asked)}
        (act, _), *_ = self._parser.readings(heard, links)[0]
        reply = Reply(self._options(act.items), self._options(act.excluded))
        reply.undo = act.type in ("undo", "back")
        if asked is None:
            reply.verdict = UNSURE if ("", DONTCARE) in act.items else _VERDICTS.get(act.type)
        telling = {word for slot, x in act.items if slot == UNHEARD and x for word in x.split()}
        if act.type == "null":  # such as "a top", whose words make no wish in a shop
            telling = set(heard.said.split()) - EVERYDAY
        reply.described = _descriptions(clauses, telling)
        return self._with_implied(reply)

    def _options(self, items: Iterable[Item]) -> dict[int, Options]:
        found: dict[int, Options] = {}
        for name, value in items:
            if value and (slot := self._slots.get(name)):
                own = frozenset(slot.values.index(x) for x in values_in(value) if x in slot.values)
                if own or value == DONTCARE:
                    found[slot.number] = own.union(found.get(slot.number, ()))
        return found

    def _links(self, clause: Clause, asked: int | None) -> Iterator[Candidate]:
        """The parser's own links are learnt from shoppers, and cannot tell two colours apart."""
        slots = self._slots
        known = [x for x in clause.candidates if x.target.slot in slots]
        named = [x for x in known if x.match in (Match.EXACT, Match.MISSPELT)]

        def says(words: Sequence[str], start: int, end: int | None) -> bool:
            said = _forms(x for span in clause.spans[max(0, start) : end] for x in span.words)
            return bool(words) and all(said & _forms([word]) for word in words)

        def claims(own: Candidate) -> tuple[bool, ...]:
            slot = slots[own.target.slot]
            before = {span.text for span in clause.spans[max(0, own.start - 2) : own.start]}
            starts = {x.start for x in named if x.target is own.target}
            return (
                says(slot.topic[-1:], own.start - 3, own.end + 1),
                "background" in slot.topic and bool(_BEHIND & before),
                slot.number == asked and all(x.start in starts for x in named),
            )

        headings = [
            x
            for x in known
            if x.match == Match.HEADING and says(slots[x.target.slot].topic, 0, None)
        ]
        yield from headings
        for start in dict.fromkeys(x.start for x in named):
            rivals = (x for x in named if x.start == start)
            best = max(rivals, key=lambda x: (claims(x), -slots[x.target.slot].number))
            # "Long" and "no" need their question, and the "no" of "no buttons" is taken.
            taken = any(x.start == best.end for x in headings)
            if "weak" not in best.notes or (any(claims(best)) and not taken):
                yield best

    def _with_implied(self, reply: Reply) -> Reply:
        """The colour "white" also answers "Is there white on it?". A white background does not."""
        earlier: set[str] = set()
        closed = {"".join(x.topic): x for x in self._slots.values() if x.yes_no}
        for slot in (x for x in self._slots.values() if not x.yes_no):
            if len(options := reply.answers.get(slot.number, ())) == 1:
                for name in (slot.keys[min(options)] - earlier) & closed.keys():
                    yes = frozenset([closed[name].values.index("1")])
                    reply.answers.setdefault(closed[name].number, yes)
            earlier = earlier.union(*slot.keys)
        return reply


def _forms(words: Iterable[str]) -> set[str]:
    return {form for word in words for form in (word, *stems(word))}


def _descriptions(clauses: Sequence[Clause], telling: set[str]) -> list[tuple[str, bool]]:
    """SigLIP ignores a "not", so each denial is kept apart. The rest is one sentence."""
    sure = [x for x in clauses if not any(span.sense("indifferent") for span in x.spans)]
    runs = [
        ([word for word, _ in run], holds)
        for clause in sure
        for holds, run in groupby(_marked(clause), lambda x: x[1])
    ]
    affirmed = [word for words, holds in runs if holds for word in words]
    parts = [(affirmed, True), *(run for run in runs if not run[1])]
    return [(" ".join(words), holds) for words, holds in parts if telling & {*words}][:4]


def _marked(clause: Clause) -> Iterator[tuple[str, bool]]:
    """Each word, and whether it is outside a denial."""
    holds, following = True, [*(span.text for span in clause.spans[1:]), ","]
    for span, after in zip(clause.spans, following):
        if span.sense("not") or (span.text == "no" and after not in {",", *FUNCTION_WORDS}):
            holds = False
        elif not span.sense("affirm", "negate"):
            holds |= span.text in _ENDS_A_DENIAL
            yield from ((word, holds) for word in span.words if word.isalnum())
