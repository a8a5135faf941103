"""The question bank: an editable TOML file, and the columns of a product table."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_text
from gpdial.support.formats import QUESTION_BANK
from gpdial.tasks.neural.words import words_of

MAX_QUESTIONS, MAX_OPTIONS = 200, 50
SHIPPED = sorted(Path(__file__).with_name("banks").glob("*.toml"))
NO_ANSWER = -1
_KEYS = ("ask", "prompt", "options", "yes")


@dataclass(frozen=True)
class Question:
    """Each option has its name and synonyms, and either a prompt for SigLIP or exact answers."""

    text: str
    spellings: tuple[tuple[str, ...], ...]
    prompts: tuple[str, ...] = ()
    exact: Mapping[str, int] | None = None  # by the photo's digest

    @property
    def options(self) -> list[str]:
        return [names[0] for names in self.spellings]

    def option_in(self, answer: str, whole: bool = False) -> int:
        """The option that `answer` names first, and at most length."""
        said = f" {' '.join(words_of(answer))} "
        found = [
            (said.index(phrase), -len(phrase), option)
            for option, names in enumerate(self.spellings)
            for name in names
            if (phrase := f" {' '.join(words_of(name))} ") in said and (phrase == said or not whole)
        ]
        return min(found)[2] if found else NO_ANSWER


@dataclass(frozen=True)
class Bank:
    about: str  # a sentence that is true of any photo that it suits
    questions: Sequence[Question]


def read_bank(path: Path) -> Bank:
    try:
        content = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    _check_keys(content, ("version", "about", "question"), str(path))
    QUESTION_BANK.check(content.get("version", 1), path)
    about, entries = str(content.get("about", "a photo")), content.get("question", [])
    if not isinstance(entries, list) or len(entries) > MAX_QUESTIONS:
        raise InputError(f"{path} must have [[question]] tables, and at most {MAX_QUESTIONS}.")
    places = (f"{path}, question {number}" for number in range(1, len(entries) + 1))
    return Bank(about, [_question(x, about, place) for x, place in zip(entries, places)])


def _question(entry: Any, about: str, place: str) -> Question:
    if not isinstance(entry, dict) or not _is_text(entry.get("ask")):
        raise InputError(f'{place} needs its words, as in ask = "What colour is it?".')
    _check_keys(entry, _KEYS, place)
    if _is_text(entry.get("yes")) and "options" not in entry:
        return Question(
            entry["ask"], (("yes", "yeah", "yep"), ("no", "nope")), (entry["yes"], about)
        )
    options, prompt = entry.get("options", []), entry.get("prompt")
    listed = isinstance(options, list) and 2 <= len(options) <= MAX_OPTIONS
    if not listed or not all(map(_is_text, options)) or "{}" not in str(prompt):
        raise InputError(
            f"{place} needs either `yes`, or a `prompt` with {{}} in it "
            f"and from 2 to {MAX_OPTIONS} `options` in words."
        )
    spellings = tuple(
        tuple(name.strip() for name in x.split("/") if _is_text(name)) for x in options
    )
    prompts = tuple(str(prompt).replace("{}", names[0]) for names in spellings)
    return Question(entry["ask"], spellings, prompts)


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(words_of(value))


def _check_keys(table: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"{place} has the unknown key {key}. {nearest(key, known)}")
