"""The phrases of an utterance, and what each may mean."""

from dataclasses import dataclass
from typing import NamedTuple

VALUE, SLOT, ASKS, ANYTHING, THING, DEGREE = "value", "slot", "asks", "anything", "thing", "degree"


class Sense(NamedTuple):
    kind: str  # one of the constants above, or the name of a cue
    slot: str = ""
    value: str = ""
    weak: bool = False  # a value that is also an everyday word

    @property
    def is_clear_value(self) -> bool:
        return self.kind == VALUE and not self.weak


@dataclass(slots=True)
class Span:
    """A phrase or a lone word of an utterance, with what it may mean, likeliest first."""

    text: str  # its key in the lexicon
    words: list[str]  # as typed
    senses: list[Sense]
    misspelt: bool = False
    topic: bool = False  # it calls up the domain

    @property
    def has_clear_value(self) -> bool:
        return any(sense.is_clear_value for sense in self.senses)

    def sense(self, *kinds: str) -> Sense | None:
        """The likeliest of those of these kinds."""
        for sense in self.senses:
            if sense.kind in kinds:
                return sense
        return None
