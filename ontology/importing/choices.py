"""What an owner decides about an import, in place of the guesses. An update remembers it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated

from gpdial.ontology.columns.column import ColumnType
from gpdial.support.errors import InputError, nearest
from gpdial.support.settings import Names, Settings, one_of

from .headings import same_heading

GUESS = "auto"
_TYPE_NAMES = {kind.value: kind.value for kind in ColumnType} | {"yesno": "yes/no", GUESS: GUESS}


@dataclass(frozen=True)
class Choices(Settings):
    """Columns go by their headings. None leaves a thing as it was, or else to a guess."""

    entity_type: str | None = None
    name_column: str | None = None
    asked: Names | None = None
    ignored: Names | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    table: str | None = None
    decimal: Annotated[str, one_of(".,")] | None = None
    dates: Annotated[str, one_of(("dmy", "mdy"))] | None = None
    booking: str | None = None

    def over(self, earlier: "Choices") -> "Choices":
        """These, and the earlier ones wherever these say nothing."""
        kept = {
            x.name: getattr(earlier, x.name) for x in fields(self) if getattr(self, x.name) is None
        }
        types = {
            heading: kind
            for heading, kind in earlier.types.items()
            if not any(same_heading(heading, other) for other in self.types)
        }
        return replace(self, **kept, types=types | dict(self.types))

    def among(self, headings: Collection[str]) -> "Choices":
        """Without those about columns that have gone."""

        def present(named: Collection[str]) -> tuple[str, ...]:
            return tuple(x for x in named if any(same_heading(x, heading) for heading in headings))

        return replace(
            self,
            name_column=self.name_column if present([self.name_column or ""]) else None,
            asked=None if self.asked is None else present(self.asked),
            ignored=None if self.ignored is None else present(self.ignored),
            types={heading: self.types[heading] for heading in present(self.types)},
        )


def read_types(given: Collection[str]) -> dict[str, str]:
    """From `HEADING=TYPE`."""
    types = {}
    for text in given:
        heading, equals, kind = (part.strip() for part in text.rpartition("="))
        if not equals or kind.lower() not in _TYPE_NAMES:
            raise InputError(f"--column {text} must be HEADING=TYPE. {nearest(kind, _TYPE_NAMES)}")
        types[heading] = _TYPE_NAMES[kind.lower()]
    return types
