"""What the rivals share. Our simulator plays the dialogues, and the library does the learning."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy
from gpdial.policy.sorted.features import SortedFeatures, layout_of
from gpdial.policy.structured.features import StructuredFeatures
from gpdial.support.archive import Arrays
from gpdial.support.errors import InputError

Observation = NDArray[np.float32]
REWARD_SCALE = 0.05  # which brings a return within 1


class Spaces(gymnasium.Env[Observation, np.int64]):
    """The library takes its shapes from an environment. This one is never stepped."""

    def __init__(self, size: int, actions: int) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(actions)


class Rival(Policy):
    """It sees the structured kernel's features, or without `features` PyDial's belief vector."""

    model: BaseAlgorithm

    def __init__(
        self, domain: Domain, summary: SummarySettings | None, rng: Random | None, features: bool
    ) -> None:
        super().__init__(domain, summary)
        torch.set_num_threads(1)
        self._seed = (rng or Random(0)).getrandbits(31)
        self._features: StructuredFeatures | SortedFeatures
        if features:
            self._features = StructuredFeatures(domain)
            self.size = self._features.size
        else:
            layout = layout_of(domain, {})
            self._features, self.size = SortedFeatures(domain, {}, layout), sum(layout.values())

    def doubt_hanging_up(self, last_layer: torch.nn.Module, by: float) -> None:
        """The GP's prior knows that `bye` is poor, so the rivals are told the same."""
        assert isinstance(last_layer, torch.nn.Linear)
        last_layer.bias.data[self.actions.number("bye")] -= by

    def observe(self, belief: Belief) -> tuple[Observation, NDArray[np.bool_]]:
        """The features, and the mask of allowed actions."""
        if self.actions.mask.lists:
            raise InputError("The neural rivals have PyDial's actions, and cannot serve shoppers.")
        mask = np.zeros(len(self.actions), bool)
        mask[self.actions.allowed(belief)] = True
        return np.array(self._features(belief), np.float32), mask

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """The library draws from global generators, which are left as they were found."""
        seed, state = self._seed + self.trained_dialogues, np.random.get_state()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            np.random.seed(seed)
            try:
                yield
            finally:
                np.random.set_state(state)

    def arrays(self) -> Arrays:
        """The networks, without the optimiser's state or any turns."""
        return {name: x.numpy().copy() for name, x in self.model.policy.state_dict().items()}

    def restore(self, arrays: Arrays) -> None:
        self.model.policy.load_state_dict({name: torch.tensor(x) for name, x in arrays.items()})
