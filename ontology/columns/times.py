"""Times of day as minutes after midnight, dates as days, and weekdays from 0 for Monday."""

import datetime
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
WEEKDAY_NAMES = {name: n for n, day in enumerate(WEEKDAYS) for name in (day, f"{day}s", day[:3])}
WEEKDAY_NAMES |= {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
MONTH_NAMES = {name: n for n, x in enumerate(MONTHS, 1) for name in (x, x[:3])} | {"sept": 9}

_CLOCK = re.compile(r"(\d\d?)(?:[:.h]([0-5]\d)(?::[0-5]\d)?)?\s*(?:([ap])\.?\s?m\.?)?")
_TIME = r"(?:[ t,]+(?:at )?\d\d?:?\d\d.{0,22})?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.]|(?=\d{{4}}t))(\d\d?)\2(\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d){_TIME}")
_MONTH = re.compile(rf"\b(?P<month>{'|'.join(MONTH_NAMES)})\b")
# "5 March 2024" and "Mar 5th, 2024". dateutil reads these too, but far more slowly.
_DAY, _YEAR = r"(?P<day>0?[1-9]|[12][0-9]|3[01])(?:st|nd|rd|th)?", r"(?P<year>[12][0-9]{3})"
_DAY_MONTH = re.compile(rf"{_DAY}(?P<gap>[ -]){_MONTH.pattern}(?P=gap){_YEAR}")
_MONTH_DAY = re.compile(rf"{_MONTH.pattern} {_DAY},? {_YEAR}")


def read_time(cell: str, loose: bool = False) -> float | None:
    """9:40, 7pm or noon; with `loose`, 9.40 too. Timetables run on past 24:00."""
    text = cell.lower()
    if text in ("noon", "midday", "midnight"):
        return 0 if text == "midnight" else 720
    match = _CLOCK.fullmatch(text)
    if not match or not (match[3] or (match[2] and (loose or ":" in text))):
        return None
    hour = int(match[1])
    if match[3] and not 1 <= hour <= 12:
        return None
    if match[3]:
        hour = hour % 12 + 12 * (match[3] == "p")
    return hour * 60 + int(match[2] or 0) if hour < 30 else None


def clock(minutes: float) -> str:
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}"


def read_weekday(cell: str) -> float | None:
    return WEEKDAY_NAMES.get(cell.lower().rstrip("."))


def weekdays_between(first: float, last: float) -> list[int]:
    """With both ends. Friday to Monday runs over the weekend."""
    return [int(first + step) % 7 for step in range(int(last - first) % 7 + 1)]


def read_date(cell: str, day_first: bool = False) -> float | None:
    """A date with its year, and perhaps a time, which is not kept."""
    text = cell.lower()
    with suppress(ValueError, OverflowError):
        if match := _YEAR_FIRST.fullmatch(text):
            return datetime.date(int(match[1]), int(match[3]), int(match[4])).toordinal()
        if match := _YEAR_LAST.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            form = "%d %m %Y" if len(match[4]) == 4 else "%d %m %y"
            return datetime.datetime.strptime(f"{day} {month} {match[4]}", form).toordinal()
        if match := _DAY_MONTH.fullmatch(text) or _MONTH_DAY.fullmatch(text):
            number = MONTH_NAMES[match["month"]]
            return datetime.date(int(match["year"]), number, int(match["day"])).toordinal()
        if len(text) < 45 and _MONTH.search(text):
            from dateutil.parser import parse

            # It fills in what is missing, so a date without a year comes out twice differently.
            one, other = (
                parse(text, default=datetime.datetime(year, 1, 1), ignoretz=True)
                for year in (2000, 2004)
            )
            return one.toordinal() if one == other else None
    return None


def iso_date(days: float) -> str:
    return datetime.date.fromordinal(int(days)).isoformat()


def read_dates(
    cells: Mapping[int, str], typed: Mapping[int, Any], order: str | None
) -> tuple[dict[int, float], str | None]:
    """The cells that are dates, and an example if it is in doubt whether days come first."""

    def read(day_first: bool) -> dict[int, float]:
        found = {
            at: typed[at].toordinal()
            if isinstance(typed.get(at), datetime.date)
            else read_date(cell, day_first)
            for at, cell in cells.items()
        }
        return {at: days for at, days in found.items() if days is not None}

    days = read(order == "dmy")
    if order or not any(
        _YEAR_LAST.fullmatch(x.lower()) for at, x in cells.items() if at not in typed
    ):
        return days, None
    others = read(day_first=True)
    if len(others) != len(days):
        return max(days, others, key=len), None
    return days, next((cells[at] for at in days if days[at] != others.get(at)), None)
