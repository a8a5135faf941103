"""The kinds of thing that a house may hold: our own solids, or a folder of OBJ meshes."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from gpdial.support.errors import InputError
from gpdial.support.files import read_json, read_text
from gpdial.tasks.neural.words import words_of

COLOURS = {
    "red": (0.85, 0.1, 0.1), "orange": (1.0, 0.5, 0.05), "yellow": (0.95, 0.9, 0.1),
    "green": (0.1, 0.65, 0.2), "blue": (0.1, 0.3, 0.9), "purple": (0.55, 0.15, 0.75),
    "white": (1.0, 1.0, 1.0), "black": (0.13, 0.13, 0.13),
}  # fmt: skip
FLOORS = {  # a floor's colour tells the kind of room
    "living room": (0.62, 0.47, 0.32), "bedroom": (0.66, 0.5, 0.56), "kitchen": (0.72, 0.72, 0.56),
    "bathroom": (0.46, 0.64, 0.68), "office": (0.4, 0.43, 0.42),
}  # fmt: skip
MAX_KINDS = 100
MAX_METRES = 3.0


@dataclass(frozen=True)
class Kind:
    name: str
    half: tuple[float, float, float]  # of its width, depth and height
    rooms: Sequence[str] = tuple(FLOORS)
    small: bool = False  # it stands on another's top
    top: float | None = None
    solids: Sequence[Sequence[Any]] = ()
    mesh: Path | None = None
    shift: tuple[float, float, float] = (0, 0, 0)  # that stands the mesh on the origin


def load_kinds(meshes: Path | None = None) -> dict[str, Kind]:
    if meshes:
        return _mesh_kinds(meshes)
    entries = tomllib.loads(read_text(Path(__file__).with_name("furniture.toml")))
    return {name: _solid_kind(name, **entry) for name, entry in entries.items()}


def _solid_kind(name: str, solids: list[Any], legs: Sequence[float] = (), **rest: Any) -> Kind:
    if legs:
        x, y, height = legs
        corners = product((-x, x), (-y, y))
        solids = solids + [["box", a, b, height / 2, 0.035, 0.035, height / 2] for a, b in corners]
    reach = np.max(
        [np.add(np.abs(x[1:4]), [x[4], x[4 if x[0] == "cylinder" else 5], x[-1]]) for x in solids],
        0,
    ).tolist()
    return Kind(name, (reach[0], reach[1], reach[2] / 2), solids=solids, **rest)


def _mesh_kinds(folder: Path) -> dict[str, Kind]:
    """Named by a `catalog.json` of `{"name", "file"}` if there is one, or else by their files."""
    if (catalog := folder / "catalog.json").exists():
        try:
            files = {folder / x["file"]: str(x["name"]) for x in read_json(catalog)}
        except (KeyError, TypeError):
            raise InputError(f"{catalog} must be a list of objects with name and file.") from None
    else:
        paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".obj")
        files = {path: path.stem.replace("_", " ") for path in paths}
    named = {" ".join(words_of(name)): path for path, name in reversed(files.items())}
    if not 2 <= len(named) <= MAX_KINDS:
        raise InputError(f"{folder} must hold from 2 to {MAX_KINDS} differently named OBJ meshes.")
    return {name: _mesh_kind(name, path) for name, path in sorted(named.items())}


def _mesh_kind(name: str, path: Path) -> Kind:
    lines = (line.split() for line in read_text(path).splitlines())
    try:
        vertices = np.array([x[1:4] for x in lines if x[:1] == ["v"]], float).reshape(-1, 3)
        low, high = vertices.min(0), vertices.max(0)
    except ValueError:
        raise InputError(f"{path} is not an OBJ mesh.") from None
    if not 0.05 <= (size := (high - low).max()) <= MAX_METRES:
        raise InputError(f"{path} is {size:g} across. Meshes must be in metres, with z up.")
    x, y, z = ((high - low) / 2).tolist()
    return Kind(name, (x, y, z), mesh=path, shift=(-low[0] - x, -low[1] - y, -low[2]))
