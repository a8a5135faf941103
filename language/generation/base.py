"""The interface that every wording implements."""

from abc import ABC, abstractmethod

from gpdial.dialogue.acts import Act
from gpdial.dialogue.answers import Answer, Kind, row_act
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain

_OF_ROWS = (Kind.LIST, Kind.MORE, Kind.BACK, Kind.DESCRIBE, Kind.FACTS, Kind.CHECK, Kind.COMPARE)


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

    def tell(self, answer: Answer, belief: Belief | None, heard: Act) -> str | None:
        """For a whole answer, such as a list or a read-back. None leaves it to built-in English."""
        if answer.kind == Kind.ASIDE:
            return self.aside(answer.act, belief, heard)
        if answer.kind in (Kind.SAY, Kind.NO_MORE) or (
            answer.kind in _OF_ROWS and len(answer.rows) == 1
        ):
            return self.words(answer.act, belief, heard)
        if answer.kind not in _OF_ROWS:
            return None
        acts = [row_act(self.domain, row, answer.slots) for row in answer.rows]
        return "\n".join(self.words(act, belief, heard) for act in acts)


class Passthrough(Wording):
    """The act itself."""

    def tell(self, answer: Answer, belief: Belief | None, heard: Act) -> str:
        return str(answer.act)

    def words(self, act: Act, belief: Belief | None, heard: Act) -> str:
        return str(act)
