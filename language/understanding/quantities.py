"""Finding numbers, times and dates among an utterance's words."""

import datetime
import re
from calendar import isleap, monthrange
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from gpdial.language.words import COUNTED, ENGLISH
from gpdial.ontology.columns.column import ColumnType
from gpdial.ontology.columns.times import MONTH_NAMES, WEEKDAY_NAMES, read_date, read_time
from gpdial.ontology.columns.units import MONEY, MULTIPLIERS, UNITS, Unit
from gpdial.ontology.columns.words import comma_separated

from .spans import VALUE, Span

_SPELT = {word: number for number, word in enumerate(ENGLISH["numbers"].split())}
_SPELT |= {word: 10 * tens for tens, word in enumerate(ENGLISH["tens"].split(), 2)}
_PARTS_OF_DAY = {"morning": (0, 719), "afternoon": (720, 1019), "evening": (1020, 1439)}
_PARTIES = {
    x: int(n) for n, phrases in ENGLISH["parties"].items() for x in comma_separated(phrases)
}
_PARTY_STARTS = {phrase.split()[0] for phrase in _PARTIES}
_ORDINALS = {word: day for day, word in enumerate(ENGLISH["ordinals"].split(), 1)}
_BEFORE_DAYS = ("on", "until", "till", "by", "before", "after")
_BEFORE_MONTHS = (
    "in", "during", "before", "after", "since", "by", "until", "for", "from", "between", "and",
)  # fmt: skip
_AFTER_A = ("hour", "year", "kilo", "mile", "million", "grand")
_ENDINGS = ("st", "nd", "rd", "th")
_DIGITS = re.compile(r"\d{1,3}(,\d\d\d?)*,\d{3}(\.\d+)?|\d{1,15}([.,]\d+)?")
_NOT_UNITS = ("in", "s", "second", "mo", "ha", "'", "day")  # more often plain words, after a number


class Quantity(NamedTuple):
    type: ColumnType  # number, time, date or weekday
    low: float
    high: float  # above `low` for a stretch, such as "the morning" or "March"
    start: int  # its first span
    end: int  # the one after its last
    unit: Unit | None = None
    vague: bool = False  # a time without am or pm, a date without its year, or "pounds"
    implied: bool = False  # by "a" or "just me"


def find_quantities(clause: list[Span], today: datetime.date) -> Iterator[Quantity]:
    # A value's own digits, as in "Windows 10", are no quantity.
    words = [
        "" if len(span.words) > 1 and span.sense(VALUE) else _spelling(span) for span in clause
    ]
    reader, at = _Reader(words, today), 0
    while at < len(words):
        found = reader.date(at) or reader.time(at) or reader.number(at) or reader.party(at)
        at = found.end if found else at + 1
        if found:
            yield found


def _spelling(span: Span) -> str:
    return span.text if span.misspelt and span.text in WEEKDAY_NAMES else " ".join(span.words)


