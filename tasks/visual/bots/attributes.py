"""The synthetic game of Das et al. (2017): two bots with no words must invent a code.

A-BOT sees one of 64 objects, which have three attributes of four values. Q-BOT must name two given
attributes after two rounds, with three symbols to ask with and four to be answered with.
"""

from itertools import permutations, product

import numpy as np
from numpy.typing import ArrayLike, NDArray

OBJECTS = np.array(list(product(range(4), repeat=3)))
TASKS = np.array(list(permutations(range(3), 2)))
QUESTIONS, ANSWERS = 3, 4
CHANCE = 1 / 16  # of naming two values by luck
EXCHANGES = QUESTIONS * ANSWERS
# A table's states, actions and learning rate, for each decision in turn. Q-BOT changes its
# questions slowly, so that A-BOT has time to learn what each should mean.
DECISIONS = [
    (len(TASKS), QUESTIONS, 0.2),
    (len(OBJECTS) * QUESTIONS, ANSWERS, 1.0),
    (len(TASKS) * EXCHANGES, QUESTIONS, 0.2),
    (len(OBJECTS) * EXCHANGES * QUESTIONS, ANSWERS, 1.0),
    (len(TASKS) * EXCHANGES**2, 16, 3.0),
]
Ints = NDArray[np.int64]


def learn_code(seed: int, iterations: int = 5000) -> list[float]:
    """The share of all games won after each iteration of tabular REINFORCE, until all are."""
    rng = np.random.default_rng(seed)
    tables = [np.zeros((states, actions)) for states, actions, _ in DECISIONS]

    def play(repeats: int, noise: float) -> tuple[Ints, list[tuple[Ints, Ints]]]:
        """Every task about every object. Gives the rewards, and each decision's states and acts."""
        _, task, thing = np.indices((repeats, len(TASKS), len(OBJECTS))).reshape(3, -1)
        taken: list[tuple[Ints, Ints]] = []

        def act(states: Ints) -> Ints:
            logits = tables[len(taken)][states]
            taken.append((states, (logits + noise * rng.gumbel(size=logits.shape)).argmax(1)))
            return taken[-1][1]

        history = np.zeros_like(task)
        for histories in (1, EXCHANGES):
            question = act(task * histories + history)
            answer = act((thing * histories + history) * QUESTIONS + question)
            history = history * EXCHANGES + question * ANSWERS + answer
        wanted = OBJECTS[thing[:, None], TASKS[task]] @ [4, 1]
        return np.where(act(task * EXCHANGES**2 + history) == wanted, 1, -1), taken

    curve: list[float] = []
    while len(curve) < iterations and curve[-1:] != [1.0]:
        rewards, taken = play(8, 1.0)
        # Forgetting rises now and then, which shakes the bots out of a code that is only good.
        forgetting = 0.17 if len(curve) % 400 > 340 else 0.1
        for table, (states, actions), (_, _, rate) in zip(tables, taken, DECISIONS):
            advantages = rewards - _means(states, rewards, len(table))[states]
            step = _means(states * table.shape[1] + actions, advantages, table.size)
            table += rate * step.reshape(table.shape) - forgetting * table
        curve.append(float((play(1, 0.0)[0] == 1).mean()))
    return curve


def _means(groups: Ints, values: ArrayLike, count: int) -> NDArray[np.float64]:
    sizes = np.bincount(groups, minlength=count).clip(1)
    means: NDArray[np.float64] = np.bincount(groups, values, count) / sizes
    return means
