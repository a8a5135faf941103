"""What the system says in one turn."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

from gpdial.dialogue.acts import Act, NBest
from gpdial.dialogue.answers import Answer, Kind
from gpdial.dialogue.belief import Belief
from gpdial.language.generation.choices import short_answers
from gpdial.policy.base import Decision, Estimate

from .pipeline import Pipeline

SHOWN_VALUES = 4
_CARRIED = ("shown", "matches", "wishes", "unheard", "choices", "booking", "handover")


@dataclass
class Reply:
    """Its words and its estimates are worked out when first read."""

    domain: str | None  # None until the user has chosen among several
    decision: Decision
    answer: Answer = field(repr=False)
    wording: Callable[[], str] = field(repr=False)
    heard: NBest = ()
    belief: Belief | None = field(default=None, repr=False)
    pipeline: Pipeline | None = field(default=None, repr=False)
    first: "Reply | None" = field(default=None, repr=False)  # if one turn spoke of two domains
    # The probability of the policy's choice, if it made one and can tell.
    probability: Callable[[], float | None] = field(default=lambda: None, repr=False)

    def after(self, first: "Reply") -> "Reply":
        return replace(self, first=first, wording=lambda: f"{first.text}\n{self.text}")

    @property
    def act(self) -> Act:
        return self.decision.act

    @property
    def action(self) -> str | None:
        """The summary action, if the policy chose one."""
        return self.decision.action

    @property
    def ended(self) -> bool:
        return self.act.type == "bye"

    @cached_property
    def text(self) -> str:
        return self.wording()

    @property
    def shown(self) -> list[dict[str, str]]:
        """The rows that it presents or speaks of, each by the table's headings."""
        rows = self.answer.shown
        own = [self.pipeline.domain.table.cells(row) for row in rows] if self.pipeline else []
        return self.first.shown + own if self.first else own

    @property
    def matches(self) -> int | None:
        """How many rows fit the wishes. None until there is a domain."""
        if not self.pipeline:
            return None
        return self.belief.matches.size if self.belief else self.pipeline.domain.size

    @property
    def wishes(self) -> list[str]:
        if not self.belief or not self.pipeline:
            return []
        return self.pipeline.english.phrases.wishes(self.belief.wishes, self.belief.order)

    @property
    def unheard(self) -> list[str]:
        return [*(self.first.unheard if self.first else ()), *self.answer.unheard]

    @property
    def choices(self) -> list[str]:
        if not self.pipeline:
            return []
        return short_answers(self.pipeline.english.phrases, self.answer.parts[-1], self.belief)

    @property
    def booking(self) -> dict[str, Any] | None:
        """The reference, row and fields, on the turn that makes a booking."""
        return self.answer.booking

    @property
    def handover(self) -> bool:
        """The user has asked for a person."""
        return self.answer.kind == Kind.HAND_OVER

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The mean and deviation of each allowed action. Rules have none."""
        return self.decision.estimates()

    def as_dict(self, details: bool = False) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "domain": self.domain,
            "system_act": str(self.act),
            "text": self.text,
            **{key: getattr(self, key) for key in _CARRIED},
        }
        if details:
            belief = self.belief
            slots = {
                slot: dict(islice(heard.values.items(), SHOWN_VALUES))
                for slot, heard in (belief.slots.items() if belief else ())
                if heard.values or (belief and slot in belief.domain.constraint_slots)
            }
            shown |= {
                "action": self.action,
                "heard": [(str(act), confidence) for act, confidence in self.heard],
                "belief": slots,
                "excluded": list(belief.excluded) if belief else [],
                "estimates": {
                    action: estimate._asdict() for action, estimate in self.estimates.items()
                },
            }
        return shown
