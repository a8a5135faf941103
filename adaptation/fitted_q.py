"""Linear Fitted-Q (Ernst, Geurts and Wehenkel 2005), for games whose state is a few numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.turns import Turns

from .fitting import Fit

Step = tuple[Sequence[float], int, float]  # features, action and reward
TOLERANCE, ROUNDS = 1e-3, 200


@dataclass(frozen=True)
class LinearFittedQ:
    actions: int
    features: int  # the first is the constant 1
    state_size: int  # the features after it that are the state itself
    gamma: float = 0.9
    ridge: float = 1.0
    noise: float = 0.3  # the deviation of a target, for posterior draws

    def pack(self, dialogues: Sequence[Sequence[Step]]) -> Turns:
        table = np.array(
            [
                (*features, action, reward, len(steps) - turn)
                for steps in dialogues
                for turn, (features, action, reward) in enumerate(steps, 1)
            ],
            np.float32,
        ).reshape(-1, self.features + 3)
        count = len(table)
        nothing = np.zeros((count, 0), np.float32)
        return Turns(
            shared=table[:, :-3],
            taken=nothing,
            groups=table[:, -3].astype(np.int32),
            rewards=table[:, -2],
            remaining=table[:, -1].astype(np.int32),
            option_counts=np.ones(count, np.int32),
            options=nothing,
            allowed=np.ones((count, self.actions), bool),
        )

    def fit(self, turns: Turns, start: Fit | None = None) -> Fit:
        """Ridge regression of each action on r + gamma max Q(s', .), until the weights settle."""
        features = turns.shared.astype(float)
        taken = turns.groups == np.arange(self.actions)[:, None]
        by_action = taken[:, None, :] * np.ascontiguousarray(features.T)  # (actions, features, N)
        gram = by_action @ features
        inverse = np.linalg.inv(gram + self.ridge * np.eye(self.features))
        immediate = (inverse @ (by_action @ turns.rewards.astype(float))[..., None]).ravel()
        # Only the turns that have a successor change from one round to the next.
        going_on = np.flatnonzero((turns.remaining > 0) & (turns.groups >= 0))
        successors = np.ascontiguousarray(features[going_on + 1].T)
        carry = (self.gamma * inverse @ by_action[:, :, going_on]).reshape(len(immediate), -1)
        weights = immediate if start is None else start.weights.ravel()
        for _ in range(ROUNDS):
            best = weights.reshape(self.actions, -1).dot(successors).max(axis=0)
            before, weights = weights, immediate + carry.dot(best)
            if abs(weights - before).max() < TOLERANCE:
                break
        return Fit(weights.reshape(self.actions, -1), gram)

    def draw(self, fit: Fit, count: int, rng: np.random.Generator) -> Floats:
        covariance = np.linalg.inv(fit.gram + self.ridge * np.eye(self.features))
        normals = rng.standard_normal((self.actions, self.features, count))
        return self.noise * (np.linalg.cholesky(covariance) @ normals).transpose(2, 0, 1)

    def situations(self, turns: Turns) -> Floats:
        return turns.shared[:, 1 : 1 + self.state_size].astype(float)
