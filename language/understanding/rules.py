"""The built-in parser: rules over the phrases that the lexicon finds."""

import datetime
import re

from gpdial.dialogue.acts import (
    IN_HAND,
    REFERENCE,
    ROW,
    SAME,
    SORT,
    TYPE,
    UNHEARD,
    Act,
    Item,
    NBest,
)
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.language.words import ENGLISH, tokens
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.conditions import Between
from gpdial.ontology.domain import DONTCARE, NOTHING, Constraint, Domain
from gpdial.ontology.fields import FIELD
from gpdial.ontology.table import NAME
from gpdial.support.parts import Seam

from .base import Parser, check_length, typed_act
from .clauses import ClauseReader
from .content import Content
from .details import Details, take_name, take_texts, whole_answer
from .findings import Situation
from .lexicon import THING, Lexicon, Span
from .measures import Measures

MISSPELT = 0.58  # the confidence of a reading with a corrected typo: low enough to confirm
_ASKS = re.compile(
    r"(and |but |so )?(wh\w+|how|is|are|does|do|can (i|we|you (?!find|show|get))|will)\b"
    r"(?! (about|there|you have))"
)
_WITH_YES = frozenset((*ENGLISH["with_yes"].split(), *".,!"))
_SENTENCES = {
    kind: re.compile(rf"\b(?:{x})\b".replace("\n", "")) for kind, x in ENGLISH["sentences"].items()
}


