"""Finding, reading and safely writing files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from .errors import InputError

PACKAGE = Path(__file__).parents[1]
MAX_TEXT_BYTES = 100_000_000


def search_folders(root: Path | None) -> list[Path]:
    """Where domains and nested files are looked for, in order."""
    return [Path(), *([root] if root else []), PACKAGE]


def find_file(name: str | Path, root: Path | None) -> Path | None:
    """The first file of this name. Its case may differ, as PyDial's own configs need."""
    for folder in search_folders(root):
        path = folder / name
        if path.is_file():
            return path
        for sibling in sorted(path.parent.glob("*")):
            if sibling.name.lower() == path.name.lower() and sibling.is_file():
                return sibling
    return None


def read_text(path: Path) -> str:
    with _reading(path):
        _check_size(path)
        return path.read_text(encoding="utf-8-sig")


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 10**6} MB.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def read_json_lines(path: Path, any_size: bool = False) -> Iterator[tuple[int, Any]]:
    """Each line that is not blank, with its number. There must be one."""
    empty = True
    with _reading(path), path.open(encoding="utf-8-sig") as file:
        if not any_size:
            _check_size(path)
        for number, line in enumerate(iter(partial(file.readline, MAX_TEXT_BYTES), ""), 1):
            if line.strip():
                try:
                    content, empty = json.loads(line), False
                except (ValueError, RecursionError) as error:
                    raise InputError(f"{path}, line {number} is not valid JSON: {error}.") from None
                yield number, content
    if empty:
        raise InputError(f"{path} is empty.")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def as_text(cell: Any) -> str | None:
    """SQLite and JSON both let a 4 be stored as 4, 4.0 or "4", and a yes as true."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool) or (isinstance(cell, float) and cell.is_integer()):
        return str(int(cell))
    return str(cell)
