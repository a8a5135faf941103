"""The question bank: an editable TOML file, and the columns of a product table."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_text
from gpdial.support.formats import QUESTION_BANK
from gpdial.tasks.neural.words import words_of

MAX_QUESTIONS, MAX_OPTIONS = 200, 50
SHIPPED = sorted(Path(__file__).with_name("banks").glob("*.toml"))
NO_ANSWER = -1
YES_NO = ("yes", "yeah", "yep"), ("no", "nope")
_KEYS = ("ask", "prompt", "options", "yes", "not_for")


@dataclass(frozen=True)
class Question:
    """Each option has its name and synonyms, and either a prompt for SigLIP or exact answers."""

    text: str
    spellings: tuple[tuple[str, ...], ...]
    prompts: tuple[str, ...] = ()
    exact: Mapping[str, int] | None = None  # by the photo's digest
    not_for: tuple[str, ...] = ()  # other questions' options, after which it is not asked

    @property
    def options(self) -> list[str]:
        return [names[0] for names in self.spellings]

    def option_in(self, answer: str) -> int:
        """The option that a model's `answer` names first, and at most length."""
        said = f" {' '.join(words_of(answer))} "
        found = [
            (said.index(phrase), -len(phrase), option)
            for option, names in enumerate(self.spellings)
            for name in names
            if (phrase := f" {' '.join(words_of(name))} ") in said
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
    version = QUESTION_BANK.check(content.get("version", 1), path)
    about, entries = str(content.get("about", "a photo")), content.get("question", [])
    if not isinstance(entries, list) or len(entries) > MAX_QUESTIONS:
        raise InputError(f"{path} must have [[question]] tables, and at most {MAX_QUESTIONS}.")
    places = (f"{path}, question {number}" for number in range(1, len(entries) + 1))
    questions = [_question(x, about, place) for x, place in zip(entries, places)]
    options = [name for question in questions for name in question.options]
    for question in questions:
        if unknown := [name for name in question.not_for if name not in options]:
            raise InputError(f"{path} has no option {unknown[0]}. {nearest(unknown[0], options)}")
    if version == 1:  # it may be a copy of a shipped bank, from before they had `not_for`
        shipped = {x.text: x.not_for for bank in SHIPPED for x in read_bank(bank).questions}
        questions = [replace(x, not_for=x.not_for or shipped.get(x.text, ())) for x in questions]
    return Bank(about, questions)


def _question(entry: Any, about: str, place: str) -> Question:
    if not isinstance(entry, dict) or not _is_text(entry.get("ask")):
        raise InputError(f'{place} needs its words, as in ask = "What colour is it?".')
    _check_keys(entry, _KEYS, place)
    not_for = entry.get("not_for", [])
    if not isinstance(not_for, list) or not all(map(_is_text, not_for)):
        raise InputError(f'{place} must list options, as in not_for = ["hat", "skirt"].')
    if _is_text(entry.get("yes")) and "options" not in entry:
        return Question(entry["ask"], YES_NO, (entry["yes"], about), not_for=tuple(not_for))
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
    return Question(entry["ask"], spellings, prompts, not_for=tuple(not_for))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(words_of(value))


def _check_keys(table: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"{place} has the unknown key {key}. {nearest(key, known)}")
