"""Splitting text into words, and the general English that goes with them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from gpdial.support.files import read_text

ENGLISH: dict[str, Any] = tomllib.loads(read_text(Path(__file__).with_name("english.toml")))
EVERYDAY = frozenset(ENGLISH["everyday"].split())
FILLERS = frozenset(ENGLISH["fillers"].split())
SENTENCE_ENDS = frozenset(".?!;")
PUNCTUATION = SENTENCE_ENDS | {","}

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[a-z]+)?|[&#+.?!;,]")
_SPELT = {word: str(number) for number, word in enumerate(ENGLISH["numbers"].split())}
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ly", ""),
    ("ern", ""),
    ("side", ""),
    ("ies", "y"),
    ("ing", ""),
    ("ing", "e"),
)
_NAME_PARTS = frozenset(ENGLISH["name_parts"].split())


def tokens(text: str) -> list[str]:
    """Lower-case words without accents, numbers, and punctuation. Contractions are spelt out."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("\u2019", "'"))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    found: list[str] = []
    for token in _TOKEN.findall(text.lower()):
        spelt = ENGLISH["contractions"].get(token)
        if token not in FILLERS:
            found += spelt.split() if spelt else [token.replace("'", "")]
    return found


def key(phrase: str) -> str:
    """A phrase without its spaces, so that "sea food" and "seafood" are one."""
    return "".join([token for token in tokens(phrase) if token not in PUNCTUATION])


def stems(word: str) -> Iterator[str]:
    """What `word` may be a form of: "moderately", "northern", "addresses", "four"."""
    if word in _SPELT:
        yield _SPELT[word]
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 2:
            yield word.removesuffix(ending) + replacement


def listed(phrases: str) -> list[str]:
    """One of `english.toml`'s comma-separated lists."""
    return [phrase.strip() for phrase in phrases.split(",") if phrase.strip()]


@cache
def name_parts(name: str) -> tuple[str, ...]:
    """The words in a slot's name. A run of letters is split only if all of it is known."""
    return tuple(part for run in re.findall(r"[^\W_]+", name) for part in _split(run) or [run])


def _split(run: str) -> list[str] | None:
    if run in _NAME_PARTS:
        return [run]
    for end in range(min(len(run) - 1, 12), 1, -1):
        if run[:end] in _NAME_PARTS and (rest := _split(run[end:])):
            return [run[:end], *rest]
    return None
