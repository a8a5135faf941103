"""sb3-contrib's MaskablePPO (Schulman et al. 2017; Huang and Ontañón 2022)."""

from random import Random

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.logger import Logger

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Decision, Episode
from gpdial.support.settings import Count, Positive, Probability

from .rival import REWARD_SCALE, Rival, Spaces


class PPO(Rival):
    """A rollout is a number of whole `dialogues`. The other options are the library's."""

    model: MaskablePPO

    def __init__(
        self,
        domain: Domain,
        summary: SummarySettings | None = None,
        rng: Random | None = None,
        features: bool = True,
        dialogues: Count = 5,
        width: Count = 128,
        learning_rate: Positive = 1e-3,
        epochs: Count = 10,
        batch_size: Count = 64,
        gae_lambda: Probability = 0.8,
        entropy: Probability = 0.01,
    ) -> None:
        super().__init__(domain, summary, rng, features)
        self._dialogues, self._batch_size, self._rollout = dialogues, batch_size, list[Episode]()
        with self.seeded():
            self.model = MaskablePPO(
                "MlpPolicy", Spaces(self.size, len(self.actions)), learning_rate,
                n_steps=batch_size, batch_size=batch_size, n_epochs=epochs, gae_lambda=gae_lambda,
                ent_coef=entropy, policy_kwargs={"net_arch": [width, width]}, device="cpu",
            )  # fmt: skip
        self.model.set_logger(Logger(None, []))
        self.doubt_hanging_up(self.model.policy.action_net, 6.0)

    def decide(self, belief: Belief, rng: Random, explore: bool) -> Decision:
        (observation, mask), network = self.observe(belief), self.model.policy
        with torch.inference_mode():
            hidden = network.mlp_extractor.forward_actor(torch.from_numpy(observation))
            logits = np.where(mask, network.action_net(hidden).numpy(), -np.inf)
        action = int(logits.argmax())
        if explore:
            (action,) = rng.choices(range(len(mask)), np.exp(logits - logits.max()).tolist())
        return self.take(action, belief, rng, memo=(observation, mask, action))

    def learn(self, episode: Episode) -> None:
        self.trained_dialogues += 1
        self._rollout.append(episode)
        if len(self._rollout) == self._dialogues:
            self.model.rollout_buffer, self._rollout = self._buffer(), []
            # The library scales a batch by its deviation, which for a lone turn is not a number.
            turns, self.model.batch_size = self.model.rollout_buffer.size(), self._batch_size
            while turns > 1 and turns % self.model.batch_size == 1:
                self.model.batch_size += 1
            self.model.normalize_advantage = turns > 1
            with self.seeded():
                self.model.train()

    def _buffer(self) -> MaskableRolloutBuffer:
        model, memos = self.model, [x.memo for own in self._rollout for x in own.decisions]
        observations, masks, actions = map(np.array, zip(*memos))
        with torch.no_grad():
            values, log_probabilities, _ = model.policy.evaluate_actions(
                torch.from_numpy(observations), torch.from_numpy(actions), torch.from_numpy(masks)
            )
        spaces = model.observation_space, model.action_space
        buffer = MaskableRolloutBuffer(len(memos), *spaces, "cpu", model.gae_lambda, model.gamma)
        steps = [
            (REWARD_SCALE * r, at == 0) for x in self._rollout for at, r in enumerate(x.rewards)
        ]
        for at, (reward, first) in enumerate(steps):
            step = observations[at], actions[at], reward, first, values[at], log_probabilities[at]
            buffer.add(*step, action_masks=masks[at])
        buffer.compute_returns_and_advantage(torch.zeros(1), dones=np.ones(1))
        return buffer
