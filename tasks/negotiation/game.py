"""Two players with private costs try to agree on one of four time slots, over a noisy line."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import exp
from random import Random

from gpdial.adaptation.fitted_q import LinearFittedQ, Step

SLOTS = 4
GAMMA = 0.9
MAX_DECISIONS = 25  # 50 utterances
SCORE_DEVIATION = 0.2
# What the system can do. A user's reply is a slot, or else one of the three negative codes.
ACCEPT, ASK_REPEAT, END, OFFER_NEXT, OFFER_AGAIN = ACTIONS = range(5)
ACCEPTS, ASKS_REPEAT, HANGS_UP = -1, -2, -3

FITTER = LinearFittedQ(actions=len(ACTIONS), features=7, state_size=3, gamma=GAMMA)


class User(ABC):
    """Is misheard with chance `error_rate`. `clarity` sets how well confidence tells when."""

    def __init__(self, clarity: float = 1.0, error_rate: float = 0.3) -> None:
        self.clarity, self.error_rate = clarity, error_rate

    def begin(self, costs: list[float], rng: Random) -> int:
        """The opening offer."""
        self.costs = costs
        self.ranked = sorted(range(SLOTS), key=costs.__getitem__)
        return self.ranked[0]

    @abstractmethod
    def reply(self, offer: int, rng: Random) -> int: ...

    def repeat(self, last_offer: int) -> int:
        return last_offer


def negotiate(
    weights: Sequence[Sequence[float]] | None, epsilon: float, user: User, rng: Random
) -> tuple[list[Step], float]:
    """One dialogue, which the user opens: its steps and its score. No weights plays at random.

    The system is always heard rightly, and values the user's gain as its own.
    """
    draw = rng.random
    costs, theirs = [draw(), draw(), draw(), draw()], [draw(), draw(), draw(), draw()]
    ranked = sorted(range(SLOTS), key=costs.__getitem__)
    offers = 0
    steps: list[Step] = []
    said = user.begin(theirs, rng)
    for turn in range(1, MAX_DECISIONS + 1):
        heard, mean = said, user.clarity
        if draw() < user.error_rate:
            heard, mean = (said + 1 + int(draw() * (SLOTS - 1))) % SLOTS, -mean
        sure = 1 / (1 + exp(-rng.gauss(mean, SCORE_DEVIATION)))
        saving, late = costs[ranked[offers % SLOTS]] - costs[heard], 1 - 1 / turn
        x4, x5, x6 = saving * sure, saving * late, sure * late
        if weights is None or (epsilon and draw() < epsilon):
            action = int(draw() * len(ACTIONS))
        else:
            values = [
                a + b * saving + c * sure + d * late + e * x4 + f * x5 + g * x6
                for a, b, c, d, e, f, g in weights
            ]
            action = values.index(max(values))

        reward, reply = 0.0, HANGS_UP
        if action == ACCEPT:
            # Each gains 1 by agreeing, and pays the cost of the slot that they have in mind.
            reward = 2 * (heard == said) - costs[heard] - theirs[said]
        elif action == ASK_REPEAT:
            reply = user.repeat(said)
        elif action != END:
            offers += action == OFFER_NEXT or not offers
            offer = ranked[(offers - 1) % SLOTS]
            reply = user.reply(offer, rng)
            if reply == ASKS_REPEAT:
                reply = user.reply(offer, rng)
            if reply == ACCEPTS:
                reward = 2 - costs[offer] - theirs[offer]
        steps.append(((1.0, saving, sure, late, x4, x5, x6), action, reward))
        if reply < 0:
            break
        said = reply
    return steps, GAMMA ** (len(steps) - 1) * reward
