"""One question in one house."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

import torch

from gpdial.support.errors import InputError, nearest
from gpdial.tasks.neural.words import words_of

from .dataset import Case
from .grid import Grid, Pose
from .house import House, Thing
from .questions import Question, questions_about
from .rendering import every_view
from .study import Run
from .walking import MAX_ACTS, walk

_SPELLINGS = {"color": "colour", "what's": "what is", "which": "what", "under": "below"}


class Outing(NamedTuple):
    house: House
    question: Question
    answer: str
    confidence: float
    route: list[Pose]

    @property
    def thing(self) -> Thing:
        return self.house.things[self.question.thing]


def _plain(text: str) -> str:
    return " ".join(_SPELLINGS.get(word, word) for word in words_of(text))


@torch.no_grad()
def ask(run: Run, text: str, flat: House | None, away: int, seed: int) -> Outing:
    """In `flat`, or else in one of the unseen houses of which the question makes sense."""
    rng, unseen = Random(seed), dict.fromkeys(x.house for x in run.dataset.splits["test"])
    houses = [run.dataset.houses[name] for name in unseen]
    if flat:
        houses = [replace(flat, fineness=run.dataset.fineness)]
    known = [(house, question) for house in houses for question in questions_about(house)]
    fitting = [
        (house, question, distances)
        for house, question in known
        if _plain(question.text) == _plain(text)
        and (distances := Grid(house).distances(house.things[question.thing])) is not None
    ]
    if not fitting:
        others = [x.text.rstrip("?") for _, x in known if _plain(x.text) != _plain(text)]
        raise InputError(
            "That question must name one thing that is there and can be walked up to. "
            + nearest(text, list(dict.fromkeys(others))[:2000], most=5)
        )
    house, question, distances = rng.choice(fitting)
    start = rng.choice((distances == min(away, distances.max())).nonzero()[0].tolist())
    features = run.vision.features(every_view(house, run.kinds))
    world = run.world_of({"": house}, [Case("", question, start)], features)
    episodes = world.starts(int(distances[start]))
    trail = walk(world, run.navigator("reinforced"), episodes, MAX_ACTS).trail
    confidence, answer = run.answerer()(world.words, world.last_frames(trail))[0].softmax(0).max(0)
    route = list(map(Grid(house).pose, trail[:, 0].tolist()))
    return Outing(house, question, run.answers[answer], float(confidence), route)
