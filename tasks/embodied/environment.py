"""A Gymnasium environment. Importing this registers `gpdial/EmbodiedQA-v0`."""

from dataclasses import replace
from pathlib import Path
from random import Random
from string import ascii_lowercase, digits
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from gpdial.support.errors import InputError
from gpdial.support.files import read_json

from .building import build_house
from .camera import SIDE, Camera, labels_of
from .furniture import load_kinds
from .grid import ACTS, PROGRESS_REWARD, STOP, Grid
from .house import FINE, house_from
from .questions import possible_answers, reachable_questions
from .text_space import SharedText

FARTHEST = 60.0


class EmbodiedQA(gymnasium.Env[dict[str, Any], np.int64]):
    """Actions 0 to 2 are forward, left and right. Action 3 + i stops and gives `answers[i]`.

    Each episode has a new house, unless `flat` names a JSON file. With `senses`, observations have
    depth and segmentation too. With `fine`, a step is a third as long.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        flat: str | None = None,
        meshes: str | None = None,
        senses: bool = False,
        render_mode: str | None = None,
        fine: bool = False,
    ) -> None:
        self._kinds = load_kinds(Path(meshes) if meshes else None)
        self._flat = house_from(read_json(Path(flat)), self._kinds, flat) if flat else None
        self._senses, self.render_mode = senses, render_mode
        self._fineness = FINE if fine else 1
        self._camera: Camera | None = None
        self.answers = possible_answers(self._kinds)
        self.labels = labels_of(list(self._kinds))
        letters = set(f"{ascii_lowercase}{digits} ?").union(*self._kinds)
        seen: dict[str, spaces.Space[Any]] = {
            "rgb": spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8),
            "question": SharedText(500, charset="".join(sorted(letters))),
        }
        if senses:
            seen["depth"] = spaces.Box(0, FARTHEST, (SIDE, SIDE), np.float32)
            seen["labels"] = spaces.Box(0, len(self.labels) - 1, (SIDE, SIDE), np.uint8)
        self.observation_space = spaces.Dict(seen)
        self.action_space = spaces.Discrete(len(ACTS) - 1 + len(self.answers))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        rng = Random(int(self.np_random.integers(2**62)))
        house = replace(self._flat or build_house(self._kinds, rng), fineness=self._fineness)
        self._grid = Grid(house)
        asked = reachable_questions(self._grid)
        if not asked:
            raise InputError("Nothing in this flat can be asked about and walked up to.")
        self._question, self._distances = rng.choice(asked)
        self._pose = rng.randrange(len(self._distances))
        self.close()
        self._camera = Camera(house, list(self._kinds))
        return self._observe(), {}

    def step(self, action: np.int64) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        if action >= STOP:
            right = self.answers[action - STOP] == self._question.answer
            return self._observe(), float(right), True, False, {"answer": self._question.answer}
        before, self._pose = self._pose, int(self._grid.moves[self._pose, action])
        nearer = int(self._distances[before] - self._distances[self._pose])
        return self._observe(), PROGRESS_REWARD * nearer, False, False, {}

    def _observe(self) -> dict[str, Any]:
        assert self._camera
        pose = self._grid.pose(self._pose)
        if not self._senses:
            return {"rgb": self._camera.rgb(*pose), "question": self._question.text}
        sight = self._camera.sight(pose)
        clipped = sight._replace(depth=sight.depth.clip(0, FARTHEST))
        return clipped._asdict() | {"question": self._question.text}

    def render(self) -> NDArray[np.uint8] | None:
        return self._observe()["rgb"] if self.render_mode else None

    def close(self) -> None:
        if self._camera:
            self._camera.close()
            self._camera = None


gymnasium.register("gpdial/EmbodiedQA-v0", f"{__name__}:EmbodiedQA", max_episode_steps=100)
