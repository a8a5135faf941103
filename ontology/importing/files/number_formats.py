"""Showing a number as an Excel format asks, in English (ECMA-376 part 1, section 18.8.31)."""

import datetime
import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS

from gpdial.ontology.conditions import COMPARISONS

from .date_formats import DATE_CODE, formatted_date
from .sheet import Cell, TypedCell

_TOKEN = re.compile(rf'"[^"]*"|[\\_*].|{DATE_CODE}|\[[^\]]*\]|general|e[+-]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)\]")
_COMPARISONS = {**COMPARISONS, "=": operator.eq, "<>": operator.ne}
_PADDING = {"0": "0", "#": "", "?": ""}  # what each digit's placeholder shows when it has none
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_BUILT_IN = {
    # These two follow the reader's region, which the file does not give.
    BUILTIN_FORMATS[14]: "yyyy-mm-dd",
    BUILTIN_FORMATS[22]: "yyyy-mm-dd h:mm",
    BUILTIN_FORMATS[44]: "$#,##0.00;$(#,##0.00);$-",  # openpyxl's copy has lost its semicolons
}

Token = tuple[str, str]  # a code and "", or "" and literal text


class Section(NamedTuple):
    tokens: list[Token]
    condition: tuple[str, float] | None
    is_date: bool


def formatted(number: float, pattern: str, epoch: datetime.datetime) -> Cell:
    """`epoch` is the day from which the workbook counts dates."""
    if not math.isfinite(number):
        return str(number)
    section, signed = _section_for(number, _sections(pattern))
    if section.is_date:
        return formatted_date(number, section.tokens, epoch) or _plain(number)
    text = " ".join(_number_text(abs(number), section.tokens).split())
    if not text:  # a format that hides the number must not lose it
        return _plain(number)
    return TypedCell(f"-{text}" if signed and re.search("[1-9]", text) else text, number)


def _plain(number: float) -> TypedCell:
    return TypedCell(_general(number), number)


def _general(number: float) -> str:
    """As in a column that is wide enough: a barcode is never shortened to 5.01E+12."""
    if isinstance(number, int):
        return str(number)
    text = f"{number:.15G}"
    return f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1e21 else text


@lru_cache(2**10)
def _sections(pattern: str) -> list[Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(_BUILT_IN.get(pattern, pattern)):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    sections = []
    for part in [part for part in parts[:3] if "@" not in part] or [["General"]]:
        conditions = ((c[1], float(c[2])) for c in map(_CONDITION.fullmatch, part) if c)
        # Beside a digit's placeholder, letters are a unit: `0 USD` has no seconds or days.
        fields = (t for t in part if t in _PADDING or re.fullmatch(DATE_CODE, t, re.I))
        is_date = next(fields, "0") not in _PADDING and "#" not in part
        tokens = [_token(written, is_date) for written in part]
        sections.append(Section(tokens, next(conditions, None), is_date))
    return sections


def _token(written: str, is_date: bool) -> Token:
    if re.fullmatch(f"{DATE_CODE}|0" if is_date else "general|e[+-]|[0#?.,%/]", written, re.I):
        return written.lower(), ""
    if written.startswith("[$"):  # a currency and its locale
        return "", written[2:-1].partition("-")[0]
    if written[0] not in '"\\_*[':
        return "", written
    # The others are colours, conditions and spacing.
    return "", {'"': written[1:-1], "\\": written[1:]}.get(written[0], "")


def _section_for(number: float, sections: list[Section]) -> tuple[Section, bool]:
    """And whether it needs a minus sign, which a section for negative numbers writes itself."""
    if any(section.condition for section in sections):
        for section in sections:
            test = section.condition
            if not test or _COMPARISONS[test[0]](number, test[1]):
                return section, number < 0 and not (test and test[0][0] == "<" and test[1] <= 0)
    if number < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if number == 0 and len(sections) > 2 else 0], number < 0


def _number_text(number: float, tokens: list[Token]) -> str:
    codes = [code for code, _ in tokens]
    if "general" in codes or not any(code in _PADDING for code in codes):
        return "".join(_general(number) if c == "general" else c or text for c, text in tokens)
    value = Decimal(_general(number)).scaleb(2 * codes.count("%"))
    if "e+" in codes or "e-" in codes:
        return _scientific(value, tokens, codes.index("e+" if "e+" in codes else "e-"))
    if "/" in codes and "?" in codes:
        return _fraction(value, tokens)
    return _fixed(value, tokens)


def _fixed(value: Decimal, tokens: list[Token]) -> str:
    shape = "".join(code or " " for code, _ in tokens)
    # A comma between digits groups thousands, and one after them divides by a thousand.
    grouped = re.search(r"[0#?],+[0#?]", shape) is not None
    value = value.scaleb(-3 * sum(map(len, re.findall(r"[0#?](,+)(?![0#?,])", shape))))
    tokens = [token for token in tokens if token[0] != ","]
    point = tokens.index((".", "")) if (".", "") in tokens else len(tokens)
    places = sum(code in _PADDING for code, _ in tokens[point:])
    rounded = value.quantize(Decimal(1).scaleb(-places), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    after = "".join(
        next(digits, _PADDING[code]) if code in _PADDING else code or text
        for code, text in tokens[point:]
    )
    return _whole(whole.lstrip("0"), tokens[:point], grouped) + after


def _whole(digits: str, tokens: list[Token], grouped: bool) -> str:
    """Placeholders are filled from the right, and the first takes the digits that are left."""
    texts = [code or text for code, text in tokens]
    holders = [at for at, (code, _) in enumerate(tokens) if code in _PADDING]
    if not holders:
        return "".join(texts) + digits
    unused = holders[: max(len(holders) - len(digits), 0)]
    digits = "".join(_PADDING[texts[at]] for at in unused) + digits
    shown = [
        f"{digit}," if grouped and left and left % 3 == 0 else digit
        for left, digit in zip(range(len(digits) - 1, -1, -1), digits)
    ]
    for at in reversed(holders[1:]):
        texts[at] = shown.pop() if shown else ""
    texts[holders[0]] = "".join(shown)
    return "".join(texts)


def _scientific(value: Decimal, tokens: list[Token], at: int) -> str:
    shape = "".join(code for code, _ in tokens[:at] if code in ("0", "#", "?", "."))
    whole, _, decimals = shape.partition(".")
    step = len(whole) or 1  # ##0.0E+0 keeps to multiples of three
    power = value.adjusted() // step * step if value else 0
    if round(value.scaleb(-power), len(decimals)) >= 10**step:
        power += step
    sign = "-" if power < 0 else tokens[at][0][1].strip("-")
    exponent = _fixed(Decimal(abs(power)), tokens[at + 1 :])
    return f"{_fixed(value.scaleb(-power), tokens[:at])}E{sign}{exponent}"


def _fraction(value: Decimal, tokens: list[Token]) -> str:
    pattern = "".join(code or text for code, text in tokens)
    parts = re.fullmatch(r"(.*?)([0#?,]+ +)?[0#?]+/([1-9]\d*|[0#?]+)(.*)", pattern, re.S)
    if not parts:
        return _fixed(value, tokens)
    before, mixed, below, after = parts.groups()
    if below[0] in _PADDING:
        top, bottom = Fraction(value).limit_denominator(10 ** len(below) - 1).as_integer_ratio()
    else:
        top, bottom = round(value * int(below)), int(below)
    whole, top = divmod(top, bottom) if mixed else (0, top)
    shown = [str(whole) if whole or not top else "", f"{top}/{bottom}" if top else ""]
    return before + " ".join(filter(None, shown)) + after
