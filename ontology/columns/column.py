"""A typed column, and which of its rows meet a condition."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpdial.ontology.conditions import COMPARISONS, AllOf, AnyOf, Between

from .numbers import read_number
from .times import WEEKDAYS, clock, iso_date, read_date, read_time, read_weekday
from .words import heading_words, is_blank, unaccented, value_of

Flags = NDArray[np.bool_]


class ColumnType(StrEnum):
    CATEGORY = "category"
    TAGS = "tags"
    YES_NO = "yes/no"
    NUMBER = "number"
    TIME = "time"
    DATE = "date"
    WEEKDAY = "weekday"
    TEXT = "text"
    CODE = "code"


MEASURED = (ColumnType.NUMBER, ColumnType.TIME, ColumnType.DATE)
IN_TIME = (ColumnType.TIME, ColumnType.DATE)
FREE_FORM = (ColumnType.TEXT, ColumnType.CODE)  # they have neither an order nor a list of values
DESCRIPTION_WORDS = 6  # the least that a description has on average


class Cells(NamedTuple):
    """A column's cells, with those that are alike kept once."""

    texts: Sequence[str]
    codes: NDArray[np.int32]  # for each row, a place in `texts`

    def listed(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes.tolist()))


@dataclass(eq=False)
class Column:
    """`numbers` and `members` say what each of `texts` means."""

    heading: str
    slot: str
    type: ColumnType
    texts: Sequence[str]  # as the owner sees them
    codes: NDArray[np.int32]  # for each row, a place in `texts`
    numbers: NDArray[np.float64] | None = None  # if the cells have an order; NaN where unknown
    members: Sequence[Sequence[str]] | None = None  # of a category and the like: its value or tags
    unit: str = ""

    def prepare(self) -> None:
        """Build now the indexes that a first search would wait for."""
        indexes = ["counts"]
        # Numbers are found by their size, and long texts by their words.
        if self.type not in MEASURED and not self.is_description:
            indexes.append("_places")
        if self.numbers is not None:
            indexes += ["by_row", "span", "known_numbers"]
        if self.type == ColumnType.TEXT:
            indexes.append("word_index")
        for index in indexes:
            getattr(self, index)

    def text(self, row: int) -> str:
        return self.texts[self.codes.item(row)]

    def is_known(self, row: int) -> bool:
        if self.members is not None:
            return bool(self.members[self.codes.item(row)])
        return not is_blank(self.text(row))

    @cached_property
    def is_description(self) -> bool:
        """Whether its cells are sentences about the rows, and not names or addresses."""
        words = [len(text.split()) for text in self.texts[:200]]
        address = {"address", "addr", "street"}.intersection(heading_words(self.heading))
        long = sum(words) >= DESCRIPTION_WORDS * len(words)
        return self.type == ColumnType.TEXT and self.slot != "name" and long and not address

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def values(self) -> Counter[str]:
        """How many rows have each value, or tag."""
        values: Counter[str] = Counter()
        for members, count in zip(self.members or (), self.counts.tolist()):
            for value in members:
                values[value] += count
        return values

    @cached_property
    def by_row(self) -> NDArray[np.float64]:
        assert self.numbers is not None
        return self.numbers[self.codes]

    @cached_property
    def known_numbers(self) -> frozenset[float]:
        return frozenset(() if self.numbers is None else self.numbers.tolist())

    @cached_property
    def span(self) -> tuple[float, float]:
        """The least and the greatest number."""
        assert self.numbers is not None
        known = self.numbers[~np.isnan(self.numbers)]
        return (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)

    def number_of(self, value: str) -> float | None:
        """Where a value of an act lies in this column's order."""
        if self.type == ColumnType.NUMBER:
            return read_number(value, self.unit)
        if self.type == ColumnType.TIME:
            return read_time(value, loose=True)
        if self.type == ColumnType.DATE:
            return read_date(value) if value[:4].isdigit() or value[:1].isalpha() else None
        if self.type == ColumnType.WEEKDAY:
            return read_weekday(value)
        places = self._places.get(value) if self.numbers is not None else None
        return float(self.numbers[places[0]]) if places and self.numbers is not None else None

    def value_at(self, number: float) -> str:
        """The inverse of `number_of`."""
        if self.type == ColumnType.TIME:
            return clock(number)
        if self.type == ColumnType.DATE:
            return iso_date(number)
        if self.type == ColumnType.NUMBER:
            return np.format_float_positional(number, 9, trim="-")
        return next(value for value in self.values if self.number_of(value) == number)

    def meeting(self, condition: str) -> Flags:
        """For each row, whether its cell meets a condition or is a plain value."""
        return self._meeting(condition).take(self.codes)

    def _meeting(self, condition: str) -> Flags:
        """The same for each of `texts`."""
        flags = np.zeros(len(self.texts), bool)
        if isinstance(condition, AnyOf | AllOf):
            each = [self._meeting(value) for value in condition.values]
            flags = np.any(each, 0) if isinstance(condition, AnyOf) else np.all(each, 0)
        elif isinstance(condition, Between):
            bounds = [(sign, self.number_of(value)) for sign, value in condition.bounds]
            if self.numbers is not None and None not in dict(bounds).values():
                flags = np.all([COMPARISONS[sign](self.numbers, x) for sign, x in bounds], 0)
        elif self.type == ColumnType.DATE and condition in WEEKDAYS and self.numbers is not None:
            flags = (self.numbers - 1) % 7 == WEEKDAYS.index(condition)
        elif self.type in MEASURED and (number := self.number_of(condition)) is not None:
            flags = np.asarray(self.numbers == number)
        elif self.type == ColumnType.TEXT:
            flags = self.mentioning(condition)
        else:
            flags[self._places.get(self._key(condition), [])] = True
        return flags

    def equal_to(self, value: str) -> Flags:
        """For each row, whether its whole cell is this value."""
        flags = np.zeros(len(self.texts), bool)
        flags[self._places.get(self._key(value), [])] = True
        return flags.take(self.codes)

    def spelling(self, value: str) -> str | None:
        """How the table writes a value, or a tag."""
        text = next((self.texts[at] for at in self._places.get(self._key(value), ())), "")
        if self.type == ColumnType.TAGS and (found := re.search(re.escape(value), text, re.I)):
            return found[0]
        return text.strip() or None

    def mentioning(self, phrase: str) -> Flags:
        """For each of `texts`, whether it has every word of the phrase."""
        flags, wanted = np.ones(len(self.texts), bool), search_words(phrase)
        for word in wanted:
            has = np.zeros(len(self.texts), bool)
            has[self.word_index.get(word, _NOWHERE)] = True
            flags &= has
        return flags & bool(wanted)

    @cached_property
    def word_index(self) -> dict[str, NDArray[np.int32]]:
        """For each word, the places of the texts that have it, in no order and with repeats."""
        # What stands between spaces mostly repeats, so each such piece is split into words once.
        pieces = defaultdict[str, "array[int]"](partial(array, "i"))
        for place, text in enumerate(self.texts):
            for piece in text.split():
                pieces[piece].append(place)
        index = defaultdict[str, "array[int]"](partial(array, "i"))
        for piece, places in pieces.items():
            for word in search_words(piece):
                index[word] += places
        return {word: np.frombuffer(places, np.int32) for word, places in index.items()}

    def _key(self, value: str) -> str:
        return code_key(value) if self.type == ColumnType.CODE else unaccented(value)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, text in enumerate(self.texts):
            for value in (value_of(text),) if self.members is None else self.members[place]:
                places.setdefault(self._key(value), []).append(place)
        return places


_NOWHERE = np.zeros(0, np.int32)
_PUNCTUATION = re.compile(r"[\W_]+")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def search_words(text: str) -> set[str]:
    """Without case, accents or a plural's ending."""
    words = _WORD.findall(unaccented(text.lower()).replace("'", ""))
    return {word[:-1] if word[-1] == "s" and len(word) > 3 else word for word in words}


def code_key(code: str) -> str:
    """People space and punctuate a phone number or a postcode as they like."""
    return _PUNCTUATION.sub("", code.lower())
