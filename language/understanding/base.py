"""The interface that every parser implements, and what holds for any text from a user."""

from abc import ABC, abstractmethod

from gpdial.dialogue.acts import USER_ACT_TYPES, Act, NBest, parse_act
from gpdial.ontology.domain import Domain
from gpdial.support.errors import InputError

MAX_CHARACTERS = 2000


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
    return (
        act
        if act.type in USER_ACT_TYPES and text.lstrip().lower().startswith(f"{act.type}(")
        else None
    )


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"An utterance must be text, not {text!r:.80}.")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An utterance may have at most {MAX_CHARACTERS} characters.")
