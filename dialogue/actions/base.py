"""What a summary action is, and what a mask over them must do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gpdial.dialogue.belief import Belief
from gpdial.support.settings import Count, Settings, Whole


@dataclass(frozen=True)
class SummarySettings(Settings):
    inform_mask: bool = True
    request_mask: bool = True
    bye_mask: bool = True  # when off, the system may hang up at any time (quirk Q1)
    inform_count_accepted: Whole = 4
    max_inform_slots: Count = 5
    use_confreq: bool = False


class SummaryAction(NamedTuple):
    kind: str
    slots: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return "_".join((self.kind, *self.slots))


class Mask(ABC):
    """Says which of a domain's summary actions may be taken."""

    # Whether it is for people: an offer then answers what was asked with it, and rules obey it.
    forthcoming = False
    lists = False  # whether its actions are a catalogue's, which show several rows at once

    def __init__(self, actions: Sequence[SummaryAction], settings: SummarySettings) -> None:
        self.settings = settings
        self.number = {(kind, *slots): number for number, (kind, slots) in enumerate(actions)}

    @abstractmethod
    def allowed(self, belief: Belief) -> list[int]:
        """The numbers of the actions, in order. There is always one."""
