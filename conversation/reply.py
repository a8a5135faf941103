"""What the system says in one turn."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gpdial.dialogue.acts import Act, NBest
from gpdial.dialogue.belief import Belief
from gpdial.policy.base import Decision, Estimate

SHOWN_VALUES = 4


@dataclass
class Reply:
    """Its words and its estimates are worked out when first read."""

    domain: str | None  # None until the user has chosen among several
    decision: Decision
    wording: Callable[[], str] = field(repr=False)
    heard: NBest = ()
    belief: Belief | None = field(default=None, repr=False)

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

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The mean and deviation of each allowed action. Rules have none."""
        return self.decision.estimates()

    def as_dict(self, details: bool = False) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "domain": self.domain,
            "system_act": str(self.act),
            "text": self.text,
        }
        if details:
            belief = self.belief
            slots = (
                {
                    s: b.values
                    for s, b in belief.slots.items()
                    if b.values or s in belief.domain.constraint_slots
                }
                if belief
                else {}
            )
            shown |= {
                "action": self.action,
                "heard": [(str(act), confidence) for act, confidence in self.heard],
                "belief": {
                    slot: dict(list(values.items())[:SHOWN_VALUES])
                    for slot, values in slots.items()
                },
                "excluded": list(belief.excluded) if belief else [],
                "estimates": {
                    action: estimate._asdict() for action, estimate in self.estimates.items()
                },
            }
        return shown
