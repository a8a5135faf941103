"""Guessing a column's type from its heading and its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import median

from gpdial.support.errors import InputError

from .column import ColumnType
from .numbers import read_numbers
from .reading import TRUTH, RawColumn, times_of, weekdays_of
from .times import read_dates
from .units import UNITS
from .words import HEADING_WORDS, heading_says, heading_words

SAMPLE = 1000  # the distinct cells that a guess looks at
MOST = 0.8  # the share of rows that must fit a type. The rest are kept, and meet no condition
LONGEST_VALUE = 60

_CODES = re.compile(
    r"""(?xi)
    \W{0,2} (https?://|www\.) .*
    | \S+@\S+\.\w+
    | [\w/.%-]+ \.(jpe?g|png|gif|webp|svg|pdf|html?|com|org|net) (,.*)?
    | (point\s*)? [(\[]? -?\d{1,3}\.\d+ [,;\s]+ -?\d{1,3}\.\d+ [)\]]?
    | \{ \W* (lat|lo?ng?) .* \}
    | [a-z]{1,2}\d[a-z\d]? \s? \d[a-z]{2}           # a British postcode
    | 0\d+                                          # 007
    | (?=(\D*\d){7}) (\+|0\d|\(\+?\d) [\d\s().-]+    # a phone number
    | \d{3} [-.] \d{3} [-.] \d{4}
    | \d+ (-\d+){3,} x?
    | \d{12,} x?
    """
)
_TIME_WORDS = frozenset(("time", "times", "start", "starts", "end", "ends", "opens", "closes"))
_ENDS_OF_CODES = ("address", "10", "13", "1", "2")  # Email address, ISBN 13, Phone 2


def guess_type(raw: RawColumn) -> ColumnType:
    return _Guess(raw).type()


class _Guess:
    def __init__(self, raw: RawColumn) -> None:
        self._raw, self._words = raw, heading_words(raw.heading)
        self._last = "".join(self._words[-1:])
        places = list(raw.filled)
        if len(places) > SAMPLE:  # the commonest, and an even spread of the rest
            commonest = sorted(places, key=raw.counts.__getitem__)[-SAMPLE // 10 :]
            places = commonest + places[:: len(places) // SAMPLE + 1]
        self._cells = {at: raw.filled[at] for at in places}
        self._rows = raw.rows_in(raw.filled)
        self._distinct = len(raw.filled) / max(1, self._rows)

    def type(self) -> ColumnType:
        raw, cells = self._raw, self._cells
        if not cells:
            return ColumnType.TEXT
        if self._is_yes_or_no():
            return ColumnType.YES_NO
        if self._share(read_dates(cells, raw.typed, raw.dates)[0]) >= MOST:
            return ColumnType.DATE
        if self._is_time():
            return ColumnType.TIME
        if self._share([at for at, text in cells.items() if weekdays_of(text)]) >= MOST:
            return ColumnType.WEEKDAY
        if self._is_code():
            return ColumnType.CODE
        if self._is_number():
            return ColumnType.NUMBER
        if self._is_identifier():
            return ColumnType.CODE
        if self._is_tags():
            return ColumnType.TAGS
        return ColumnType.CATEGORY if self._is_category() else ColumnType.TEXT

    def _share(self, places: Iterable[int]) -> float:
        return self._raw.rows_in(places) / self._raw.rows_in(self._cells)

    def _share_like(self, pattern: re.Pattern[str] | str) -> float:
        fits = re.compile(pattern).fullmatch
        return self._share([at for at, text in self._cells.items() if fits(text)])

    def _is_yes_or_no(self) -> bool:
        said = {text.lower().removesuffix(".0") for text in self._cells.values()}
        gaps = self._rows < len(self._raw.cells.codes)
        if gaps and said == {" ".join(self._words)}:  # "vegan" or nothing, under Vegan
            return True
        if not said <= TRUTH.keys():
            return False
        if said <= {"0", "1"}:
            counted = {"number", "count", "num", "qty", "quantity"} & {*self._words}
            return not counted and (len(said) == 2 or (gaps and "1" in said))
        return len(said) > 1 or gaps or len(min(said)) > 1 or said <= {"y", "n"}

    def _is_time(self) -> bool:
        if heading_says(self._raw.heading, "duration"):
            return False
        named = not _TIME_WORDS.isdisjoint(self._words)
        times = times_of(
            self._raw, self._cells, named and self._share_like(r"\d\d?\.[0-5][05]") == 1
        )
        return self._share(times) >= MOST

    def _is_code(self) -> bool:
        if heading_says(self._raw.heading, "price") or self._share_like(r"[^\d@/.]*") > 0.5:
            return False
        # "Mobile" names a phone number, and "Mobile data" does not.
        named = {*HEADING_WORDS["code"], *HEADING_WORDS["numbering"], *_ENDS_OF_CODES}
        if self._last in named and heading_says(self._raw.heading, "code"):
            return self._share_like(r"\d+(\.\d+)? ?[A-Za-z]{1,4}") < MOST or "id" in self._words
        if self._last in ("long", "x", "y") and self._share_like(r"-?\d+\.\d{3,}") >= MOST:
            return True  # a coordinate
        joined = "".join(self._words)  # as in `userid`
        if joined.endswith("id") and self._share_like(r"\d+") >= MOST and len(self._cells) > 50:
            return not joined.endswith(("paid", "bid"))
        leading_zeros = self._share_like(r"0\d+") > 0 and self._share_like(r"[\d-]+") >= MOST
        return leading_zeros or self._share_like(_CODES) >= MOST

    def _is_number(self) -> bool:
        raw, last = self._raw, self._last
        whole = self._share_like(r"\d+") >= MOST
        if whole and (
            last in HEADING_WORDS["places"]
            or (last in HEADING_WORDS["numbering"] and self._distinct > 0.9)
        ):
            return False
        try:
            numbers, unit, _ = read_numbers(self._cells, raw.typed, raw.heading, raw.decimal)
        except InputError:  # only the decimal mark is in doubt
            return True
        # 12A and 14B are no quantities, though 12 seats and 14 seats are.
        unknown_unit = unit and unit.lower() not in UNITS
        if unknown_unit and self._share_like(r"[\d.,]+ ?[^\W\d]{2,}.*") < MOST:
            return False
        strays = len(self._cells) - len(numbers)
        if heading_says(raw.heading, "price") or unit in ("£", "$", "€"):
            return self._share(numbers) >= (0.3 if strays <= 5 else MOST)
        return self._share(numbers) >= (0.6 if strays <= 2 <= len(numbers) // 2 else MOST)

    def _is_identifier(self) -> bool:
        last = self._last
        one_word = self._share_like(r"\S+") >= MOST
        if last in HEADING_WORDS["code"] and one_word and self._distinct > 0.5:
            return True
        if self._rows > 20 and self._distinct > 0.9 and self._share_like("[A-Z]{2,4}") >= MOST:
            return True
        with_digits = self._share_like(r"(?=.*\d)[\w#/.-]{2,40}( [\w-]{1,6})?") >= MOST
        if last in HEADING_WORDS["numbering"]:
            return (with_digits or one_word) and self._distinct > 0.5
        many = self._distinct > 0.9 or (
            len(self._cells) > 100 and self._share_like(r".*\d{4}.*") >= MOST
        )
        return with_digits and one_word and many and self._rows > 5

    def _is_tags(self) -> bool:
        raw = self._raw
        lists = {at: [x.lower() for x in raw.tags(at) if x] for at in self._cells}
        several = {at: tags for at, tags in lists.items() if len(tags) > 1}
        tags = [tag for own in lists.values() for tag in own]
        if not several or max(median(map(len, tags)), _median_length(several)) > 40:
            return False
        listed = any(isinstance(x, tuple) for x in raw.typed.values())
        if listed or heading_says(raw.heading, "tags") or self._share_like(r"\[.*\]") >= MOST:
            return True
        no_tags = heading_says(raw.heading, "numbering") or heading_says(raw.heading, "prose")
        if no_tags or self._share(several) < 0.05:
            return False
        # In "Leeds, UK" each part keeps its place. A tag turns up first, later and alone.
        firsts = Counter(own[0] for own in lists.values() if own)
        later = [tag for own in several.values() for tag in own[1:]]
        alone = {own[0] for own in lists.values() if len(own) == 1}
        moving = sum(tag in firsts for tag in later) / len(later)
        shared = sum(not alone.isdisjoint(own) for own in several.values()) / len(several)
        return max(moving, shared) >= 0.3

    def _is_category(self) -> bool:
        texts = list(self._cells.values())
        length, words = median(map(len, texts)), median(len(text.split()) for text in texts)
        prose = self._last in HEADING_WORDS["prose"]
        hours = self._share_like(r"(?i)\d[\d:.]* ?([ap]\.?m\.?) ?(-|–|to) ?\d.*") >= MOST
        if length > LONGEST_VALUE or words > (8 if len(texts) < 300 else 3) or hours:
            return False
        if self._distinct <= (0.2 if prose else 0.6) or self._rows == 1:
            return not (prose and self._rows == 1)
        return (
            not prose
            and words <= 3
            and (self._rows < 10 or (self._rows < 60 and self._distinct < 1))
        )


def _median_length(lists: Mapping[int, list[str]]) -> float:
    return median(max(map(len, tags)) for tags in lists.values())
