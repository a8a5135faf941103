"""A domain and the queries on it. A set of rows is a bitset, so a query is a few ANDs."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .words import DomainWords

NAME = "name"
DONTCARE = "dontcare"
UNKNOWN = "not available"
NOTHING = "none"  # `name=none` says that nothing matches

Entity = Mapping[str, str | None]
Constraint = tuple[str, str]
Constraints = tuple[Constraint, ...]


def normalise(value: str) -> str:
    """The one spelling under which a value is compared."""
    return " ".join(unicodedata.normalize("NFC", value).split()).strip("' ").lower()


class Matches(NamedTuple):
    rows: int  # bit i is set if entity i matches
    size: int
    discriminable: bool  # another question could tell the matches apart


def members(rows: int) -> Iterator[int]:
    """The rows of a bitset, in table order."""
    while rows:
        lowest = rows & -rows
        yield lowest.bit_length() - 1
        rows ^= lowest


class Domain:
    """A table of entities and what may be said about them.

    `values` lists the values of each informable slot, `name` among them. The system asks about
    `constraint_slots`, and the user about `requestable` ones. Informable cells are normalised.
    """

    def __init__(
        self,
        name: str,
        entity_type: str,
        values: Mapping[str, Sequence[str]],
        constraint_slots: Sequence[str],
        requestable: Sequence[str],
        entities: Sequence[Entity],
        words: DomainWords | None = None,
    ) -> None:
        self.name = name
        self.entity_type = entity_type
        self.values = {slot: tuple(listed) for slot, listed in values.items()}
        self.constraint_slots = tuple(sorted(constraint_slots))
        self.requestable = tuple(requestable)
        self.entities = tuple(entities)
        self.words = words or DomainWords()
        self.yes_no_slots = {slot for slot in values if set(values[slot]) == {"0", "1"}}
        self.choices = {slot: (*listed, DONTCARE) for slot, listed in values.items()}
        self.position = {
            slot: {value: index for index, value in enumerate(choices)}
            for slot, choices in self.choices.items()
        }
        self.named: dict[str | None, list[Entity]] = {}
        for entity in self.entities:
            self.named.setdefault(entity[NAME], []).append(entity)
        # PyDial holds that a price, like a name, is no way to tell matches apart.
        self._telling_slots = [slot for slot in values if slot not in (NAME, "price")]
        self._codes: dict[str, NDArray[np.int64]] = {}
        self.cache_size = 2**28 // (len(entities) + 2**13)  # about 32 MB at any size of table
        self.rows_with = lru_cache(self.cache_size)(self._rows_with)
        self.search = lru_cache(self.cache_size)(self._search)

    def __repr__(self) -> str:
        return f"<Domain {self.name}: {len(self.entities)} entities>"

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything a policy can depend on; a new phone number leaves it alone."""
        slots = sorted(self.values)
        cells = [[entity[slot] for slot in slots] for entity in self.entities]
        content = [self.values, self.constraint_slots, self.requestable, cells]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]

    def searchable(self, constraints: Iterable[Constraint]) -> Constraints:
        """Those that give one of this domain's constraint slots one of its values."""
        return tuple(
            (slot, value)
            for slot, value in dict.fromkeys(constraints)
            if slot in self.constraint_slots and value != DONTCARE and value in self.position[slot]
        )

    def codes(self, slot: str) -> NDArray[np.int64]:
        """Each row's value as its position in the ontology, or -1 where it is unknown."""
        if slot not in self._codes:
            position = self.position[slot]
            cells = [position.get(entity[slot] or UNKNOWN, -1) for entity in self.entities]
            self._codes[slot] = np.array(cells, dtype=np.int64)
        return self._codes[slot]

    def _rows_with(self, slot: str, value: str | None) -> int:
        code = -1 if value in (None, "", UNKNOWN) else self.position[slot].get(value or "", -2)
        bits = np.packbits(self.codes(slot) == code, bitorder="little")
        return int.from_bytes(bits.tobytes(), "little")

    def _search(self, constraints: Constraints, excluded: Constraints = ()) -> Matches:
        rows = (1 << len(self.entities)) - 1
        indifferent = []
        for slot, value in constraints:
            if value == DONTCARE:
                indifferent.append(slot)
            else:
                rows &= self.rows_with(slot, value)
        for slot, value in excluded:
            rows &= ~self.rows_with(slot, value)
        size = rows.bit_count()
        if size > 1:
            first = self.entities[(rows & -rows).bit_length() - 1]
            for slot in self._telling_slots:
                if slot not in indifferent and rows & self.rows_with(slot, first[slot]) != rows:
                    return Matches(rows, size, True)
        return Matches(rows, size, False)
