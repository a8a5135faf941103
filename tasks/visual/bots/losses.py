"""What the bots minimise."""

import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from ...neural.fitting import advantages
from .corpus import Talk
from .networks import ABot, Pair, QBot
from .visdial import ROUNDS

REGRESSION = 10.0
REINFORCE = 1.0


def state_change(states: Tensor) -> Tensor:
    """The smooth-L1 distance of successive states, as in Murahari et al.'s (2019) code."""
    return huber_loss(states[:, 1:], states[:, :-1], reduction="none", delta=0.1).sum(2).mean()


def asker_loss(asker: QBot, talk: Talk, penalty: float) -> Tensor:
    """Staying in one state is what makes Q-BOT repeat itself, so change is rewarded."""
    states = asker.states(talk)
    words = (asker.decoder.surprise(states[:, :-1], talk.questions) * talk.present).mean()
    regression = asker.distances(states, talk.images).mean()
    return words + REGRESSION * regression - penalty * state_change(states)


def answerer_loss(answerer: ABot, talk: Talk) -> Tensor:
    return (answerer.surprise(talk) * talk.present).mean()


def reinforced_loss(pair: Pair, talk: Talk, progress: float, penalty: float) -> Tensor:
    """A round's reward, for both bots, is how much nearer it brought Q-BOT's guess.

    The curriculum frees the last round first, and all of them by half way. Earlier rounds are the
    corpus's, and stay supervised.
    """
    start = max(0, ROUNDS - 1 - int(2 * ROUNDS * progress))
    talk = pair.converse(talk, start, sample=True)
    states = pair.asker.states(talk)
    distances = pair.asker.distances(states, talk.images)
    rewards = (distances[:, :-1] - distances[:, 1:]).detach()[:, start:].T
    reinforced = REINFORCE * advantages(rewards, torch.ones_like(rewards)).T
    weights = torch.cat([talk.present[:, :start], reinforced], 1)
    surprise = pair.asker.decoder.surprise(states[:, :-1], talk.questions)
    words = (weights * (surprise + pair.answerer.surprise(talk))).mean()
    return words + REGRESSION * distances.mean() - penalty * state_change(states)
