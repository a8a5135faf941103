"""A domain's own words."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class DomainWords:
    topic: list[str] = field(default_factory=list)  # words that call the domain up
    slots: dict[str, dict[str, Any]] = field(default_factory=dict)
    synonyms: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by slot and value
    # The least and the most of each range.
    ranges: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    # How a value is written, by its normal form.
    spellings: dict[str, str] = field(default_factory=dict)
    booking: dict[str, str] = field(default_factory=dict)  # each field's type

    def under(self, others: "DomainWords") -> "DomainWords":
        """These, wherever the others say nothing. Bins and fields made by an import always hold."""
        slots = {
            x: self.slots.get(x, {}) | others.slots.get(x, {}) for x in self.slots | others.slots
        }
        return DomainWords(
            others.topic,
            slots,
            others.synonyms,
            others.ranges | self.ranges,
            self.spellings | others.spellings,
            self.booking or others.booking,
        )
