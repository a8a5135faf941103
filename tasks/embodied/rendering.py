"""Drawing many houses, on every core. The workers never touch PyTorch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from gpdial.support.workers import worker_pool

from .camera import Camera, Sight
from .grid import Grid
from .house import House

T = TypeVar("T")
LABELLED = 80  # sights of each house, to pretrain on
COARSER = 4  # depth and labels are kept at this fraction of the picture's side
MIDDLES = np.s_[:, COARSER // 2 :: COARSER, COARSER // 2 :: COARSER]


def every_view(house: House, kinds: Sequence[str]) -> NDArray[np.uint8]:
    grid = Grid(house)
    with Camera(house, kinds) as camera:
        return np.stack([camera.rgb(*grid.pose(pose)) for pose in range(len(grid.moves))])


def labelled_views(house: House, kinds: Sequence[str]) -> Sight:
    """Most poses face a bare wall, so those with a good view of a thing are preferred."""
    grid = Grid(house)
    fields = [x for thing in house.things if (x := grid.distances(thing)) is not None]
    weights = 0.25 + sum((x == 0 for x in fields), np.zeros(len(grid.moves)))
    count, rng = min(LABELLED, len(weights)), np.random.default_rng(0)
    poses = rng.choice(len(weights), count, replace=False, p=weights / weights.sum())
    with Camera(house, kinds) as camera:
        rgb, depth, labels = map(np.stack, zip(*(camera.sight(grid.pose(x)) for x in poses)))
    return Sight(rgb, depth[MIDDLES].copy(), labels[MIDDLES].copy())


def draw_each(
    draw: Callable[[House, Sequence[str]], T],
    houses: Iterable[House],
    kinds: Sequence[str],
    workers: int,
) -> Iterator[T]:
    """A few houses at a time, so that pictures never pile up."""
    waiting = iter(houses)
    with worker_pool(workers) as pool:
        while batch := list(islice(waiting, 8 * workers)):
            yield from pool.map(draw, batch, [kinds] * len(batch))
