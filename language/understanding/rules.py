"""The built-in parser. A learnt model links words to slots, and rules read the rest."""

import datetime
import math
import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import lru_cache

from gpdial.dialogue.acts import REFERENCE, ROW, Act, NBest
from gpdial.language.words import ENGLISH, key, tokens
from gpdial.ontology.columns.column import FREE_FORM
from gpdial.ontology.columns.words import comma_separated
from gpdial.ontology.domain import DONTCARE, Constraint, Domain
from gpdial.support.encoder import find_encoder

from .base import Parser, check_length, typed_act
from .clauses import ClauseReader
from .confidence import describe_turn
from .content import Content
from .details import take_name, take_texts, whole_answer
from .intents import act_of
from .lexicon import Lexicon
from .linking.candidates import Candidate, Match
from .linking.linker import Linker, Links, Utterance, likeliest_links
from .linking.model import CORE, SEMANTIC, SHIPPED, Model, load_model
from .situation import Situation, gist_of
from .spans import THING, Span

REMEMBERED = 2**13  # readings: people press the same buttons, and say the same short things
DOUBTED = 0.25  # a word that is this likely to mean a value is not looked for in the rows' texts
_WITH_YES = frozenset((*ENGLISH["with_yes"].split(), *".,!"))
_SHORT_ANSWERS = {
    key(x): plain for plain, own in ENGLISH["short_answers"].items() for x in comma_separated(own)
}
_SENTENCES = {
    kind: re.compile(rf"\b(?:{x})\b".replace("\n", "")) for kind, x in ENGLISH["sentences"].items()
}


@dataclass
class Heard:
    """An utterance with its candidates, before any is chosen."""

    text: str
    said: str  # its words, with spaces between
    sentence: str  # the kind of whole sentence that it is, if any
    question: Act
    situation: Situation
    texts: dict[str, str]  # booking details that keep their spelling
    utterance: Utterance


class RuleParser(Parser):
    """Its confidences sum to less than 1 by the chance that it missed part of the utterance.

    That casts no doubt on the part that it understood, so the rest does not go to `null()`.
    """

    today = staticmethod(datetime.date.today)

    def __init__(self, domain: Domain, model: Model | None = None) -> None:
        super().__init__(domain)
        self.lexicon, self._model = Lexicon(domain), model or load_model(SHIPPED)
        self._encoder = find_encoder()
        if self._encoder:
            domain.table.likeness.to("")  # so that no reply waits for the descriptions' vectors
        self._linker = Linker(domain, self.lexicon, self._model.ranks, self._encoder)
        self._remembered = lru_cache(REMEMBERED)(lambda text, asked, day: self.scored(text, asked))

    def parse(self, text: str, question: Act) -> NBest:
        check_length(text)
        return list(self._remembered(text, gist_of(question), self.today()))

    def scored(self, text: str, question: Act) -> NBest:
        """What `parse` gives, worked out afresh."""
        if act := typed_act(text):
            return [(act, 1.0)]
        heard, networks = self.hear(text, question), self._model.networks
        readings, features = self.readings(heard, heard.utterance.scores(networks))
        share, listed = readings[0][1], sum(p for _, p in readings)
        (sure,) = networks[SEMANTIC if self._encoder else CORE].probabilities([features])
        # The others keep their odds against the best.
        scale = min(sure / share, 1 / listed)
        return [(act, math.floor(p * scale * 1e4) / 1e4) for act, p in readings]

    def hear(self, text: str, question: Act) -> Heard:
        situation = Situation.after(question, self.today())
        closed = question.type == "confirm" or situation.asked in self.domain.yes_no_slots
        if closed and not situation.booking:
            text = _SHORT_ANSWERS.get(key(text), text)
        said = " ".join(tokens(text))
        sentence = next((kind for kind, x in _SENTENCES.items() if x.search(said)), "")
        texts, rest = take_texts(text, self.domain.fields)
        spans = self.lexicon.spot(rest)
        situation.talk_of_booking |= bool(self.domain.fields) and any(
            span.sense("book", "choose") for span in spans
        )
        if texts and not (situation.talk_of_booking or "name" in text.lower() or "@" in text):
            texts, spans = {}, self.lexicon.spot(text)  # "under Smith"
        utterance = self._linker.describe(text, spans, situation)
        return Heard(text, said, sentence, question, situation, texts, utterance)

    def readings(
        self, heard: Heard, scores: Mapping[Candidate, float]
    ) -> tuple[list[tuple[Act, float]], list[str]]:
        """The acts that the likeliest links make, and the features of the best."""
        scored = likeliest_links(heard.utterance.clauses, scores)
        likely = {x for x, p in scores.items() if x.match == Match.MEANING and p > DOUBTED}
        acts: dict[Act, float] = {}
        for links, p in scored:
            act = self._act(heard, links, likely)
            acts[act] = acts.get(act, 0.0) + p
        ranked = sorted(acts.items(), key=lambda item: -item[1])
        return ranked, describe_turn(*ranked[0], scored[0][0], scores, heard.situation, heard.said)

    def _act(self, heard: Heard, links: Links, likely: Set[Candidate]) -> Act:
        if heard.sentence in ("handover", "identity", "bye"):
            return Act(heard.sentence)
        content = self._read(heard, links, likely)
        own = any(slot.startswith("ref") for slot in self.domain.requestable)
        if heard.sentence == "reference" and not (own or content.stated or content.details):
            return Act("request", ((REFERENCE, None),))
        return act_of(content, heard.question, heard.said, self.domain)

    def _read(self, heard: Heard, links: Links, likely: Set[Candidate]) -> Content:
        text, question, situation, texts = heard.text, heard.question, heard.situation, heard.texts
        fields, clauses = self.domain.fields, heard.utterance.clauses
        content = ClauseReader(self.domain, situation, links, likely).read(clauses)
        wanted = next((x for x in fields if x.slot == situation.wanted and x.type == "text"), None)
        if (
            wanted
            and wanted.slot not in texts
            and "?" not in text
            and not content.details
            and (content.unheard or not content.cues - {THING, "degree"})
        ):
            return Content(details=texts | {wanted.slot: whole_answer(text)})
        if situation.talk_of_booking and question.type != "confirm" and "?" not in text:
            texts = take_name(text, content.unheard, fields) | texts
        content.details |= texts
        content.cues.add(heard.sentence)
        self._answer_in_context(content, question, situation.asked, situation.checked)
        if (
            situation.booking
            and question.type == "confirm"
            and not _is_plain_yes(self.lexicon.spot(text))
        ):
            content.cues -= {"affirm", "book", "choose"}  # "OK, let me think" books nothing
        return content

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
        elif question.type == "request" and self._is_only_told(asked):
            # "Would you like the address?"
            if "affirm" in cues and asked in self.domain.requestable:
                content.requested.insert(0, asked)
        elif question.type == "request":
            more = content.stated or content.excluded or content.requested or content.unheard
            declined = "no_wish" in cues or ("negate" in cues and not more)
            if declined and not cues & {"bye", "thankyou"}:
                content.stated[asked] = DONTCARE  # no preference

    def _is_only_told(self, slot: str) -> bool:
        column = self.domain.table.columns.get(slot)
        searched = column and column.type not in FREE_FORM
        return not searched and slot not in self.domain.constraint_slots


def _is_plain_yes(spans: list[Span]) -> bool:
    return all(
        span.sense("affirm", "ack", "book", "choose", "thankyou", THING)
        or _WITH_YES.issuperset(span.words)
        for span in spans
    )
