"""The table of agents, from near, middle and far starts."""

from collections.abc import Iterator

import torch
from torch import Tensor

from .study import NAVIGATORS, Run
from .walking import MAX_ACTS, walk, wander
from .world import Episodes, World

# Acts from a good view. With fine steps they are the paper's.
STARTS, FINE_STARTS = {"near": 3, "middle": 6, "far": 12}, {"near": 10, "middle": 30, "far": 50}


@torch.no_grad()
def score(run: Run, split: str) -> Iterator[tuple[str, dict[str, float]]]:
    world, answerer, blind = run.world(split), run.answerer(), run.answerer(blind=True)
    torch.manual_seed(run.run_folder.settings["seed"])
    for start, away in (FINE_STARTS if world.fineness > 1 else STARTS).items():
        episodes = world.starts(away)
        if not len(episodes.cases):
            continue
        stopped = torch.ones(len(episodes.cases), dtype=torch.bool)
        walks = {
            "question only": (episodes.poses[None], stopped),
            "standing still": (episodes.poses[None], stopped),
            "random": wander(world, episodes),
            **{
                name: walk(world, run.navigator(name), episodes, MAX_ACTS)[:2]
                for name in NAVIGATORS
            },
            "shortest path": (world.follow(*episodes), stopped),
        }
        for name, (trail, stops) in walks.items():
            judge = blind if name == "question only" else answerer
            batches = zip(world.words[episodes.cases].split(256), trail.split(256, 1))
            logits = torch.cat([judge(words, world.last_frames(x)) for words, x in batches])
            yield f"{start}: {name}", measures(world, episodes, trail, stops, logits)


def measures(
    world: World, episodes: Episodes, trail: Tensor, stopped: Tensor, logits: Tensor
) -> dict[str, float]:
    distances = world.distance(episodes.cases, trail)
    in_the_room = world.in_the_room(episodes.cases, trail)
    ranks = (logits >= logits.gather(1, world.answers[episodes.cases, None])).sum(1)
    each = {
        "final": distances[-1],
        "progress": distances[0] - distances[-1],
        "least": distances.amin(0),
        "in room %": 100 * in_the_room[-1],
        "entered %": 100 * in_the_room.any(0),
        "stopped %": 100 * stopped,
        "right %": 100 * (ranks == 1),
        "rank": ranks,
    }
    return {name: float(x.float().mean()) for name, x in each.items()} | {"questions": len(ranks)}
