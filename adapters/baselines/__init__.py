"""Neural rivals, on Stable-Baselines3."""

from gpdial.support.errors import needs_extra

with needs_extra("baselines"):
    from .dqn import DQN
    from .ppo import PPO

__all__ = ["DQN", "PPO"]
