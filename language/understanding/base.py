"""The interface that every parser implements, and what holds for any text from a user."""

import re
from abc import ABC, abstractmethod

from gpdial.dialogue.acts import USER_ACT_TYPES, Act, Item, NBest, parse_act
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.domain import Domain
from gpdial.ontology.fields import FIELD
from gpdial.support.errors import InputError

MAX_CHARACTERS = 2000
_DETAIL = re.compile(rf'\b({FIELD}\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*+)"|([^,]*))', re.I | re.S)


class Parser(ABC):
    """Turns text into scored acts in one domain. It holds nothing about any one dialogue."""

    slow = False  # it waits for another program, so a server answers others meanwhile

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def parse(self, text: str, question: Act) -> NBest:
        """Pairs of an act and its confidence. `question` is the system act that `text` answers.

        What the confidences leave of 1 goes to `null()`.
        """


def typed_act(text: str) -> Act | None:
    """The act, if `text` is one written out, such as `inform(food=thai)`."""
    act = parse_act(text)
    if act.type not in USER_ACT_TYPES or not text.lstrip().lower().startswith(f"{act.type}("):
        return None
    # An act's values are in lower case, but a name or a note must reach a booking as it was given.
    spellings: dict[Item, str] = {}
    for slot, quoted, plain in _DETAIL.findall(text.rstrip().removesuffix(")")):
        given = " ".join((re.sub(r'\\(["\\])', r"\1", quoted) or plain.strip("' ")).split())
        spellings[slot.lower(), normalise(given)] = given
    return act._replace(items=tuple((x[0], spellings.get(x, x[1])) for x in act.items))


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"An utterance must be text, not {text!r:.80}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An utterance may have at most {MAX_CHARACTERS} characters.")
