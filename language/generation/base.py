"""The interface that every wording implements."""

from abc import ABC, abstractmethod

from gpdial.dialogue.acts import Act
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain


class Wording(ABC):
    """Turns system acts into text in one domain. It holds nothing about any one dialogue."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain

    @abstractmethod
    def words(self, act: Act, belief: Belief | None, heard: Act) -> str:
        """`heard` is the user's likeliest act. There is no belief before a policy's first turn."""

    def aside(self, act: Act, belief: Belief | None, heard: Act) -> str:
        """For a turn that no policy decided, such as a question asked again after a mumble."""
        return self.words(act, belief, heard)


class Passthrough(Wording):
    """English with the act itself."""

    def words(self, act: Act, belief: Belief | None, heard: Act) -> str:
        return str(act)
