"""Houses with their questions and shortest paths, in EQA v1 JSON and two files beside it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from gpdial.support.errors import InputError
from gpdial.support.files import read_json, write_text
from gpdial.support.formats import HOUSES
from gpdial.support.workers import Advance

from .building import build_house
from .furniture import Kind, load_kinds
from .grid import Grid, shortest_path
from .house import WALL_HEIGHT, Box, House, house_from
from .questions import Question, is_hard_to_guess, reachable_questions, spreads

SHARES = {"train": 0.8, "val": 0.05, "test": 0.15}


class Case(NamedTuple):
    house: str
    question: Question
    spawn: int  # the pose at which its shortest path begins


@dataclass(frozen=True)
class Dataset:
    kinds: dict[str, Kind]
    houses: dict[str, House]
    splits: dict[str, list[Case]]
    fingerprint: str
    fineness: int


def generate(
    folder: Path,
    count: int,
    seed: int,
    meshes: Path | None,
    advance: Advance,
    fineness: int = 1,
) -> dict[str, int]:
    """Gives the number of questions in each split."""
    kinds, houses, found, paths = load_kinds(meshes), {}, {}, {}
    for number in range(count):
        rng, name = Random(f"{seed} {number}"), f"house{number:05}"
        grid = Grid(house := replace(build_house(kinds, rng), fineness=fineness))
        houses[name], found[name] = house, list(_reachable(grid, rng))
        advance()
    spread = spreads(question for own in found.values() for question, _ in own)
    records: dict[str, list[dict[str, Any]]] = {name: [] for name in houses}
    for name, own in found.items():
        for number, (question, path) in enumerate(own):
            if is_hard_to_guess(*spread[question.text]):
                records[name].append(_record(name, houses[name], number, question, spread))
                paths[f"{name}_{number}"] = path
    first, second = (
        count - max(1, round(count * x)) for x in (1 - SHARES["train"], SHARES["test"])
    )
    names = list(houses)
    splits = {"train": names[:first], "val": names[first:second], "test": names[second:]}
    sizes = {split: sum(len(records[name]) for name in own) for split, own in splits.items()}
    if not sizes["train"] or not sizes["test"]:
        raise InputError(f"{count} houses are too few for any question to recur. Make more.")
    plans = {name: house.as_json() for name, house in houses.items()}
    files: dict[str, dict[str, Any]] = {
        "houses.json": {
            "meshes": meshes and str(meshes.resolve()),
            "fineness": fineness,
            "houses": plans,
        },
        "paths.json": {"paths": paths},
        "eqa.json": {"questions": records, "splits": splits},
    }
    texts = {
        folder / name: json.dumps({"version": HOUSES.version, **x}) for name, x in files.items()
    }
    if any(path.exists() and not _holds(path, files[path.name]) for path in texts):
        raise InputError(f"{folder} holds other houses. Choose another --out, or remove it.")
    for file, text in texts.items():
        write_text(file, text)
    return sizes


def _holds(path: Path, content: dict[str, Any]) -> bool:
    """Whether an earlier run wrote the same, in whichever version."""
    stored = read_json(path)
    return isinstance(stored, dict) and all(
        stored.get(key, 1 if key == "fineness" else None) == x for key, x in content.items()
    )


def _reachable(grid: Grid, rng: Random) -> Iterator[tuple[Question, dict[str, Any]]]:
    """Each question that can be answered, with a path from the far third of the house."""
    for question, distances in reachable_questions(grid):
        far = distances.argsort(kind="stable")[2 * len(distances) // 3 :]
        poses, acts = shortest_path(grid.moves, distances, int(rng.choice(far.tolist())))
        positions = [list(grid.pose(pose)) for pose in poses]
        yield question, {"spawn": poses[0], "actions": acts, "positions": positions}


def _record(
    name: str, house: House, number: int, question: Question, spread: dict[str, tuple[int, float]]
) -> dict[str, Any]:
    thing = house.things[question.thing]
    room, (count, entropy) = house.room_of(thing), spread[question.text]

    def y_up(box: Box, low: float, high: float) -> dict[str, list[float]]:
        return {"min": [box.west, low, -box.north], "max": [box.east, high, -box.south]}

    height = thing.z, thing.z + 2 * thing.kind.half[2]
    return {
        "id": number,
        "house": name,
        "question": question.text,
        "answer": question.answer.replace(" ", "_"),
        "type": question.type,
        "meta": {"thing": question.thing},
        "bbox": [
            {
                "type": "object",
                "name": thing.kind.name,
                "target": True,
                "box": y_up(thing.box, *height),
            },
            {
                "type": "room",
                "name": [room.name],
                "target": False,
                "box": y_up(room.box, 0, WALL_HEIGHT),
            },
        ],
        "accept": True,
        "entropy": entropy,
        "count": count,
    }


def read_dataset(folder: Path) -> Dataset:
    if not (folder / "eqa.json").exists():
        raise InputError(f"There are no houses in {folder}. Run `pydial embodied generate` first.")
    plans, paths, eqa = files = [
        read_json(folder / f"{x}.json") for x in ("houses", "paths", "eqa")
    ]
    try:
        for content in files:
            HOUSES.check(content["version"], folder)
        kinds = load_kinds(plans["meshes"] and Path(plans["meshes"]))
        fineness = plans.get("fineness", 1)
        houses = {
            k: replace(house_from(x, kinds, f"{k} in {folder}"), fineness=fineness)
            for k, x in plans["houses"].items()
        }
        splits = {
            split: [
                _case(x, paths["paths"], houses) for name in names for x in eqa["questions"][name]
            ]
            for split, names in eqa["splits"].items()
        }
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"The files in {folder} are damaged ({error!r}). Generate again."
        ) from None
    content = json.dumps([plans["houses"], eqa] + ([fineness] if fineness > 1 else []))
    return Dataset(
        kinds, houses, splits, hashlib.sha256(content.encode()).hexdigest()[:16], fineness
    )


def _case(record: Any, paths: Any, houses: dict[str, House]) -> Case:
    name, answer = record["house"], record["answer"].replace("_", " ")
    thing = range(len(houses[name].things))[record["meta"]["thing"]]
    question = Question(record["type"], record["question"], answer, thing)
    return Case(name, question, paths[f"{name}_{record['id']}"]["spawn"])
