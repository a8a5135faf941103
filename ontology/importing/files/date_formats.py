"""Showing a date, a time or a duration as an Excel format asks."""

import datetime
import re

from gpdial.ontology.columns.times import MONTHS, WEEKDAYS

from .sheet import TypedCell

DATE_CODE = r"am/pm|a/p|y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]"

_SECONDS = {"h": 3600, "n": 60, "s": 1}  # "n" is a minute, where "m" is a month
_LAST_DAY = 2_957_000  # in the year 9999, from either epoch


def formatted_date(
    days: float, tokens: list[tuple[str, str]], epoch: datetime.datetime
) -> TypedCell | None:
    """None for a number that is no date, which Excel shows as ####."""
    if not 0 <= days < _LAST_DAY:
        return None
    codes = _with_minutes([code for code, _ in tokens])
    elapsed = datetime.timedelta(milliseconds=round(days * 86_400_000))
    if "0" not in codes:  # no fractions of a second are shown
        elapsed = datetime.timedelta(seconds=round(elapsed.total_seconds()))
    # Excel counts a 29 February 1900 that never was.
    moment = epoch + elapsed + datetime.timedelta(1 if epoch.year < 1904 and 1 <= days < 60 else 0)
    twelve_hours = "am/pm" in codes or "a/p" in codes
    decimals = iter(f"{moment.microsecond:06}")
    text = "".join(
        next(decimals, "0")
        if code == "0"
        else _part(code, moment, elapsed, twelve_hours) or literal
        for code, (_, literal) in zip(codes, tokens)
    ).strip()
    if any(code.startswith("[") for code in codes):
        return TypedCell(text, elapsed)
    if not any(code.startswith(("y", "m", "d")) for code in codes):
        # mm:ss is the length of a song, not a time just after midnight.
        clock = any(code.startswith("h") for code in codes)
        return TypedCell(text, moment.time() if clock else elapsed)
    return TypedCell(text, moment.date() if moment.time() == datetime.time() else moment)


def _with_minutes(codes: list[str]) -> list[str]:
    """An m means minutes after hours, before seconds or in brackets."""
    fields = [at for at, code in enumerate(codes) if re.match(r"\[?[ymdhs]", code)]
    letters = ["", *(codes[at].strip("[")[0] for at in fields), ""]
    for at, before, after in zip(fields, letters, letters[2:]):
        short = codes[at] in ("m", "mm")
        if codes[at].startswith("[m") or (short and (before == "h" or after == "s")):
            codes[at] = codes[at].replace("m", "n")
    return codes


def _part(code: str, moment: datetime.datetime, elapsed: datetime.timedelta, twelve: bool) -> str:
    letter, length = code[:1], len(code)
    if letter == "a":
        return code.upper().split("/")[moment.hour >= 12]
    if letter == "[":
        return str(int(elapsed.total_seconds()) // _SECONDS[code[1]]).zfill(length - 2)
    if letter == "y":
        return str(moment.year)[0 if length > 2 else 2 :]
    if letter in ("m", "d") and length > 2:
        # Not by `strftime`, whose names follow the process's locale.
        name = (MONTHS[moment.month - 1] if letter == "m" else WEEKDAYS[moment.weekday()]).title()
        return name[:3] if length == 3 else name[0] if code == "mmmmm" else name
    hour = (moment.hour % 12 or 12) if twelve else moment.hour
    numbers = dict(zip("mdhns", (moment.month, moment.day, hour, moment.minute, moment.second)))
    return str(numbers[letter]).zfill(min(length, 2)) if letter in numbers else code
