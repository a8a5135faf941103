"""Stable-Baselines3's DQN (Mnih et al. 2015), with n-step returns and a mask."""

from random import Random
from typing import Any

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import polyak_update
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Decision, Episode
from gpdial.support.settings import Count, Positive, Probability

from .rival import REWARD_SCALE, Rival, Spaces

MEMORY = 50_000  # turns
FIRST_EPSILON, LAST_EPSILON = 0.5, 0.02


class _MaskedNetwork(QNetwork):
    """An observation ends with its mask, so the library's own targets obey that too."""

    def forward(self, obs: Any) -> torch.Tensor:
        values: torch.Tensor = self.q_net(obs)
        return values.masked_fill(obs[..., -values.shape[-1] :] == 0, -1e3)


class _MaskedPolicy(DQNPolicy):
    def make_q_net(self) -> QNetwork:
        return _MaskedNetwork(**self._update_features_extractor(self.net_args))


class DQN(Rival):
    """Each dialogue is followed by `updates` steps. Epsilon falls over the first `exploring`."""

    model: stable_baselines3.DQN

    def __init__(
        self,
        domain: Domain,
        summary: SummarySettings | None = None,
        rng: Random | None = None,
        features: bool = True,
        width: Count = 128,
        learning_rate: Positive = 3e-4,
        updates: Count = 1,
        batch_size: Count = 128,
        steps: Count = 4,
        tau: Probability = 0.2,
        exploring: Count = 800,
    ) -> None:
        super().__init__(domain, summary, rng, features)
        self._updates, self._exploring, count = updates, exploring, len(self.actions)
        with self.seeded():
            self.model = stable_baselines3.DQN(
                _MaskedPolicy, Spaces(self.size + count, count), learning_rate, MEMORY,
                batch_size=batch_size, tau=tau, n_steps=steps,
                policy_kwargs={"net_arch": [width, width]}, device="cpu",
            )  # fmt: skip
        self.model.set_logger(Logger(None, []))
        for network in (self.model.q_net, self.model.q_net_target):
            self.doubt_hanging_up(network.q_net[-1], 15 * REWARD_SCALE)

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        observation = np.concatenate(self.observe(belief), dtype=np.float32)
        epsilon = max(LAST_EPSILON, FIRST_EPSILON * (1 - self.trained_dialogues / self._exploring))
        if explore and rng.random() < epsilon:
            action = rng.choice(self.actions.allowed(belief))
        else:
            with torch.inference_mode():
                action = int(self.model.q_net(torch.from_numpy(observation)).argmax())
        return self.take(action, belief, rng, memo=(observation, action))

    def learn(self, episode: Episode) -> None:
        self.trained_dialogues += 1
        model, memos = self.model, [decision.memo for decision in episode.decisions]
        assert model.replay_buffer
        for at, ((observation, action), reward) in enumerate(zip(memos, episode.rewards), 1):
            following, last = memos[min(at, len(memos) - 1)][0], at == len(memos)
            step = np.array(action), np.array(REWARD_SCALE * reward), np.array(last)
            model.replay_buffer.add(observation, following, *step, [{}])
        with self.seeded():
            model.train(self._updates, model.batch_size)
        polyak_update(model.q_net.parameters(), model.q_net_target.parameters(), model.tau)
