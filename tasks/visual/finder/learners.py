"""The learners of the two levels. Each gives a value to every one of its actions."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gpdial.policy.gp.sparse import SparseGP, gaussian_kernel
from gpdial.tasks.neural.fitting import Descent

from .search import SUMMARY

HIDDEN = 64


class Steps(NamedTuple):
    """Decisions, each with what followed it until the same level chose again."""

    states: Tensor
    actions: Tensor
    rewards: Tensor
    discounts: Tensor  # 0 at a game's end
    next_states: Tensor
    next_banned: Tensor


class PrioritisedReplay:
    """Steps are drawn in proportion to a power of their last error (Schaul et al. 2016)."""

    def __init__(self, capacity: int = 20_000) -> None:
        self._priorities, self._added = torch.zeros(capacity), 0
        self._columns: list[Tensor] = []

    def add(self, steps: Steps) -> None:
        capacity = len(self._priorities)
        self._columns = self._columns or [x.new_zeros(capacity, *x.shape[1:]) for x in steps]
        rows = torch.arange(self._added, self._added + len(steps.actions)) % capacity
        for column, values in zip(self._columns, steps):
            column[rows] = values
        self._priorities[rows] = self._priorities.max().clamp(min=1)
        self._added += len(rows)

    def draw(self, count: int, correction: float) -> tuple[Tensor, Steps, Tensor]:
        """The rows, their steps, and weights that undo the bias of the draw."""
        rows = torch.multinomial(self._priorities, count, replacement=True)
        weights = self._priorities[rows] ** -correction
        return rows, Steps(*(column[rows] for column in self._columns)), weights / weights.mean()

    def rerank(self, rows: Tensor, errors: Tensor) -> None:
        self._priorities[rows] = (errors.abs() + 0.01) ** 0.6


class DoubleQ:
    """The network picks the next action, and an older copy values it (van Hasselt et al. 2016)."""

    def __init__(self, network: nn.Module, updates: int) -> None:
        self._network, self._older = network, deepcopy(network)
        self._replay, self._descent = PrioritisedReplay(), Descent(network, updates, 1e-3)

    def learn(self, steps: Steps, updates: int, progress: float) -> None:
        if not len(steps.actions):
            return
        self._replay.add(steps)
        self._older.load_state_dict(self._network.state_dict())
        for _ in range(updates):
            rows, batch, weights = self._replay.draw(256, 0.5 + progress / 2)
            with torch.no_grad():
                ahead = self._network(batch.next_states).masked_fill(batch.next_banned, -torch.inf)
                later = self._older(batch.next_states).gather(1, ahead.argmax(1, keepdim=True))
            values = self._network(batch.states).gather(1, batch.actions[:, None])
            errors = batch.rewards + batch.discounts * later[:, 0] - values[:, 0]
            self._replay.rerank(rows, errors.detach())
            self._descent.step((weights * errors.square()).mean())


def _two_layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, outputs))


class DQN(nn.Module):
    """The values of asking and of guessing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # The vision vectors are long, and through a narrow layer they do not drown the rest.
        self.vision = nn.Linear(width - SUMMARY, 2)
        self.values = nn.Sequential(
            _two_layers(SUMMARY + 2, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 2)
        )

    def forward(self, states: Tensor) -> Tensor:
        vision = self.vision(states[:, SUMMARY:]) / 4
        values: Tensor = self.values(torch.cat([states[:, :SUMMARY], vision], 1))
        return values


class DRRN(nn.Module):
    """A question's value is the product of a state's embedding and its own (He et al. 2016)."""

    def __init__(self, width: int, wordings: Tensor) -> None:
        super().__init__()
        self._wordings = nn.functional.normalize(wordings - wordings.mean(0), dim=1)
        self.state = _two_layers(width, HIDDEN)
        self.question = nn.Linear(wordings.shape[1], HIDDEN)

    def forward(self, states: Tensor) -> Tensor:
        values: Tensor = self.state(states) @ self.question(self._wordings).T
        return values


class GPLevel(nn.Module):
    """GP-SARSA on the state's summary, by the solver of the slot-filling policies."""

    def __init__(self) -> None:
        super().__init__()
        self._gp = SparseGP(SUMMARY, gaussian_kernel(1.0, 2.5), np.eye(2), 1.0, 0.02, 200)

    def forward(self, states: Tensor) -> Tensor:
        """While training, a draw from the posterior; afterwards, its mean."""
        rows = states[:, :SUMMARY].double().numpy()
        means, variances = torch.tensor(np.array([self._gp.predict(x) for x in rows])).unbind(1)
        return means + self.training * 3 * variances.sqrt() * torch.randn(means.shape)

    def learn(self, states: Tensor, actions: Tensor, returns: Tensor) -> None:
        self._gp.observe(states[:, :SUMMARY].double().numpy(), actions.tolist(), returns.tolist())

    def state_dict(self, *, destination: Any = None, prefix: str = "", **_: Any) -> Any:
        destination.update({prefix + k: torch.tensor(x) for k, x in self._gp.arrays().items()})
        return destination

    def _load_from_state_dict(self, saved: Mapping[str, Tensor], prefix: str, *_: Any) -> None:
        self._gp.restore({name.removeprefix(prefix): x.numpy() for name, x in saved.items()})
