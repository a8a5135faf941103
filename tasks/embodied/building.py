"""Making up houses."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from random import Random

from .furniture import COLOURS, FLOORS, Kind
from .grid import Grid
from .house import CELL, DOOR, Box, House, Room, Thing

LEAST_SIDE = 3.0
CLEARANCE = 0.15  # between pieces, and half of it between a piece and a wall


def build_house(kinds: Mapping[str, Kind], rng: Random) -> House:
    """Two to five rooms of different kinds, each of which can be walked to."""
    while True:
        boxes = _plan(rng.randint(2, len(FLOORS)), rng)
        rooms = list(map(Room, rng.sample(list(FLOORS), len(boxes)), boxes))
        doors = [door for a, b in combinations(boxes, 2) if (door := _door(a, b, rng))]
        doors = [door for door in doors if rng.random() < 0.8]
        things = [x for room in rooms for x in _furnish(room, doors, kinds, rng)]
        house = House(rooms, doors, things, round(rng.uniform(0.65, 0.9), 2))
        if len(set(Grid(house).rooms.tolist())) == len(rooms):
            return house


def _plan(count: int, rng: Random) -> list[Box]:
    """Each room is built against a side of an earlier one."""
    boxes: list[Box] = []
    while len(boxes) < count:
        width, depth = (LEAST_SIDE + CELL * rng.randint(0, 2) for _ in range(2))
        x = y = 0.0
        if boxes:
            old, slide = rng.choice(boxes), CELL * rng.randint(-1, 1)
            x, y = rng.choice([
                (old.east, old.south + slide), (old.west - width, old.south + slide),
                (old.west + slide, old.north), (old.west + slide, old.south - depth),
            ])  # fmt: skip
        new = Box(x, y, x + width, y + depth)
        if not any(map(new.overlaps, boxes)):
            boxes.append(new)
    west, south = min(x.west for x in boxes), min(x.south for x in boxes)
    return [Box(a - west, b - south, c - west, d - south) for a, b, c, d in boxes]


def _door(a: Box, b: Box, rng: Random) -> tuple[float, float] | None:
    west, east = max(a.west, b.west), min(a.east, b.east)
    south, north = max(a.south, b.south), min(a.north, b.north)
    room_to_slide = int((max(east - west, north - south) - 2 * DOOR) / CELL)
    if min(east - west, north - south) != 0 or room_to_slide < 0:
        return None
    along = DOOR + CELL * rng.randint(0, room_to_slide)
    return (west, south + along) if west == east else (west + along, south)


def _furnish(
    room: Room, doors: Sequence[tuple[float, float]], kinds: Mapping[str, Kind], rng: Random
) -> Iterator[Thing]:
    large = [kind for kind in kinds.values() if room.name in kind.rooms and not kind.small]
    small = [kind for kind in kinds.values() if kind.small]
    rng.shuffle(small)
    taken = [Box(x - DOOR / 2, y - DOOR / 2, x + DOOR / 2, y + DOOR / 2) for x, y in doors]
    for kind in rng.sample(large, min(len(large), rng.randint(3, 4))):
        for thing in (_against_a_wall(kind, room.box, rng) for _ in range(20)):
            inside = room.box.holds(*thing.box[:2]) and room.box.holds(*thing.box[2:])
            if inside and all(thing.box.gap(box) > CLEARANCE for box in taken):
                taken.append(thing.box)
                yield thing
                if kind.top and small and rng.random() < 0.6:
                    colour = rng.choice(list(COLOURS))
                    yield thing._replace(kind=small.pop(), colour=colour, z=kind.top)
                break


def _against_a_wall(kind: Kind, box: Box, rng: Random) -> Thing:
    turns, out = rng.randrange(4), kind.half[1] + CLEARANCE / 2
    x, y = rng.uniform(box.west, box.east), rng.uniform(box.south, box.north)
    places = [(x, box.north - out), (box.west + out, y), (x, box.south + out), (box.east - out, y)]
    x, y = places[turns]
    return Thing(kind, rng.choice(list(COLOURS)), round(x, 2), round(y, 2), 0.0, turns)
