"""Where the agent can stand, where each act takes it, and how far it is from a thing."""

from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from gpdial.support.errors import InputError

from .house import CELL, DOOR, House, Thing

ACTS = ("forward", "left", "right", "stop")
FORWARD, LEFT, RIGHT, STOP = range(4)
PROGRESS_REWARD = 0.05  # for each act nearer; a right answer earns 1
HEADINGS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # each to the left of the last
BODY = 0.15  # how near the agent's middle comes to furniture
NEAREST, FARTHEST, ASIDE = 0.4, 1.5, 0.6  # a good view's gap in metres, and its greatest tangent
Ints = NDArray[np.int64]


class Pose(NamedTuple):
    x: float
    y: float
    heading: int


class Grid:
    """Poses are numbered, four to a cell. Only the largest connected set of cells is kept."""

    def __init__(self, house: House) -> None:
        self.house = house
        cells = [
            (x, y, number)
            for number, (_, box) in enumerate(house.rooms)
            for x in range(self._steps(box.west), self._steps(box.east))
            for y in range(self._steps(box.south), self._steps(box.north))
        ]
        places, rooms = np.array(cells)[:, :2], np.array(cells)[:, 2]
        points = self._metres(places)
        clear = [gaps(points, thing) > BODY for thing in house.things]
        free = np.all([*clear, _clear_of_walls(house, points, rooms)], 0)
        if not free.any():
            raise InputError("This flat is so full that there is nowhere to stand.")
        places, rooms = places[free], rooms[free]
        _, parts = scipy.sparse.csgraph.connected_components(_graph(self._ahead(places, rooms)))
        kept = parts == np.bincount(parts, minlength=1).argmax()
        ahead = self._ahead(places[kept], rooms[kept])
        self.points, self.rooms = self._metres(places[kept]).repeat(4, 0), rooms[kept].repeat(4)
        cell, self.headings = np.divmod(np.arange(len(self.points)), 4)
        turned = (4 * cell + (self.headings + turn) % 4 for turn in (1, -1, 0))
        self.moves: Ints = np.stack([4 * ahead.ravel() + self.headings, *turned], 1)

    def _steps(self, metres: float) -> int:
        return round(metres / CELL) * self.house.fineness

    def _metres(self, places: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray((places + 0.5) * CELL / self.house.fineness)

    def _ahead(self, places: Ints, rooms: Ints) -> Ints:
        """(cells, 4): the next cell in each heading, or the same one if the way is barred."""
        own = np.arange(len(places))[:, None]
        numbers = np.full(places.max(0) + 2, -1)  # the spare row and column also serve as -1
        numbers[*places.T] = own[:, 0]
        others = numbers[*(places[:, None] + HEADINGS).transpose(2, 0, 1)]
        between = self._metres(places[:, None] + HEADINGS / 2)
        passable = (rooms[others] == rooms[own]) | in_a_door(self.house, between)
        return np.where((others >= 0) & passable, others, own)

    def pose(self, number: int) -> Pose:
        x, y = self.points[number].tolist()
        return Pose(x, y, int(self.headings[number]))

    def distances(self, thing: Thing) -> Ints | None:
        """The fewest acts from each pose to a good view of `thing`, if there is one."""
        offsets, ahead = [thing.x, thing.y] - self.points, HEADINGS[self.headings]
        before = (offsets * ahead).sum(1)
        aside = np.abs((offsets * ahead[:, ::-1]).sum(1))
        gap, room = gaps(self.points, thing), self.house.rooms.index(self.house.room_of(thing))
        good = (
            (aside < ASIDE * before) & (gap >= NEAREST) & (gap <= FARTHEST) & (self.rooms == room)
        )
        if not good.any():
            return None
        backwards = _graph(self.moves).T
        acts: Ints = scipy.sparse.csgraph.dijkstra(
            backwards, indices=np.flatnonzero(good), unweighted=True, min_only=True
        ).astype(np.int64)
        return acts


def shortest_path(moves: Ints, distances: Ints, start: int) -> tuple[list[int], list[int]]:
    """The poses, and the act at each. Of equally good acts, it takes forward."""
    poses, acts = [start], []
    while distances[poses[-1]]:
        acts.append(int(distances[moves[poses[-1]]].argmin()))
        poses.append(int(moves[poses[-1], acts[-1]]))
    return poses, [*acts, STOP]


def in_a_door(house: House, points: ArrayLike, margin: float = 0.0) -> NDArray[np.bool_]:
    offsets = np.asarray(points)[..., None, :] - np.reshape(house.doors, (-1, 2))
    return np.asarray((np.abs(offsets).sum(-1) < DOOR / 2 - margin).any(-1))


def _clear_of_walls(house: House, points: NDArray[np.float64], rooms: Ints) -> NDArray[np.bool_]:
    """Nearer than BODY, which only fine steps allow, the camera would see through a wall."""
    boxes = np.array([room.box for room in house.rooms])[rooms]
    inside = np.minimum(points - boxes[:, :2], boxes[:, 2:] - points).min(1) > BODY
    return np.asarray(inside | in_a_door(house, points, BODY))


def gaps(points: NDArray[np.float64], thing: Thing) -> NDArray[np.float64]:
    box = np.array(thing.box)
    lengths: NDArray[np.float64] = np.linalg.norm(points - points.clip(box[:2], box[2:]), axis=1)
    return lengths


def _graph(successors: Ints) -> "scipy.sparse.csr_matrix":
    count, each = successors.shape
    edges = np.arange(count).repeat(each), successors.ravel()
    return scipy.sparse.csr_matrix((np.ones(successors.size), edges), (count, count))
