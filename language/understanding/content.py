"""What an utterance was found to say, before it is made into an act."""

from dataclasses import dataclass, field

from gpdial.ontology.domain import Constraint


@dataclass
class Content:
    stated: dict[str, str] = field(default_factory=dict)  # values and conditions, by slot
    excluded: list[Constraint] = field(default_factory=list)
    questioned: list[Constraint] = field(default_factory=list)  # "is it expensive?"
    requested: list[str] = field(default_factory=list)
    pointed: list[Constraint] = field(default_factory=list)  # names and places in the list
    same: list[str] = field(default_factory=list)  # "the same area"
    unheard: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)  # of a booking
    cues: set[str] = field(default_factory=set)
