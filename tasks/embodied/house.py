"""A house, and its JSON. Lengths are metres; x is east, y is north and z is up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from gpdial.support.errors import InputError, nearest
from gpdial.support.formats import FLAT

from .furniture import COLOURS, FLOORS, Kind

CELL = 0.5  # the grid that walls and doors lie on
FINE = 3  # fine steps in a cell. A coarse one crosses it whole
DOOR, WALL_HEIGHT = 1.0, 2.4
MAX_METRES, MAX_THINGS = 30, 200
FACINGS = ("south", "east", "north", "west")  # each a quarter turn to the left of the last


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def holds(self, x: float, y: float) -> bool:
        return self.west <= x <= self.east and self.south <= y <= self.north

    def overlaps(self, other: "Box") -> bool:
        """Sharing a side is not overlapping."""
        inner = Box(self.west + 0.1, self.south + 0.1, self.east - 0.1, self.north - 0.1)
        return inner.gap(other) == 0

    def gap(self, other: "Box") -> float:
        across = max(0, other.west - self.east, self.west - other.east)
        along = max(0, other.south - self.north, self.south - other.north)
        return float((across**2 + along**2) ** 0.5)


class Room(NamedTuple):
    name: str
    box: Box


class Thing(NamedTuple):
    kind: Kind
    colour: str
    x: float
    y: float
    z: float = 0.0
    turns: int = 0  # its place in FACINGS

    @property
    def box(self) -> Box:
        across, along = self.kind.half[self.turns % 2], self.kind.half[1 - self.turns % 2]
        return Box(self.x - across, self.y - along, self.x + across, self.y + along)


@dataclass(frozen=True)
class House:
    rooms: Sequence[Room]
    doors: Sequence[tuple[float, float]]  # their middles
    things: Sequence[Thing] = ()
    shade: float = 0.8  # of the walls
    fineness: int = 1  # the agent's steps in a cell, which are no part of the plan

    def room_of(self, thing: Thing) -> Room:
        return next(room for room in self.rooms if room.box.holds(thing.x, thing.y))

    def as_json(self) -> dict[str, Any]:
        things = [
            {
                "name": x.kind.name,
                "colour": x.colour,
                "at": [x.x, x.y, x.z],
                "facing": FACINGS[x.turns],
            }
            for x in self.things
        ]
        rooms = [{"name": room.name, "box": list(room.box)} for room in self.rooms]
        doors = list(map(list, self.doors))
        return {
            "version": FLAT.version,
            "rooms": rooms,
            "doors": doors,
            "things": things,
            "shade": self.shade,
        }


def house_from(given: Any, kinds: Mapping[str, Kind], source: str) -> House:
    try:
        FLAT.check(given.get("version", 1), source)
        return _house(given, kinds)
    except KeyError as error:
        raise InputError(f"{source} lacks a key {error}.") from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{source} does not describe a flat: {error}") from None


def _house(given: Any, kinds: Mapping[str, Kind]) -> House:
    for key in given:
        _one_of(key, ("version", "rooms", "doors", "things", "shade"))
    if not 0 < len(given["rooms"]) + len(given["things"]) <= MAX_THINGS or not given["rooms"]:
        raise ValueError(f"it needs a room, and at most {MAX_THINGS} rooms and things.")
    rooms = [Room(_one_of(x["name"], FLOORS), Box(*_on_grid(x["box"]))) for x in given["rooms"]]
    for place, (name, box) in enumerate(rooms):
        if min(box.east - box.west, box.north - box.south) < DOOR:
            raise ValueError(f"the {name}'s box must be [west, south, east, north].")
        if any(box.overlaps(other.box) for other in rooms[:place]):
            raise ValueError(f"the {name} overlaps another room.")
    doors = [(x, y) for x, y in map(_on_grid, given.get("doors", []))]
    for door in doors:
        if sum(room.box.holds(*door) for room in rooms) != 2:
            raise ValueError(f"the door at {list(door)} is not between two rooms.")
    things = [_thing(entry, kinds) for entry in given["things"]]
    for thing in things:
        if not any(room.box.holds(thing.x, thing.y) for room in rooms) or not 0 <= thing.z < 3:
            raise ValueError(f"the {thing.kind.name} at {[thing.x, thing.y]} is in no room.")
    return House(rooms, doors, things, min(1.0, max(0.0, float(given.get("shade", 0.8)))))


def _thing(entry: Any, kinds: Mapping[str, Kind]) -> Thing:
    for key in entry:
        _one_of(key, ("name", "colour", "at", "facing"))
    x, y, z = [*map(float, entry["at"]), 0.0][:3]
    turns = FACINGS.index(_one_of(entry.get("facing", "south"), FACINGS))
    kind = kinds[_one_of(entry["name"], kinds)]
    return Thing(kind, _one_of(entry["colour"], COLOURS), x, y, z, turns)


def _one_of(word: str, known: Sequence[str] | Mapping[str, Any]) -> str:
    if (plain := " ".join(word.lower().replace("_", " ").split())) not in known:
        raise ValueError(f"{word} is not known. {nearest(word, known)}")
    return plain


def _on_grid(numbers: Sequence[float]) -> list[float]:
    if any(float(x) % CELL or not 0 <= float(x) <= MAX_METRES for x in numbers):
        raise ValueError(f"{numbers} must be multiples of {CELL} from 0 to {MAX_METRES}.")
    return list(map(float, numbers))
