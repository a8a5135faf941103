"""A domain and the queries on it. A set of rows is a bitset, so a query is a few ANDs."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from operator import and_, or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .columns.column import Cells, ColumnType
from .columns.words import heading_says
from .conditions import LEVELS, AllOf, Condition, values_in
from .fields import Field, field_of
from .inferred import infer_table
from .table import NAME as NAME
from .table import ByName, Entities, Table, bitset, encoded, sample_of
from .table import Entity as Entity
from .words import DomainWords

DONTCARE = "dontcare"
UNKNOWN = "not available"
NOTHING = "none"  # `name=none` says that nothing matches
MENTIONS = "mentions"  # the pseudo-slot for words that a row has in any of its texts
LARGE = 100_000  # rows, past which they are not all kept as dictionaries

Constraint = tuple[str, str]  # a slot, and a value or a condition
Constraints = tuple[Constraint, ...]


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

    `table` has the cells as their owner sees them, and any of its columns can be searched. The
    rest is PyDial's view of it. `values` lists the values of each informable slot, `name` among
    them. The system asks about `constraint_slots`, and the user about `requestable` ones. In
    `entities`, informable cells are normalised.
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
        table: Table | None = None,
    ) -> None:
        self.name = name
        self.entity_type = entity_type
        self.values = {slot: tuple(listed) for slot, listed in values.items()}
        self.constraint_slots = tuple(sorted(constraint_slots))
        self.requestable = tuple(requestable)
        self.asks_freely = False  # nobody has chosen the questions, so a bot may learn others
        self.words = words or DomainWords()
        self._given, self._table = entities, table
        self.yes_no_slots = {
            slot for slot in values if len(values[slot]) == 2 and set(values[slot]) == {"0", "1"}
        }
        typed = table.columns.values() if table else ()
        self.yes_no_slots |= {x.slot for x in typed if x.type == ColumnType.YES_NO}
        self.tag_slots = {x.slot for x in typed if x.members and max(map(len, x.members)) > 1}
        self.choices = {slot: (*listed, DONTCARE) for slot, listed in values.items()}
        self.position = {
            slot: dict(zip(choices, range(len(choices)))) for slot, choices in self.choices.items()
        }
        # PyDial holds that a price, like a name, is no way to tell matches apart.
        self._telling_slots = [slot for slot in values if slot not in (NAME, "price")]
        self.slots = frozenset((*values, *requestable, MENTIONS))  # all that a wish can be about
        self._codes: dict[str, NDArray[np.int64]] = {}
        self.size = len(entities)
        self.every_row = (1 << self.size) - 1
        self.cache_size = 2**28 // (self.size + 2**13)  # about 32 MB at any size of table
        self.rows_with = lru_cache(self.cache_size, typed=True)(self._rows_with)
        self.search = lru_cache(self.cache_size)(self._search)

    def __repr__(self) -> str:
        return f"<Domain {self.name}: {self.size} entities>"

    @cached_property
    def entities(self) -> Sequence[Entity]:
        lazy = isinstance(self._given, Entities) and self.size > LARGE
        return self._given if lazy else tuple(self._given)

    @cached_property
    def named(self) -> Mapping[str | None, list[Entity]]:
        if isinstance(self.entities, Entities):
            return ByName(self.entities)
        named: dict[str | None, list[Entity]] = {}
        for entity in self.entities:
            named.setdefault(entity[NAME], []).append(entity)
        return named

    @cached_property
    def table(self) -> Table:
        """A domain that was not imported has its columns' types guessed."""
        if self._table:
            return self._table
        cells = {
            slot: self.cells(slot) for slot in dict.fromkeys((*self.requestable, *self.values))
        }
        return infer_table(cells, self.values, self.yes_no_slots, self.words.spellings)

    @property
    def fields(self) -> list[Field]:
        """What a booking needs. With none, nothing can be booked."""
        return [field_of(name, kind) for name, kind in self.words.booking.items()]

    @cached_property
    def binned(self) -> dict[str, str]:
        """For a slot of ranges, such as `pricerange`, the column of numbers that it stands for."""
        numbers = [x for x in self.table.columns.values() if x.type == ColumnType.NUMBER]
        found = {f"{column.slot}range": column.slot for column in numbers}
        if prices := [column.slot for column in numbers if heading_says(column.heading, "price")]:
            found.setdefault("pricerange", prices[0])
        found |= {slot: x["ranges_of"] for slot, x in self.words.slots.items() if "ranges_of" in x}
        return {
            slot: source for slot, source in found.items() if slot in self.values and slot != source
        }

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything a policy can depend on; a new phone number leaves it alone."""
        slots = sorted(self.values)
        if isinstance(self._given, Entities):
            cells: list[Any] = list(zip(*(self.cells(slot).listed() for slot in slots)))
        else:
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

    def has(self, entity: Entity, slot: str, value: str) -> bool:
        """An entity shows only the first of its tags, and has the others too."""
        if entity[slot] == value or slot not in self.tag_slots:
            return entity[slot] == value
        return bool(self.rows_with(slot, value) & self.rows_with(NAME, entity[NAME]))

    def cells(self, slot: str) -> Cells:
        """A column of `entities`."""
        if isinstance(self._given, Entities):
            return self._given.columns[slot]
        return encoded([entity[slot] for entity in self.entities])

    def codes(self, slot: str) -> NDArray[np.int64]:
        """Each row's value as its position in the ontology, or -1 where it is unknown."""
        if slot not in self._codes:
            position, (texts, codes) = self.position[slot], self.cells(slot)
            places = np.array([position.get(text, -1) for text in texts], np.int64)
            self._codes[slot] = places[codes]
        return self._codes[slot]

    def _rows_with(self, slot: str, value: str | None) -> int:
        if not value or value == UNKNOWN:
            return bitset(self.codes(slot) == -1) if slot in self.position else 0
        code = self.position[slot].get(value) if slot in self.position else None
        if code is not None and slot not in self.tag_slots:
            return bitset(self.codes(slot) == code)
        if slot == MENTIONS and slot not in self.position:
            return (
                self._combined(slot, value)
                if isinstance(value, Condition)
                else self._mentioning(value)
            )
        if slot == NAME or slot not in self.table.columns:
            return self._combined(slot, value) if isinstance(value, Condition) else 0
        return bitset(self.table.columns[slot].meeting(value))

    def _combined(self, slot: str, condition: Condition) -> int:
        each = [self.rows_with(slot, x) for x in values_in(condition) if x is not condition]
        return reduce(and_ if isinstance(condition, AllOf) else or_, each or [0])

    def _mentioning(self, phrase: str) -> int:
        found = (bitset(x.mentioning(phrase).take(x.codes)) for x in self.table.prose)
        return reduce(or_, found, 0)

    def is_relative(self, slot: str, value: str) -> bool:
        """Whether a wish such as "cheap" is about a number's place among the other matches."""
        if value in self.position.get(slot, ()) or values_in(value)[0] not in LEVELS:
            return False
        column = self.table.columns.get(slot)
        return bool(column and column.type == ColumnType.NUMBER)

    def _search(self, constraints: Constraints, excluded: Constraints = ()) -> Matches:
        rows, indifferent, relative = self.every_row, [], []
        for slot, value in constraints:
            if value == DONTCARE:
                indifferent.append(slot)
            elif (found := self.rows_with(slot, value)) or not self.is_relative(slot, value):
                rows &= found
            else:
                relative.append((slot, value, False))
        for slot, value in excluded:
            if self.is_relative(slot, value):
                relative.append((slot, value, True))
            else:
                rows &= ~self.rows_with(slot, value)
        for slot, value, unwanted in relative:
            rows &= self._at_level(rows, slot, value, unwanted)
        size = rows.bit_count()
        if size > 1:
            first = self.entities[(rows & -rows).bit_length() - 1]
            for slot in self._telling_slots:
                if slot not in indifferent and rows & self.rows_with(slot, first[slot]) != rows:
                    return Matches(rows, size, True)
        return Matches(rows, size, False)

    def varies(self, rows: int, slot: str) -> bool:
        """Whether these rows differ in an informable slot."""
        first = self.entities[(rows & -rows).bit_length() - 1][slot]
        return rows & self.rows_with(slot, first) != rows

    def _at_level(self, rows: int, slot: str, levels: str, unwanted: bool) -> int:
        """The rows whose number lies in these thirds of those of `rows`, or else outside them.

        A number on the border of two thirds is in both, so no third is ever empty.
        """
        numbers = self.table.columns[slot].by_row
        among = numbers[sample_of(rows, self.size)]
        among = np.sort(among[~np.isnan(among)])
        if not len(among):
            return 0
        low, high = among[(len(among) - 1) // 3], among[-1 - (len(among) - 1) // 3]
        middle = among[len(among) // 3], among[-1 - len(among) // 3]
        thirds = (-np.inf, low), middle, (high, np.inf)
        named = {LEVELS.get(level) for level in values_in(levels)}
        chosen = [ends for level, ends in enumerate(thirds) if (level in named) != unwanted]
        return reduce(
            or_, (bitset((least <= numbers) & (numbers <= most)) for least, most in chosen), 0
        )
