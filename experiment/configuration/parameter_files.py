"""The small files that a config names: habits, error tables, kernel parameters, word vectors."""

import re
from collections.abc import Collection
from pathlib import Path

from gpdial.simulation.noise.channel import ErrorTables
from gpdial.simulation.users.habits import Habits
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_text
from gpdial.support.settings import real


def _as_written(field: str) -> str:
    """`correct_nb_len_dist` is `correctNBLenDist` in a file, and `greeting` is `Greeting`."""
    name = field.title().replace("_", "").replace("Nb", "NB")
    return name if field in Habits._fields else name[0].lower() + name[1:]


_FIELDS = {_as_written(field): field for field in (*Habits._fields, *ErrorTables._fields)}
_BY_LOWER_CASE = {name.lower(): field for name, field in _FIELDS.items()}


def read_habits(path: Path) -> tuple[Habits, Habits]:
    """The low and the high end of each habit's range."""
    stated = {k: v for k, v in _read_parameters(path).items() if k in Habits._fields}
    for field, ends in stated.items():
        if len(ends) > 2 or ends[0] > ends[-1] or ends[-1] > 1:
            raise InputError(
                f"{path}: {_as_written(field)} must be a probability, or [low, high] of them."
            )
    low, high = (Habits(**{field: ends[at] for field, ends in stated.items()}) for at in (0, -1))
    return low, high


def read_error_tables(path: Path) -> ErrorTables:
    stated = {k: v for k, v in _read_parameters(path).items() if k in ErrorTables._fields}
    for field, numbers in stated.items():
        if field.endswith("dist") and not any(numbers):
            raise InputError(f"{path}: {_as_written(field)} is all zeros.")
    tables = ErrorTables(**stated)
    scores = tables.correct_mean, tables.correct_var, tables.incorrect_mean, tables.incorrect_var
    if len(set(map(len, scores))) > 1:
        raise InputError(f"{path}: the means and the variances must be lists of one length.")
    return tables


def read_theta(path: Path) -> tuple[float, ...]:
    line = read_text(path).strip().partition("\n")[0].partition("#")[0]
    try:
        height, width = map(real(1e-6).read, re.split(r"\s*,\s+|\s+", line.strip()))
    except ValueError:
        raise InputError(
            f"{path} must start with two positive numbers, the kernel's height and width."
        ) from None
    return height, width


def read_word_vectors(path: Path, words: Collection[str]) -> dict[str, tuple[float, ...]]:
    """Those of `words` that the file has. Each line is a word and its numbers."""
    lines = (line.split() for line in read_text(path).splitlines())
    try:
        vectors = {x[0]: tuple(map(real().read, x[1:])) for x in lines if x and x[0] in words}
    except ValueError:
        vectors = {}
    if len(set(map(len, vectors.values()))) != 1:
        raise InputError(f"{path} must hold a word and a vector of one length on each line.")
    return vectors


def _read_parameters(path: Path) -> dict[str, tuple[float, ...]]:
    """Lines of `Name = number` or `Name = [a, b, ...]`. One file may hold habits and tables."""
    parameters = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        content = re.split("[#;]", line)[0].strip()
        if not content or re.fullmatch(r"\[\w+\]", content):
            continue
        name, _, value = (
            part.strip(" \t'\"") for part in re.sub(":", "=", content, count=1).partition("=")
        )
        if name.lower() not in _BY_LOWER_CASE:
            raise InputError(f"{path}, line {number}: {name} is unknown. {nearest(name, _FIELDS)}")
        # Without brackets a comma could be a decimal one, so it separates nothing.
        listed = value[1:-1].rstrip(", ").split(",") if re.fullmatch(r"\[.*\]", value) else [value]
        try:
            parameters[_BY_LOWER_CASE[name.lower()]] = tuple(map(real(0).read, listed))
        except ValueError:
            raise InputError(
                f"{path}, line {number}: {name} must be a number or [a, b, ...], none negative."
            ) from None
    if not parameters:
        raise InputError(f"{path} sets no parameters.")
    return parameters
