"""The files that some code rests on, so that a result is not reused after they have changed."""

import ast
import hashlib
import importlib.util
import os
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from .files import PACKAGE


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def package_digest() -> str:
    """Of gpdial's own code and data, which someone may be editing."""
    folders = [path.parent for path in PACKAGE.glob("*/__init__.py")] + [PACKAGE / "config"]
    paths = sorted(x for folder in folders for x in folder.rglob("*.*") if x.suffix != ".pyc")
    return hashlib.sha256("".join(map(digest_of, paths)).encode()).hexdigest()[:16]


def files_behind(module: str, texts: Iterable[str] = ()) -> list[Path]:
    """A module's file, then those that it imports or names, at any depth, and that `texts` name.

    Installed libraries are left out, but for the module's own.
    """
    home, found = module.partition(".")[0], dict[Path, None]()
    libraries = [sys.base_prefix, site.getusersitepackages(), *site.getsitepackages()]
    waiting, seen = [module], set[str]()
    while waiting:
        if (name := waiting.pop(0)) in seen:
            continue
        seen.add(name)
        top = name.partition(".")[0]
        # Finding a submodule imports its parents, so a library is ruled out by its top.
        own = _source_of(top)
        installed = own and top != home and any(map(own.is_relative_to, libraries))
        if not own or installed or (top == "gpdial" and name != module):
            continue
        waiting.append(name.rpartition(".")[0])
        if (path := _source_of(name)) and path.is_file():
            found[path] = None
            names, strings = _mentions(path, name)
            waiting += [*names, *(x for x in strings if x.replace(".", "").isidentifier())]
            found |= dict.fromkeys(_named_files(strings, path.parent))
    return list(found | dict.fromkeys(_named_files(texts, Path())))


def _source_of(name: str) -> Path | None:
    """For a package without `__init__.py`, its folder."""
    with suppress(ImportError, ValueError, AttributeError):
        if spec := importlib.util.find_spec(name):
            places = [spec.origin] if spec.has_location else spec.submodule_search_locations
            return next((Path(x) for x in places or () if x), None)
    return None


def _mentions(path: Path, module: str) -> tuple[list[str], list[str]]:
    """What it imports, inside functions too, and its strings."""
    names, strings = list[str](), list[str]()
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())) if path.suffix == ".py" else ():
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{base}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.append(node.value)
    return names, strings


def _named_files(texts: Iterable[str], folder: Path) -> Iterator[Path]:
    paths = (place / text for text in texts for place in (Path(), folder))
    return (path.resolve() for path in paths if os.path.isfile(path))  # noqa: PTH113 (never raises)
