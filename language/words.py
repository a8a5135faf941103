"""Splitting text into words, and the general English that goes with them."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from gpdial.support.files import read_text

ENGLISH: dict[str, Any] = tomllib.loads(read_text(Path(__file__).with_name("english.toml")))
EVERYDAY = frozenset(ENGLISH["everyday"].split())
COMMON = EVERYDAY | frozenset(ENGLISH["common"].split())
FUNCTION_WORDS = frozenset(ENGLISH["function_words"].split())
COUNTED = frozenset(ENGLISH["counted"].split())
LINKING_WORDS = frozenset(ENGLISH["links"].split())
FILLERS = frozenset(ENGLISH["fillers"].split())
SENTENCE_ENDS = frozenset(".?!;")
PUNCTUATION = SENTENCE_ENDS | {","}

_TOKEN = re.compile(
    r"\d{1,4}([-/])\d\d?\1\d{1,4}|\d\d?:\d\d|\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[a-z]+)?"
    r"|[<>]=?|(?<= )-(?= [£$€]?\d)|[&#+.?!;,£$€¥₹%]"
)
# Spelt out before the text is split, as their punctuation would be lost or would end a sentence.
_SHORTHANDS = {
    re.compile(r" (?=n't\b|'(?:s|m|d|ll|re|ve)\b)"): "",
    re.compile(r"(?<=n) ' ?t\b"): "'t",
    re.compile(r"(?<=\d) ?([ap])\.m\b\.?"): r" \1m",
    re.compile(r'(?<=\d)["”″]'): " inch",
    re.compile(
        r"(?<![\w/:.-])([£$€]?\d[\d,.:]*(?:k|[ap]m)?) ?[-–] ?(?=[£$€]?\d[\d,.:]*(?![\d/-]))"
    ): r"\1 - ",
    re.compile(r"\b(vs|approx|max|min|no(?=\. ?\d))\."): r"\1",
}
_CONTRACTIONS: dict[str, str] = ENGLISH["contractions"]
_VERBS = {"d": "would", "ll": "will", "re": "are", "ve": "have"}
_SPELT = {word: str(number) for number, word in enumerate(ENGLISH["numbers"].split()[:13])}
_ENDINGS = (
    ("s", ""), ("es", ""), ("ly", ""), ("ern", ""), ("side", ""), ("ies", "y"), ("ing", ""),
    ("ing", "e"), ("ed", ""), ("ed", "e"),
)  # fmt: skip
FAMILIES = [frozenset(words.split()) for words in ENGLISH["families"]]  # such as the colours
_NAME_PARTS = frozenset(ENGLISH["name_parts"].split())


def tokens(text: str) -> list[str]:
    """Lower-case words without accents, numbers, and punctuation. Contractions are spelt out."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("\u2019", "'"))
        bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
        text = unicodedata.normalize("NFC", bare)  # puts Korean syllables together again
    found: list[str] = []
    text = text.lower()
    if not text.replace(" ", "").isalnum():  # every shorthand has some punctuation
        for shorthand, spelling in _SHORTHANDS.items():
            text = shorthand.sub(spelling, text)
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token in FILLERS:
            continue
        if "'" in token or token in _CONTRACTIONS:
            found += _spelt_out(token)
        else:
            found.append(token)
    return found


def _spelt_out(contraction: str) -> list[str]:
    if spelt := _CONTRACTIONS.get(contraction):
        return spelt.split()
    if contraction.endswith("n't"):
        return f"{contraction[:-3]} not".split()
    word, _, ending = contraction.partition("'")
    return [word, _VERBS[ending]] if ending in _VERBS else [word + ending]


def bare_words(phrase: str) -> tuple[str, ...]:
    return tuple([word for word in tokens(phrase) if word not in PUNCTUATION and word != "-"])


def key(phrase: str) -> str:
    """A phrase without its spaces, so that "sea food" and "seafood" are one."""
    return "".join(bare_words(phrase))


@lru_cache(2**14)
def stems(word: str) -> tuple[str, ...]:
    """What `word` may be a form of: "moderately", "northern", "addresses", "four"."""
    endings = [x for x in _ENDINGS if word.endswith(x[0]) and len(word) > len(x[0]) + 2]
    forms = tuple(word.removesuffix(ending) + replacement for ending, replacement in endings)
    return (_SPELT[word], *forms) if word in _SPELT else forms


@lru_cache(2**14)
def is_common(word: str) -> bool:
    """Whether it is a form of a common English word."""
    return word in COMMON or not COMMON.isdisjoint(stems(word))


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
