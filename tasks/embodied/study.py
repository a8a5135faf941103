"""A run: training its stages in order, and loading them again."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gpdial.support.archive import read_about, read_arrays, write_archive
from gpdial.support.errors import InputError
from gpdial.support.formats import VISION_FEATURES
from gpdial.tasks.neural.fitting import Progress, trainer
from gpdial.tasks.neural.run_folder import RunFolder
from gpdial.tasks.neural.vocabulary import Vocabulary

from .answerers import Answerer, Blind
from .camera import Sight, labels_of
from .dataset import Case, Dataset, read_dataset
from .grid import Grid
from .house import House
from .navigators import Navigator, PlannerController, Reactive, Recurrent
from .questions import possible_answers
from .rendering import draw_each, every_view, labelled_views
from .vision import CHANNELS, MAP, Vision
from .walking import imitation_loss, reinforce_loss
from .world import FRAMES, World

STEPS = {"vision": 3000, "blind": 200, "answerer": 2000, "imitation": 1000, "reinforced": 400}
NAVIGATORS: dict[str, type[Navigator]] = {
    "reactive": Reactive,
    "lstm": Recurrent,
    "planner": PlannerController,
    "reinforced": PlannerController,
}


class Run:
    def __init__(
        self, dataset: Dataset, run_folder: RunFolder, progress: Progress, workers: int
    ) -> None:
        if run_folder.settings["houses"] != dataset.fingerprint:
            raise InputError(f"{run_folder.folder} was trained on other houses. Train again.")
        self.dataset, self.run_folder = dataset, run_folder
        self._progress, self._workers = progress, workers
        self.kinds = list(dataset.kinds)
        self.vocabulary = Vocabulary.of(case.question.text for case in dataset.splits["train"])
        self.answers = possible_answers(self.kinds)
        self._sizes = len(self.vocabulary), len(self.answers)

    @classmethod
    def every_seed(cls, folder: Path, progress: Progress, workers: int = 1) -> list["Run"]:
        dataset, run_folders = read_dataset(folder), RunFolder.every_seed(folder)
        if not run_folders:
            raise InputError(f"Nothing is trained in {folder}. Run `pydial embodied train` first.")
        return [cls(dataset, run_folder, progress, workers) for run_folder in run_folders]

    def train(self) -> None:
        run_folder = self.run_folder
        steps = {
            name: max(1, round(x * run_folder.settings["effort"])) for name, x in STEPS.items()
        }
        run_folder.stage(
            "vision",
            self._new_vision,
            lambda vision, *rest: vision.pretrain(self._labelled_views(), *rest),
            steps["vision"],
        )
        world = self.world("train")
        answering = trainer(partial(_answering_loss, world), 5e-3, decay=0.05)
        run_folder.stage("blind", partial(Blind, *self._sizes), answering, steps["blind"])
        answerer = run_folder.stage(
            "answerer", partial(Answerer, *self._sizes), answering, steps["answerer"]
        )
        imitating = trainer(partial(imitation_loss, world), 3e-3, decay=0.05)
        for name in ("reactive", "lstm", "planner"):
            build = partial(NAVIGATORS[name], len(self.vocabulary))
            planner = run_folder.stage(name, build, imitating, steps["imitation"])
        reinforcing = trainer(partial(reinforce_loss, world, answerer), 5e-4)
        run_folder.stage("reinforced", partial(deepcopy, planner), reinforcing, steps["reinforced"])

    def _new_vision(self) -> Vision:
        return Vision(len(labels_of(self.kinds)))

    @cached_property
    def vision(self) -> Vision:
        return self.run_folder.load("vision", self._new_vision())

    def answerer(self, blind: bool = False) -> Answerer | Blind:
        if blind:
            return self.run_folder.load("blind", Blind(*self._sizes))
        return self.run_folder.load("answerer", Answerer(*self._sizes))

    def navigator(self, name: str) -> Navigator:
        return self.run_folder.load(name, NAVIGATORS[name](len(self.vocabulary)))

    def _houses(self, split: str) -> dict[str, House]:
        return {case.house: self.dataset.houses[case.house] for case in self.dataset.splits[split]}

    def _labelled_views(self) -> Sight:
        houses = self._houses("train").values()
        sights = draw_each(labelled_views, houses, self.kinds, self._workers)
        return Sight(*map(np.concatenate, zip(*sights)))

    def world(self, split: str) -> World:
        """Its features are saved, since drawing every view takes minutes."""
        houses, path = self._houses(split), self.run_folder.folder / f"{split}-features.npz"
        if not houses:
            raise InputError(f"The split {split} has no questions. Generate more houses.")
        if not path.exists():
            write_archive(path, VISION_FEATURES, {}, {"features": self._features(houses).numpy()})
        read_about(path, VISION_FEATURES)
        features = torch.from_numpy(read_arrays(path)["features"])
        return self.world_of(houses, self.dataset.splits[split], features)

    def world_of(self, houses: dict[str, House], cases: Sequence[Case], features: Tensor) -> World:
        return World(houses, cases, features, self.vocabulary, self.answers)

    def _features(self, houses: dict[str, House]) -> Tensor:
        sizes, vision = [len(Grid(house).moves) for house in houses.values()], self.vision
        features = torch.empty(sum(sizes), MAP, MAP, CHANNELS, dtype=torch.int8)
        pictures = draw_each(every_view, houses.values(), self.kinds, self._workers)
        with self._progress("Looking round", len(houses)) as advance:
            for views, own in zip(pictures, features.split(sizes)):
                own[:] = vision.features(views)
                advance()
        return features


def train(folder: Path, seed: int, effort: float, progress: Progress, workers: int) -> None:
    dataset = read_dataset(folder)
    settings = {"seed": seed, "effort": effort, "houses": dataset.fingerprint}
    run_folder = RunFolder.begin(folder / f"seed{seed}", settings, progress)
    Run(dataset, run_folder, progress, workers).train()


def _answering_loss(world: World, answerer: Answerer | Blind, progress: float) -> Tensor:
    cases, poses = world.draw(64, 2 * FRAMES)
    logits = answerer(world.words[cases], world.last_frames(world.follow(cases, poses)))
    return cross_entropy(logits, world.answers[cases])
