"""sb3-contrib's MaskablePPO on `gpdial/Dialogue-v0`, beside the structured GP. Needs sb3-contrib.

python benchmarks/maskable_ppo.py
"""

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import gpdial
import gpdial.adapters.gym

torch.set_num_threads(1)
training, testing = (Monitor(gymnasium.make("gpdial/Dialogue-v0")) for _ in range(2))
model = MaskablePPO("MlpPolicy", training, n_steps=512, seed=0)
policy = gpdial.train(gpdial.load_domain("DemoRestaurants"), 0)
print("dialogues   MaskablePPO   structured GP")
for checkpoint in (200, 1000, 4000):
    while len(training.episode_returns) < checkpoint:
        model.learn(512, reset_num_timesteps=False)
    seen = len(training.episode_returns)
    testing.reset(seed=1)
    gpdial.train(policy, seen - policy.trained_dialogues)
    print(
        f"{seen:9} {evaluate_policy(model, testing, 500)[0]:13.2f} "
        f"{gpdial.evaluate(policy).reward:15.2f}",
        flush=True,
    )
