"""The built-in parser: rules over the phrases that the lexicon finds."""

from gpdial.dialogue.acts import NULL, TYPE, Act, Item, NBest
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.ontology.domain import DONTCARE, NOTHING, Constraint, Domain
from gpdial.ontology.table import NAME
from gpdial.support.parts import Seam

from .base import Parser, check_length, typed_act
from .clauses import ClauseReader, Content
from .lexicon import THING, Lexicon

MISSPELT = 0.58  # the confidence of a reading with a corrected typo: low enough to confirm


class RuleParser(Parser):
    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        self.lexicon = Lexicon(domain)

    def parse(self, text: str, question: Act) -> NBest:
        check_length(text)
        if act := typed_act(text):
            return [(act, 1.0)]
        checked = [(s, v) for s, v in question.items if v is not None and question.type != "inform"]
        asked = asked_slot(question) or next((slot for slot, _ in checked), None)
        reader = ClauseReader(self.domain, asked, checked, _is_offer(question))
        content = reader.read(self.lexicon.spot(text))
        self._answer_in_context(content, question, asked, checked)
        best = self._act(content, question)
        # An exclusion cannot be confirmed, so only a misspelt wish is held in doubt.
        doubted = [slot for slot, value in content.misspelt if content.stated.get(slot) == value]
        if not doubted:
            return [(best, 1.0)]
        for slot in doubted:
            del content.stated[slot]
        return [(best, MISSPELT), (self._act(content, question), round(1 - MISSPELT, 6))]

    def _answer_in_context(
        self, content: Content, question: Act, asked: str | None, checked: list[Constraint]
    ) -> None:
        cues = content.cues
        if asked is None or asked in content.stated:
            return
        if question.type == "select" and cues & {"former", "latter"}:
            content.stated[asked] = checked[-1 if "latter" in cues else 0][1]
        elif question.type == "request" and asked in self.domain.yes_no_slots:
            if cues & {"affirm", "negate"} and not cues & {"bye"}:
                content.stated[asked] = "0" if "negate" in cues else "1"
        elif question.type == "request" and asked not in self.domain.constraint_slots:
            # "Would you like the address?"
            if "affirm" in cues and asked in self.domain.requestable:
                content.requested.insert(0, asked)
        elif question.type == "request":
            more = content.stated or content.excluded or content.requested
            if "negate" in cues and not more and not cues & {"bye", "thankyou"}:
                content.stated[asked] = DONTCARE  # no preference
        elif question.type == "confirm" and "ack" in cues and "negate" not in cues:
            cues.add("affirm")

    def _act(self, content: Content, question: Act) -> Act:
        cues, excluded = content.cues, tuple(content.excluded)
        stated: tuple[Item, ...] = tuple(content.stated.items())
        requested = tuple((slot, None) for slot in content.requested)
        offered = _is_offer(question)
        if "restart" in cues:
            return Act("restart", stated, excluded)
        if content.questioned and not (stated or requested or excluded):
            return Act("confirm", tuple(content.questioned))
        if requested or content.questioned:
            questioned = tuple((slot, None) for slot, _ in content.questioned)
            return Act("request", tuple(dict.fromkeys(stated + requested + questioned)), excluded)
        answer = next((cue for cue in ("negate", "affirm") if cue in cues), None)
        if stated or excluded:
            if "reqalts" in cues:
                return Act("reqalts", stated, excluded)
            return Act(
                answer if answer and question.type == "confirm" else "inform", stated, excluded
            )
        if "bye" in cues:
            return Act("bye")
        if "reqalts" in cues or (answer == "negate" and offered and "thankyou" not in cues):
            return Act("reqalts")
        if answer:
            return Act(answer)
        if "describe" in cues:
            return Act("request", ((NAME, None),))
        if "indifferent" in cues:
            return Act("inform", (("", DONTCARE),))
        for cue in ("repeat", "help", "thankyou"):
            if cue in cues:
                return Act(cue)
        if THING in cues:
            return Act("inform", ((TYPE, self.domain.entity_type),))
        return next((Act(cue) for cue in ("hello", "ack") if cue in cues), NULL)


def _is_offer(act: Act) -> bool:
    return act.named() not in (None, NOTHING)


PARSERS: Seam[Parser] = Seam(Parser, {"rules": RuleParser})
