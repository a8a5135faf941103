"""A domain's table as its owner sees it. A row's place may change with an update; its id stays."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import overload

import numpy as np
from numpy.typing import NDArray

from .columns.column import Cells, Column, ColumnType, search_words
from .columns.words import heading_says, heading_words
from .likeness import Likeness

NAME = "name"
Entity = Mapping[str, str | None]
MAX_ROWS = 1_000_000
SAMPLED_ROWS = 20_000  # enough to tell how values are spread


class Table:
    def __init__(self, columns: Sequence[Column], ids: NDArray[np.int64]) -> None:
        self.columns = {column.slot: column for column in columns}
        self.ids = ids

    def __len__(self) -> int:
        return len(self.ids)

    def cells(self, row: int) -> dict[str, str]:
        """By the table's own headings."""
        return {column.heading: column.text(row) for column in self.columns.values()}

    def row_of(self, identity: int) -> int | None:
        """None if the row has left the table."""
        found = np.flatnonzero(self.ids == identity)
        return int(found[0]) if len(found) else None

    @cached_property
    def prose(self) -> list[Column]:
        """The columns in which words are looked for."""
        return [column for column in self.columns.values() if column.type == ColumnType.TEXT]

    @cached_property
    def price(self) -> Column | None:
        """Of the columns of prices, that with the plainest heading: `Price`, not `Min.Price`."""

        def narrowness(column: Column) -> tuple[bool, bool, int]:
            words = heading_words(column.heading)
            return "range" in words, heading_says(column.heading, "qualifiers"), len(words)

        numbers = (x for x in self.columns.values() if x.type == ColumnType.NUMBER)
        prices = (x for x in numbers if heading_says(x.heading, "price") and x.span[0] < x.span[1])
        return min(prices, key=narrowness, default=None)

    def mentions(self, word: str) -> bool:
        """Whether some row has the word in one of its texts."""
        wanted = search_words(word)
        return bool(wanted) and any(wanted <= x.word_index.keys() for x in self.prose)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.prose, len(self))


class Entities(Sequence[Entity]):
    """Rows as PyDial has them, made when asked for: a million dictionaries would fill memory."""

    def __init__(self, columns: Mapping[str, Cells]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[NAME].codes)

    @overload
    def __getitem__(self, row: int) -> Entity: ...

    @overload
    def __getitem__(self, row: slice) -> Sequence[Entity]: ...

    def __getitem__(self, row: int | slice) -> Entity | Sequence[Entity]:
        if isinstance(row, slice):
            return [self[at] for at in range(len(self))[row]]
        return {slot: texts[codes[row]] for slot, (texts, codes) in self.columns.items()}

    def __iter__(self) -> Iterator[Entity]:
        rows = zip(*(cells.listed() for cells in self.columns.values()))
        return (dict(zip(self.columns, row)) for row in rows)


class ByName(Mapping[str | None, list[Entity]]):
    """The rows of each name, where no name repeats."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._rows: dict[str | None, int] = dict(
            zip(entities.columns[NAME].listed(), range(len(entities)))
        )

    def __getitem__(self, name: str | None) -> list[Entity]:
        return [self._entities[self._rows[name]]]

    def __iter__(self) -> Iterator[str | None]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def encoded(cells: Sequence[str | None]) -> Cells:
    places: dict[str, int] = {}
    codes = [places.setdefault(cell or "", len(places)) for cell in cells]
    return Cells(list(places), np.array(codes, np.int32))


def bitset(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def flags_of(rows: int, size: int) -> NDArray[np.bool_]:
    """The inverse of `bitset`."""
    bits = np.frombuffer(rows.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(bits, count=size, bitorder="little").view(bool)


def sample_of(rows: int, size: int, most: int = SAMPLED_ROWS) -> NDArray[np.int64]:
    """The rows of a bitset, or an even spread of about `most` of them."""
    step = rows.bit_count() // most + 1
    step += step > 1 and step % 2 == 0  # an even step would miss a value in every other row
    return np.flatnonzero(flags_of(rows, size)[::step]) * step
