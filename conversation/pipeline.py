"""The parts that a bot has for one domain."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from gpdial.dialogue.actions.masks import PoliteMask
from gpdial.dialogue.acts import NULL, Act, NBest
from gpdial.dialogue.answers import Answer
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.base import Tracker
from gpdial.language.generation.base import Wording
from gpdial.language.generation.english import English
from gpdial.language.understanding.base import Parser
from gpdial.language.understanding.lexicon import Lexicon
from gpdial.language.understanding.rules import RuleParser
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy
from gpdial.simulation.judge import Judge

from .hypotheses import fitted_to, read_nbest


@dataclass
class Pipeline:
    """Text goes through the parser, the tracker, the policy and the wording."""

    domain: Domain
    make_parser: Callable[[], Parser]  # slow for a large table, and needless for `hear`
    tracker: Tracker
    policy: Policy
    wording: Wording
    judge: Judge

    @cached_property
    def parser(self) -> Parser:
        return self.make_parser()

    @cached_property
    def lexicon(self) -> Lexicon:
        """For telling this domain from others, whatever its parser is."""
        return self.parser.lexicon if isinstance(self.parser, RuleParser) else Lexicon(self.domain)

    @cached_property
    def english(self) -> English:
        """For the answers that a custom wording has no words for."""
        return self.wording if isinstance(self.wording, English) else English(self.domain)

    @cached_property
    def personal(self) -> "Pipeline":
        """For adapting to one user, which is done with PyDial's actions."""
        listing = self.policy.actions.mask.lists
        return replace(self, policy=self.policy.masked_by(PoliteMask)) if listing else self

    def take_parser(self, other: "Pipeline") -> None:
        """Reuse that of a pipeline for the same table, if it has built one."""
        vars(self).update((x, vars(other)[x]) for x in ("parser", "lexicon") if x in vars(other))

    def tell(self, answer: Answer, belief: Belief | None, heard: Act) -> str:
        text = ""
        for part in answer.parts:
            words = self.wording.tell(part, belief, heard) or self.english.tell(part, belief, heard)
            gap = "\n" if "\n" in text else " "
            text = text + gap + words if text else words
            heard = NULL
        return text

    def understand(self, text: str, question: Act) -> NBest:
        nbest = self.parser.parse(text, question)
        if type(self.parser) is not RuleParser:
            return fitted_to(self.domain, read_nbest(nbest))
        return nbest
