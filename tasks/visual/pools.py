"""The sets of similar photos that games are played on."""

import torch
from torch import Tensor

POOL = 20


def similar_pools(vectors: Tensor, anchors: Tensor | None = None) -> Tensor:
    """For each anchor, or each photo: itself, and then its nearest neighbours."""
    chosen = torch.arange(len(vectors)) if anchors is None else anchors
    pools = []
    for block in chosen.split(1024):
        cosines = vectors[block] @ vectors.T
        cosines[torch.arange(len(block)), block] = torch.inf
        pools.append(cosines.topk(min(POOL, len(vectors))).indices)
    return torch.cat(pools)


def deal(pools: Tensor, count: int, rng: torch.Generator | None = None) -> tuple[Tensor, Tensor]:
    """Shuffled pools, and a target's place in each.

    Any member may be the target. If it were always the anchor, being central would give it away.
    """
    dealt = pools[torch.randint(len(pools), (count,), generator=rng)]
    order = torch.rand(dealt.shape, generator=rng).argsort(1)
    return dealt.gather(1, order), torch.randint(dealt.shape[1], (count,), generator=rng)
