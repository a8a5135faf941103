"""What the finder's GP sees. Each feature means the same for any photos and any questions."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from .search import GUESSES, TURNS, Search

LEADERS = 20  # only these photos are followed through each possible answer
# Early on, one turn is too small a part of the value for the fit to tell a guess from a question.
# So a photo below the weight LONG_SHOT is not guessed while a question would gain TELLING nats.
LONG_SHOT, TELLING = 0.04, 0.1
OWN = 2  # an action's first features, on which each question also has weights of its own


class Features(NamedTuple):
    state: Tensor  # (B, features)
    actions: Tensor  # (B, Q + 1, features). The last action is the guess, whose features are 0
    allowed: Tensor  # (B, Q + 1)


def features_of(search: Search) -> Features:
    belief, tables = search.belief(), search.tables
    leaders = pad(belief, (0, LEADERS)).topk(LEADERS).values
    used = search.guesses if search.timed else torch.zeros_like(search.guesses)
    left = (GUESSES - used).clamp(min=1)
    in_reach = torch.arange(GUESSES) < left[:, None]  # the leaders that the guesses could try
    first, reach = leaders[:, 0], (leaders[:, :GUESSES] * in_reach).sum(1)
    entropy = torch.special.entr(belief).sum(1)

    chances, after = search.outcomes(LEADERS)
    best = pad(after, (0, GUESSES)).topk(GUESSES).values

    def rise(later: Tensor, now: Tensor) -> Tensor:
        return (chances * later) @ tables.owner - now[:, None]

    gain = search.information().clamp(min=0)
    trust = 1 - tables.entropy.mean(0) / tables.owner.sum(0).log()
    answered, check = search.people.knowing * ~search.asked, search.check_information(LEADERS)
    worths = answered[..., None] * torch.stack(
        [
            gain,
            gain * trust,
            gain * tables.weight,
            2 * rise(best[..., 0], first),
            2 * rise((best * in_reach[:, None]).sum(2), reach),
            2 * rise(after.square().sum(2), leaders.square().sum(1)),
        ],
        2,
    )
    gains = pad(worths[..., 0] + check, (0, 4)).topk(4).values
    worths = torch.cat([worths, check[..., None]], 2)
    rank = (1 - leaders.cumsum(1)).sum(1) / 4  # the wrong guesses to expect, up to LEADERS
    ones = torch.ones_like(first)
    summary = torch.stack(
        [ones, first, reach, entropy / 2, first**2, leaders[:, 1], rank, gains[:, 0], gains.sum(1)],
        1,
    )
    if search.timed:
        spare = TURNS - search.turns - left  # turns that are not needed for guesses
        phases = torch.cat(
            [one_hot((spare + 1).clamp(0, 8).long(), 9), one_hot(left.long() - 1, GUESSES)], 1
        )
        contexts = torch.stack([ones, spare / 4, 1 - reach], 1)
    else:
        asked = search.asked.sum(1) / 10
        phases = torch.stack([ones, asked, rank / 3, search.guesses.clamp(max=10) / 5], 1)
        contexts = torch.stack([ones, rank / 3, asked], 1)
    state = (phases[:, :, None] * summary[:, None]).flatten(1)
    shared = (contexts[:, None, :, None] * worths[:, :, None]).flatten(2)
    doubt = (1 - first)[:, None]
    actions = torch.cat([(answered * doubt)[..., None], shared], 2)
    last_turn = search.timed & (search.turns >= TURNS - 1)
    hopeless = (first < LONG_SHOT) & (gains[:, 0] > TELLING) & (not search.timed)
    askable = (~search.asked | search.checkable) & ~last_turn[:, None]
    allowed = torch.cat([askable, ~hopeless[:, None]], 1)
    return Features(state, pad(actions, (0, 0, 0, 1)), allowed)
