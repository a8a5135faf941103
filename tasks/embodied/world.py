"""Many houses as arrays, so that hundreds of episodes step together.

Poses lie on a grid and the CNN is frozen, so each view's features are worked out once.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gpdial.tasks.neural.vocabulary import Vocabulary

from .dataset import Case
from .grid import STOP, Grid
from .house import House

WIDTH = 14  # words in a question
FRAMES = 5  # that the answerer sees


class Episodes(NamedTuple):
    cases: Tensor
    poses: Tensor


class World:
    """An agent is given only `features` and `words`. The rest is for teaching and judging."""

    def __init__(
        self,
        houses: Mapping[str, House],
        cases: Sequence[Case],
        features: Tensor,
        vocabulary: Vocabulary,
        answers: Sequence[str],
    ) -> None:
        """`features` has every pose of every house in order."""
        grids = {name: Grid(house) for name, house in houses.items()}
        firsts = dict(zip(grids, np.cumsum([0, *(len(x.moves) for x in grids.values())]).tolist()))
        self.features, self.fineness = features, next(iter(houses.values())).fineness
        self.moves = torch.tensor(np.concatenate([x.moves + firsts[k] for k, x in grids.items()]))
        self._rooms = torch.tensor(np.concatenate([grid.rooms for grid in grids.values()]))
        self._first = torch.tensor([firsts[case.house] for case in cases])
        self._sizes = torch.tensor([len(grids[case.house].moves) for case in cases])
        self._distances = torch.zeros(len(cases), int(self._sizes.max()), dtype=torch.int16)
        fields, rooms = {}, []
        for row, (name, question, _) in zip(self._distances, cases):
            house = houses[name]
            if (key := (name, question.thing)) not in fields:
                fields[key] = torch.tensor(grids[name].distances(house.things[question.thing]))
            row[: len(fields[key])] = fields[key]
            rooms.append(house.rooms.index(house.room_of(house.things[question.thing])))
        self._goal_rooms = torch.tensor(rooms)
        self.spawns = self._first + torch.tensor([case.spawn for case in cases])
        self.words = vocabulary.encode((case.question.text for case in cases), WIDTH)
        self.answers = torch.tensor([answers.index(case.question.answer) for case in cases])

    def distance(self, cases: Tensor, poses: Tensor) -> Tensor:
        """In acts, to a good view of the thing."""
        return self._distances[cases, poses - self._first[cases]].long()

    def in_the_room(self, cases: Tensor, poses: Tensor) -> Tensor:
        return self._rooms[poses] == self._goal_rooms[cases]

    def best_acts(self, cases: Tensor, poses: Tensor) -> Tensor:
        """(n, 4): every act that begins a shortest path."""
        now = self.distance(cases, poses)
        best = self.distance(cases[:, None], self.moves[poses]) < now[:, None]
        best[:, STOP] = now == 0
        return best

    def follow(self, cases: Tensor, poses: Tensor, short: Tensor | int = 0) -> Tensor:
        """(time, n): poses along the shortest paths, until they are `short` of their ends."""
        trail = [poses]
        while (going := self.distance(cases, trail[-1]) > short).any():
            acts = self.best_acts(cases, trail[-1]).byte().argmax(1)
            trail.append(torch.where(going, self.moves[trail[-1], acts], trail[-1]))
        return torch.stack(trail)

    def draw(self, count: int, farthest: int) -> Episodes:
        """Starts on the shortest paths from anywhere, at most `farthest` acts from their ends."""
        cases = torch.randint(len(self.words), (count,))
        anywhere = self._first[cases] + (torch.rand(count) * self._sizes[cases]).long()
        short = torch.randint(1, farthest + 1, (count,))
        return Episodes(cases, self.follow(cases, anywhere, short)[-1])

    def starts(self, away: int) -> Episodes:
        """Each question whose own path is long enough, exactly `away` acts from its end."""
        cases = torch.arange(len(self.words))
        cases = cases[self.distance(cases, self.spawns) >= away]
        return Episodes(cases, self.follow(cases, self.spawns[cases], away)[-1])

    def last_frames(self, trail: Tensor) -> Tensor:
        """(n, FRAMES, ...): the last views of (time, n) poses. Waiting at the end adds none."""
        moved = torch.cat([torch.zeros_like(trail[:1]), trail.diff(dim=0)]) != 0
        last = (moved * torch.arange(len(trail))[:, None]).amax(0)
        times = (last + torch.arange(1 - FRAMES, 1)[:, None]).clamp(min=0)
        return self.features[trail.gather(0, times).T]