class _Reader:
    def __init__(self, words: list[str], today: datetime.date) -> None:
        self._words, self._today = words, today

    def _word(self, at: int) -> str:
        return self._words[at] if 0 <= at < len(self._words) else ""

    def number(self, start: int) -> Quantity | None:
        unit = UNITS.get(self._word(start))
        unit = unit if unit and unit.dimension == MONEY and len(self._word(start)) <= 3 else None
        negative = self._word(start) == "minus"
        number, at = self._amount(start + (negative or bool(unit)))
        if number is None:
            return None
        word = self._word(at)
        if word == "s" and number % 10 == 0 and 20 <= number < 2100:  # the 90s
            year = number if number > 1000 else number + (1900 if number > 20 else 2000)
            return Quantity(ColumnType.NUMBER, year, year + 9, start, at + 1)
        if word in _ENDINGS:
            return None
        if word in MULTIPLIERS or (word == "m" and unit):
            number, at = number * MULTIPLIERS.get(word, 1e6), at + 1
        elif word in ("p", "pence", "cents") and number < 100:
            number, at, unit = number / 100, at + 1, Unit("", MONEY)
        pounds = False
        if two := UNITS.get(f"{self._word(at)} {self._word(at + 1)}"):
            unit, at = two, at + 2
        elif self._word(at) in UNITS and self._word(at) not in _NOT_UNITS:
            pounds = self._word(at).startswith("pound")
            unit, at = UNITS[self._word(at)], at + 1
        if unit and self._words[at : at + 3] == ["and", "a", "half"]:
            number, at = number + 0.5, at + 3
        elif (
            unit
            and unit.symbol == "hours"
            and (rest := self.number(at + (self._word(at) == "and")))
            and rest.unit == UNITS["min"]
        ):
            number, at = number + rest.low / 60, rest.end
        number = -number if negative else number
        return Quantity(ColumnType.NUMBER, number, number, start, at, unit, pounds)

    def party(self, start: int) -> Quantity | None:
        """How many people there are, said without a number."""
        if self._word(start).partition(" ")[0] not in _PARTY_STARTS:
            return None
        for end in range(start + 4, start, -1):
            if end <= len(self._words) and (n := _PARTIES.get(" ".join(self._words[start:end]))):
                return Quantity(ColumnType.NUMBER, n, n, start, end, implied=True)
        return None

    def _amount(self, at: int) -> tuple[float | None, int]:
        word, following = self._word(at), self._word(at + 1)
        if _DIGITS.fullmatch(word):
            grouped = re.search(r",\d{3}(?!\d)", word)
            return float(word.replace(",", "" if grouped else ".")), at + 1
        if word == "half" and following in ("a", "an"):
            return 0.5, at + 2
        if word in ("a", "an") and following in _AFTER_A:
            return 1, at + 1
        total, part, start = 0.0, 0.0, at
        if word == "a" and following in ("hundred", "thousand"):
            at += 1
        while word := self._word(at):
            if word in _SPELT and (part % 100 == 0 or (part % 10 == 0 and _SPELT[word] < 10)):
                part += _SPELT[word]
            elif word == "hundred" and at > start:
                part = max(part, 1) * 100
            elif word == "thousand" and at > start:
                total, part = max(part, 1) * 1000, 0
            elif not (
                word == "and"
                and self._word(at - 1) == "hundred"
                and self._word(at + 1) in _SPELT
                and self._word(at + 2) != "hundred"
            ):
                break
            at += 1
        if at > start and self._words[at : at + 3] == ["and", "a", "half"]:
            part, at = part + 0.5, at + 3
        return (total + part if at > start else None), at

    def time(self, start: int) -> Quantity | None:
        word = self._word(start)
        if word in ("noon", "midday", "midnight"):
            minutes = 720 if word != "midnight" else 1440
            return Quantity(ColumnType.TIME, minutes, minutes, start, start + 1)
        if word not in (*_PARTS_OF_DAY, "night"):
            return self._clock(start, "")
        # "Evening 5", and "in the morning at 9:30".
        at = start + 1 + (self._word(start + 1) == "at")
        if found := self._clock(at, "am" if word == "morning" else "pm"):
            return found._replace(start=start)
        stretch = _PARTS_OF_DAY.get(word)
        return Quantity(ColumnType.TIME, *stretch, start, start + 1) if stretch else None

    def _clock(self, start: int, half: str) -> Quantity | None:
        """`half` is am or pm, if words before have said which."""
        offset, at = self._minutes_from_the_hour(start)
        word, hour = self._word(at), self._small_number(at)
        clock = read_time(word, loose=True) if hour is None and word[:1].isdigit() else None
        if clock is None and (hour is None or hour > 24 or self._word(at + 1) in COUNTED):
            return None
        sure, padded = ":" in word or offset is not None, word.startswith("0")
        minutes = 60 * hour + (offset or 0) if hour is not None else int(clock or 0)
        at += 1
        if word in _SPELT and hour and hour <= 12 and _SPELT.get(self._word(at), 0) >= 10:
            more, end = self._amount(at)  # "ten thirty"
            if more and more < 60:
                sure, minutes, at = True, minutes + int(more), end
        for oclock in (["oclock"], ["o", "clock"]):
            if self._words[at : at + len(oclock)] == oclock:
                sure, at = True, at + len(oclock)
        said, length = self._half_of_day(at)
        if (half := said or half) and minutes < 780:
            minutes = minutes % 720 + 720 * (half == "pm")
        if not (sure or half):
            return None
        vague = not half and not padded and minutes < 720
        return Quantity(ColumnType.TIME, minutes, minutes, start, at + length, vague=vague)

    def _small_number(self, at: int) -> int | None:
        word = self._word(at)
        return int(word) if word.isdecimal() and len(word) < 3 else _SPELT.get(word)

    def _minutes_from_the_hour(self, start: int) -> tuple[int | None, int]:
        """Those of "half past" or "quarter to", and where the hour is. "5 to 7" is a range."""
        word, link = self._word(start), self._word(start + 1)
        minutes = {"half": 30, "quarter": 15}.get(word)
        if minutes and link == "to":
            return -minutes, start + 2
        if link in ("past", "after") and (minutes or link == "past"):
            minutes = minutes or self._small_number(start)
            return minutes, start + 2 if minutes else start
        return None, start

    def _half_of_day(self, at: int) -> tuple[str, int]:
        if self._word(at) in ("am", "pm"):
            return self._word(at), 1
        if self._word(at) == "tonight" and self._word(at - 2) != "for":  # not "for two tonight"
            return "pm", 0
        for lead in (["at"], ["this"], ["in", "the"]):
            part = self._word(end := at + len(lead))
            if self._words[at:end] == lead and part in (*_PARTS_OF_DAY, "night"):
                return "am" if part == "morning" else "pm", len(lead) + 1
        return "", 0

    def date(self, start: int) -> Quantity | None:
        word, today = self._word(start), self._today.toordinal()
        if self._words[start : start + 3] == ["day", "after", "tomorrow"]:
            return Quantity(ColumnType.DATE, today + 2, today + 2, start, start + 3)
        if word in ("today", "tonight", "tomorrow"):
            day = today + (word == "tomorrow")
            return Quantity(ColumnType.DATE, day, day, start, start + 1)
        if word in WEEKDAY_NAMES and (
            len(word) > 3
            or word not in ("sat", "sun", "wed")
            or self._word(start - 1) in ("on", "")
        ):
            return Quantity(
                ColumnType.WEEKDAY, WEEKDAY_NAMES[word], WEEKDAY_NAMES[word], start, start + 1
            )
        if word in ("weekend", "weekends"):
            return Quantity(ColumnType.WEEKDAY, 5, 6, start, start + 1)
        if word in ("this", "next") and self._word(start + 1) == "week":
            monday = today - self._today.weekday() + 7 * (word == "next")
            return Quantity(ColumnType.DATE, max(monday, today), monday + 6, start, start + 2)
        if re.search(r"\d[-/]\d+[-/]", word):  # 5/3/2027 counts only if it has one reading
            days = {read_date(word, day_first) for day_first in (False, True)} - {None}
            only = days.pop() if len(days) == 1 else None
            return Quantity(ColumnType.DATE, only, only, start, start + 1) if only else None
        return self._named_month(start) or self._this_month(start)

    def _this_month(self, start: int) -> Quantity | None:
        """ "On the 5th" and "the 5th of next month". "The 2nd" alone may be a place in a list."""
        (day, at), today = self._day_of_month(start), self._today
        if day is None or (at == start + 1 and self._word(start).isdecimal()):
            return None
        month = self._words[at : at + 3]
        named = month in (["of", "this", "month"], ["of", "next", "month"], ["of", "the", "month"])
        timed = self._word(start - 1) == "the" and self._word(start - 2) in _BEFORE_DAYS
        alone = self._word(at) not in ("one", "option", "floor") and at > start + 1
        if not named and not (alone and (timed or day > 5)):
            return None
        ahead = month[1] == "next" if named and month[1] != "the" else day < today.day
        year, number = divmod(12 * today.year + today.month - 1 + ahead, 12)
        with suppress(ValueError):
            date = datetime.date(year, number + 1, day).toordinal()
            return Quantity(ColumnType.DATE, date, date, start, at + 3 if named else at)
        return None

    def _named_month(self, start: int) -> Quantity | None:
        """5 March, the 5th of March, March 5th 2027, or March alone."""
        day, at = self._day_of_month(start)
        at += day is not None and self._word(at) == "of"
        if (month := MONTH_NAMES.get(self._word(at))) is None:
            return None
        at += 1
        if day is None:
            day, at = self._day_of_month(at)
        after = at + (self._word(at) == ",")
        dated = bool(re.fullmatch(r"(1[89]|20)\d\d", self._word(after)))
        if day is None and not dated and self._word(start - 1) not in _BEFORE_MONTHS:
            return None
        year = int(self._word(after)) if dated else self._today.year
        while (month, day) == (2, 29) and not dated and not isleap(year):
            year += 1
        with suppress(ValueError):
            first = datetime.date(year, month, day or 1)
            last = first.replace(day=day or monthrange(year, month)[1])
            end = after + 1 if dated else at
            return Quantity(
                ColumnType.DATE, first.toordinal(), last.toordinal(), start, end, vague=not dated
            )
        return None

    def _day_of_month(self, at: int) -> tuple[int | None, int]:
        word = self._word(at)
        if word.isdecimal() and len(word) < 3 and 1 <= int(word) <= 31:
            return int(word), at + 1 + (self._word(at + 1) in _ENDINGS)
        return (_ORDINALS[word], at + 1) if word in _ORDINALS else (None, at)


def in_year(quantity: Quantity, year: int) -> Quantity | None:
    """A day or a month whose year was not said, in that year. None if that has no such day."""
    first = datetime.date.fromordinal(int(quantity.low))
    length = monthrange(year, first.month)[1]
    if first.day > length:
        return None
    low = first.replace(year=year).toordinal()
    high = low if quantity.low == quantity.high else low + length - 1
    return quantity._replace(low=low, high=high, vague=False)


def minutes_of(hour: float) -> int:
    """A plain number as a time of day: 7.30 is half past seven."""
    return 60 * int(hour) + round(100 * (hour % 1))
