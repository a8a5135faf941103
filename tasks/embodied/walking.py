"""Episodes of navigation, and the two losses that are taken from them."""

from typing import NamedTuple

import torch
from torch import Tensor

from gpdial.tasks.neural.fitting import advantages, discounted

from .answerers import Answerer
from .grid import PROGRESS_REWARD, STOP
from .navigators import Navigator
from .world import Episodes, World

MAX_ACTS, TRAINING_ACTS, FARTHEST = 40, 24, 16  # each is multiplied by the steps' fineness
BATCH = 128
DISCOUNT = 0.99


class Walk(NamedTuple):
    trail: Tensor  # (1 + time, n) poses
    stopped: Tensor  # (n,) by its own choice
    walking: Tensor  # (time, n), as are the rest
    log_chances: Tensor  # of the decisions made
    lessons: Tensor  # the log-chance that it gave to the right decisions


def walk(
    world: World, navigator: Navigator, episodes: Episodes, limit: int, guided: float | None = None
) -> Walk:
    """With `guided`, decisions are drawn, that share of them by a teacher. Else it is greedy.

    `limit` is in coarse acts.
    """
    cases, trail, count = episodes.cases, [episodes.poses], len(episodes.cases)
    question, memory = navigator.question(world.words[cases]), navigator.begin(count)
    going, columns = torch.arange(count), []
    while len(going) and len(trail) <= limit * world.fineness:
        poses = trail[-1][going]
        view = navigator.look(world.features[poses], question)
        log_chances, memory = navigator.weigh(view, question, memory)
        decisions, lessons = log_chances.argmax(1), torch.zeros(len(going))
        if guided is not None:
            right = navigator.taught(world.best_acts(cases[going], poses), memory)
            lessons = log_chances.masked_fill(~right, -torch.inf).logsumexp(1)
            led = torch.rand(len(going), 1) < guided
            weights = torch.where(led, right, log_chances.detach().exp())
            decisions = torch.multinomial(weights, 1)[:, 0]
        acts = navigator.acts(memory).gather(1, decisions[:, None])[:, 0]
        taken = log_chances.gather(1, decisions[:, None])[:, 0]
        row = torch.stack([torch.ones(len(going)), taken, lessons])
        columns.append(torch.zeros(3, count).index_copy(1, going, row))
        trail.append(trail[-1].index_copy(0, going, world.moves[poses, acts]))
        on = (acts != STOP).nonzero()[:, 0]
        memory = tuple(x.index_select(0, on) for x in navigator.settle(decisions, memory))
        going, question = going[on], question.index_select(0, on)
    stopped = torch.ones(count, dtype=torch.bool).index_fill(0, going, False)
    return Walk(torch.stack(trail), stopped, *torch.stack(columns, 1))


def wander(world: World, episodes: Episodes) -> tuple[Tensor, Tensor]:
    """The trail of acts drawn evenly, and whether it stopped."""
    trail, stopped = [episodes.poses], torch.zeros(len(episodes.poses), dtype=torch.bool)
    for acts in torch.randint(STOP + 1, (MAX_ACTS * world.fineness, len(stopped))):
        stopped = stopped | (acts == STOP)
        trail.append(world.moves[trail[-1], acts.masked_fill(stopped, STOP)])
    return torch.stack(trail), stopped


def imitation_loss(world: World, navigator: Navigator, progress: float) -> Tensor:
    """At first it is led along shortest paths. Then it is corrected on its own (DAgger)."""
    guided = min(1.0, max(0.0, 1.4 - 2 * progress))
    walked = walk(
        world, navigator, world.draw(BATCH, FARTHEST * world.fineness), TRAINING_ACTS, guided
    )
    return -walked.lessons.sum() / walked.walking.sum()


def reinforce_loss(
    world: World, answerer: Answerer, navigator: Navigator, progress: float
) -> Tensor:
    """Starts move back from the goal as training goes on. Some imitation keeps it steady."""
    episodes = world.draw(BATCH, round(FARTHEST * world.fineness * min(1, 0.5 + 2 * progress)))
    walked = walk(world, navigator, episodes, TRAINING_ACTS, 0.0)
    with torch.no_grad():
        logits = answerer(world.words[episodes.cases], world.last_frames(walked.trail))
        rewards = -PROGRESS_REWARD * world.distance(episodes.cases, walked.trail).diff(dim=0)
        ends = walked.walking.sum(0).long() - 1, torch.arange(BATCH)
        rewards[ends] += logits.argmax(1) == world.answers[episodes.cases]
        weights = advantages(discounted(rewards, DISCOUNT), walked.walking)
    return -(weights * walked.log_chances + 0.3 * walked.lessons).sum() / walked.walking.sum()
