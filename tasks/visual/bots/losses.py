"""What the bots minimise."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from gpdial.tasks.neural.fitting import advantages

from .corpus import Talk
from .networks import ABot, Pair, QBot
from .visdial import ROUNDS

REGRESSION = 10.0
SURPRISING = 10.0  # nats


def state_change(states: Tensor) -> Tensor:
    """The smooth-L1 distance of successive states, as in Murahari et al.'s (2019) code."""
    return huber_loss(states[:, 1:], states[:, :-1], reduction="none", delta=0.1).sum(2).mean()


def repetition(asker: QBot, states: Tensor, questions: Tensor) -> Tensor:
    """How far an earlier question, drawn for each round, is from being a surprise now.

    `state_change` can be satisfied in directions that the decoder never reads. This cannot.
    """
    count, rounds, _ = questions.shape
    earlier = (torch.rand(count, rounds - 1) * torch.arange(1, rounds)).long()
    again = asker.decoder.surprise(
        states[:, 1:-1], questions[torch.arange(count)[:, None], earlier]
    )
    return (SURPRISING - again).relu().mean()


class Penalties(NamedTuple):
    """The weights of two ways to keep Q-BOT from repeating itself."""

    smooth: float = 0.0
    repeat: float = 0.0

    def of(self, asker: QBot, states: Tensor, questions: Tensor) -> Tensor:
        loss = -self.smooth * state_change(states)
        return loss + self.repeat * repetition(asker, states, questions) if self.repeat else loss


def asker_loss(asker: QBot, talk: Talk, penalties: Penalties) -> Tensor:
    states = asker.states(talk)
    words = (asker.decoder.surprise(states[:, :-1], talk.questions) * talk.present).mean()
    regression = asker.distances(states, talk.images).mean()
    return words + REGRESSION * regression + penalties.of(asker, states, talk.questions)


def answerer_loss(answerer: ABot, talk: Talk) -> Tensor:
    return (answerer.surprise(talk) * talk.present).mean()


def reinforced_loss(pair: Pair, talk: Talk, progress: float, penalties: Penalties) -> Tensor:
    """A round's reward, for both bots, is how much nearer it brought Q-BOT's guess.

    The curriculum frees the last round first, and all of them by half way. Earlier rounds are the
    corpus's, and stay supervised.
    """
    start = max(0, ROUNDS - 1 - int(2 * ROUNDS * progress))
    talk = pair.converse(talk, start, sample=True)
    states = pair.asker.states(talk)
    distances = pair.asker.distances(states, talk.images)
    rewards = (distances[:, :-1] - distances[:, 1:]).detach()[:, start:].T
    reinforced = advantages(rewards, torch.ones_like(rewards)).T
    weights = torch.cat([talk.present[:, :start], reinforced], 1)
    surprise = pair.asker.decoder.surprise(states[:, :-1], talk.questions)
    words = (weights * (surprise + pair.answerer.surprise(talk))).mean()
    return words + REGRESSION * distances.mean() + penalties.of(pair.asker, states, talk.questions)