class RuleParser(Parser):
    today = staticmethod(datetime.date.today)

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.lexicon = Lexicon(domain)
        self._measures = Measures(domain, lambda: self.today())

    def parse(self, text: str, question: Act) -> NBest:
        check_length(text)
        if act := typed_act(text):
            return [(act, 1.0)]
        said = " ".join(tokens(text))
        sentence = next((kind for kind, x in _SENTENCES.items() if x.search(said)), None)
        if sentence in ("handover", "identity", "bye"):
            return [(Act(sentence), 1.0)]
        content, details = self._read(text, question)
        own = any(slot.startswith("ref") for slot in self.domain.requestable)
        if sentence == "reference" and not (own or content.stated or details):
            return [(Act("request", ((REFERENCE, None),)), 1.0)]
        content.cues |= {sentence or ""}
        best = self._act(content, details, question, said)
        # An exclusion cannot be confirmed, so only a misspelt wish is held in doubt.
        doubted = [slot for slot, value in content.misspelt if content.stated.get(slot) == value]
        if not doubted:
            return [(best, 1.0)]
        for slot in doubted:
            del content.stated[slot]
        return [
            (best, MISSPELT),
            (self._act(content, details, question, said), round(1 - MISSPELT, 6)),
        ]

    def _read(self, text: str, question: Act) -> tuple[Content, dict[str, str]]:
        fields, today = self.domain.fields, self.today()
        booking = (
            any(slot.startswith(FIELD) for slot, _ in question.items) and question.type != "inform"
        )
        checked = [
            (s, v)
            for s, v in question.items
            if v is not None and question.type != "inform" and s != NAME and not booking
        ]
        asked = asked_slot(question) or next((slot for slot, _ in checked), None)
        texts, rest = take_texts(text, fields)
        spans = self.lexicon.spot(rest)
        spoken_of = booking or any(span.sense("book", "choose") for span in spans)
        if (
            texts and not spoken_of and "name" not in text.lower() and "@" not in text
        ):  # "under Smith"
            texts, spans = {}, self.lexicon.spot(text)
        details = Details(fields, asked, spoken_of, today)
        offered = bool(question.named()) or (question.type in ("select", "reqmore") and not checked)
        situation = Situation(None if booking else asked, checked, offered, booking, today)
        content = ClauseReader(self.domain, self._measures, details, situation).read(spans)
        wanted = next((x for x in fields if x.slot == asked and x.type == "text"), None)
        if (
            wanted
            and wanted.slot not in texts
            and "?" not in text
            and not details.found
            and (content.unheard or not content.cues - {THING, "degree"})
        ):
            return Content(), texts | {wanted.slot: whole_answer(text)}
        if spoken_of and question.type != "confirm" and "?" not in text:
            texts = take_name(text, content.unheard, fields) | texts
        self._answer_in_context(content, question, situation.asked, checked)
        if booking and question.type == "confirm" and not all(map(_goes_with_yes, spans)):
            content.cues -= {"affirm", "book", "choose"}  # "OK, let me think" books nothing
        return content, details.found | texts

    def _answer_in_context(
        self, content: Content, question: Act, asked: str | None, checked: list[Constraint]
    ) -> None:
        cues = content.cues
        if question.type == "confirm" and "ack" in cues and "negate" not in cues:
            cues.add("affirm")
        if asked is None or asked in content.stated:
            return
        places = [value for slot, value in content.pointed if slot == ROW]
        if question.type == "select" and places:
            content.stated[asked], content.pointed = checked[0 if places[0] == "1" else -1][1], []
        elif question.type == "request" and asked in self.domain.yes_no_slots:
            if cues & {"affirm", "negate"} and not cues & {"bye"}:
                content.stated[asked] = "0" if "negate" in cues else "1"
        elif question.type == "request" and asked not in self.domain.constraint_slots:
            # "Would you like the address?"
            if "affirm" in cues and asked in self.domain.requestable:
                content.requested.insert(0, asked)
        elif question.type == "request":
            more = content.stated or content.excluded or content.requested or content.unheard
            if "negate" in cues and not more and not cues & {"bye", "thankyou"}:
                content.stated[asked] = DONTCARE  # no preference

    def _act(self, content: Content, details: dict[str, str], question: Act, said: str) -> Act:
        wishes: list[Item] = [
            *content.pointed,
            *content.stated.items(),
            *((SAME, x) for x in content.same),
        ]
        kind, items = self._type(content, wishes, details, question, said)
        unheard = [
            (UNHEARD, phrase)
            for phrase in content.unheard
            if kind not in ("bye", "restart", "options")
        ]
        if kind == "null" and (unheard or details):
            asks = "question" in content.cues or _ASKS.match(said)
            kind = "confirm" if asks and not details else "inform"
        return Act(
            kind,
            tuple(dict.fromkeys([*items, *details.items(), *unheard])),
            tuple(content.excluded),
        )

    def _type(
        self,
        content: Content,
        wishes: list[Item],
        details: dict[str, str],
        question: Act,
        said: str,
    ) -> tuple[str, list[Item]]:
        """What the user is doing, and the items that go with it."""
        cues = content.cues
        requested: list[Item] = [(slot, None) for slot in content.requested]
        if "restart" in cues:
            return "restart", wishes
        if "describe" in cues and content.pointed and not requested:
            requested = [(NAME, None)]
        if kind := self._question_about_the_table(content, said):
            return kind, [*wishes, *content.questioned, *requested]
        if "cancel" in cues and not content.stated:
            return "cancel", []
        if "book" in cues or ("choose" in cues and not requested and "question" not in cues):
            return ("book" if "book" in cues else "choose"), [*wishes, *requested]
        if content.questioned and not (content.stated or requested or content.excluded):
            return "confirm", [*content.pointed, *content.questioned]
        if requested or content.questioned:
            return "request", [
                *wishes,
                *requested,
                *(
                    (slot, None)
                    for slot, _ in content.questioned
                    if slot in self.domain.requestable
                ),
            ]
        answer = next((cue for cue in ("negate", "affirm") if cue in cues), None)
        if wishes or content.excluded or details:
            if cues & {"reqalts", "list"} and not content.pointed and not details:
                return ("reqalts" if "reqalts" in cues else "list"), wishes
            if "question" in cues and content.unheard and not content.stated:
                return "confirm", wishes
            return (answer if answer and question.type == "confirm" else "inform"), wishes
        return self._bare_type(content, question, answer)

    def _question_about_the_table(self, content: Content, said: str) -> str | None:
        cues, columns = content.cues, self.domain.table.columns
        rows = [x for x in content.pointed if x != (ROW, "shown")]
        ranked = SORT in content.stated or any(
            isinstance(x, Between) and x.bounds[0][1] == IN_HAND
            for _, x in (*content.stated.items(), *content.questioned)
        )
        choosing = re.search(r"\bwhich (one |of |\w+ )?(is|has|costs|are|of|one)\b", said)
        if (
            "compare" in cues
            or (ranked and len(rows) > 1)
            or (ranked and choosing and (SORT not in content.stated or rows))
        ):
            return "compare"
        about_a_row = rows or re.search(r"\b(it|its|they|their|this|that one)\b", said)
        listed = [
            x
            for x in content.requested
            if x not in columns or columns[x].type not in (ColumnType.TEXT, ColumnType.CODE)
        ]
        if listed and not about_a_row and "options" in cues:
            return "options"
        if (
            "count" in cues
            and not content.requested
            and not (about_a_row and content.unheard)
            and not rows
        ):
            return "count"
        return None

    def _bare_type(
        self, content: Content, question: Act, answer: str | None
    ) -> tuple[str, list[Item]]:
        cues, offered = content.cues, question.named() not in (None, NOTHING)
        for cue in ("undo", "back", "list"):
            if cue in cues:
                return cue, []
        if "bye" in cues:
            return "bye", []
        if "reqalts" in cues or (answer == "negate" and offered and "thankyou" not in cues):
            return "reqalts", []
        if answer:
            return answer, []
        if "describe" in cues:
            return "request", [(NAME, None)]
        if "indifferent" in cues:
            return "inform", [("", DONTCARE)]
        for cue in ("repeat", "help", "thankyou"):
            if cue in cues:
                return cue, []
        if THING in cues:
            return "inform", [(TYPE, self.domain.entity_type)]
        return next(
            (cue for cue in ("hello", "ack") if cue in cues and not content.unheard), "null"
        ), []


def _goes_with_yes(span: Span) -> bool:
    polite = span.sense("affirm", "ack", "book", "choose", "thankyou", THING)
    return bool(polite) or all(word in _WITH_YES for word in span.words)


PARSERS: Seam[Parser] = Seam(Parser, {"rules": RuleParser})
