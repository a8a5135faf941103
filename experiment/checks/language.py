"""The contracts of a parser and of a wording."""

from gpdial.conversation.hypotheses import check_slots, read_nbest
from gpdial.dialogue.acts import BYE, HELLO, NULL, REQMORE, Act, NBest
from gpdial.dialogue.belief import Belief
from gpdial.language.generation.base import Wording
from gpdial.language.generation.english import WORDINGS
from gpdial.language.understanding.base import Parser
from gpdial.language.understanding.built_in import PARSERS
from gpdial.ontology.domain import Domain
from gpdial.support.errors import InputError
from gpdial.support.parts import Choice

from .samples import BrokenContract, domain_for, require, require_repeatable, sample_dialogues


def check_parser(parser: Choice[Parser], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the parser is sound."""
    domain = domain_for(parser, domain)
    made, slot = PARSERS.make(parser, domain), domain.constraint_slots[0]
    value = domain.values[slot][0]
    texts = [
        "",
        "?",
        "yes",
        "no thanks",
        value,
        f"not {value}",
        f"what is the {slot}?",
        "é 1 " * 400,
    ]
    questions = [HELLO, Act("request", ((slot, None),)), Act("confirm", ((slot, value),))]

    def parse(case: tuple[str, Act]) -> NBest:
        try:
            check_slots(nbest := read_nbest(made.parse(*case)), domain)
        except InputError as error:
            raise BrokenContract(f"For {case[0]!r:.40}: {error}") from None
        require(sum(p for _, p in nbest) < 1 + 1e-6, "Confidences must sum to at most 1.")
        return nbest

    cases = [(text, question) for text in texts for question in questions]
    require_repeatable(parse, cases, "parse must depend only on the text and the question.")


def check_wording(wording: Choice[Wording], domain: Domain | None = None) -> None:
    """Raise AssertionError, with the reason, unless the wording is sound."""
    domain = domain_for(wording, domain)
    made = WORDINGS.make(wording, domain)
    cases: list[tuple[Act, Belief | None, Act]] = [
        (act, None, NULL) for act in (HELLO, REQMORE, BYE)
    ]
    for dialogue in sample_dialogues(domain):
        cases += [(x.reply, belief, x.user_act) for x, belief in dialogue if x.reply]

    def speak(case: tuple[Act, Belief | None, Act]) -> list[str]:
        texts = [made.words(*case), made.aside(*case)]
        for text in texts:
            require(
                isinstance(text, str) and text, f"{case[0]} must get some text, not {text!r:.80}."
            )
        return texts

    require_repeatable(speak, cases, "words must depend only on what it is given.")
