"""The parsers that go by a short name."""

from gpdial.support.parts import Seam

from .base import Parser
from .llm.parser import LanguageModelParser
from .rules import RuleParser

PARSERS: Seam[Parser] = Seam(Parser, {"rules": RuleParser, "llm": LanguageModelParser})
