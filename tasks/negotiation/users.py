"""The five hand-made kinds of user."""

from math import ceil
from random import Random

from .game import ACCEPTS, HANGS_UP, SLOTS, User


class Deterministic(User):
    """Goes through its slots by cost, takes any of its best `share`, and hangs up on a repeat."""

    def __init__(self, clarity: float = 1.0, error_rate: float = 0.3, share: float = 0.1) -> None:
        super().__init__(clarity, error_rate)
        self.share = share

    def begin(self, costs: list[float], rng: Random) -> int:
        self._heard: list[int] = []
        return super().begin(costs, rng)

    def reply(self, offer: int, rng: Random) -> int:
        if self.ranked.index(offer) < ceil(self.share * SLOTS):
            return ACCEPTS
        if offer in self._heard:
            return HANGS_UP
        self._heard.append(offer)
        return self.ranked[len(self._heard) % SLOTS]


class Erratic(Deterministic):
    """Accepts with chance `share`, and otherwise offers any slot."""

    def begin(self, costs: list[float], rng: Random) -> int:
        return int(rng.random() * SLOTS)

    def reply(self, offer: int, rng: Random) -> int:
        return ACCEPTS if rng.random() < self.share else int(rng.random() * SLOTS)


class Stubborn(User):
    """Never accepts, and always offers its best slot."""

    def reply(self, offer: int, rng: Random) -> int:
        return self.ranked[0]


class Agreeable(User):
    """Accepts any offer."""

    def reply(self, offer: int, rng: Random) -> int:
        return ACCEPTS


class Hasty(User):
    """Makes one offer at random, and hangs up unless it is accepted."""

    def begin(self, costs: list[float], rng: Random) -> int:
        return int(rng.random() * SLOTS)

    def reply(self, offer: int, rng: Random) -> int:
        return HANGS_UP

    def repeat(self, last_offer: int) -> int:
        return HANGS_UP


def published_users() -> dict[str, User]:
    """Those of the paper's cross test, under its names, with clarity and share."""
    return {
        "DU (1, 0.1)": Deterministic(1),
        "DU (5, 0.1)": Deterministic(5),
        "DU (5, 0.2)": Deterministic(5, share=0.2),
        "RU (5, 0.1)": Erratic(5),
        "ARPBU (1)": Stubborn(),
        "AAU (1)": Agreeable(),
        "SAOTU (1)": Hasty(),
    }


def draw_user(rng: Random) -> User:
    clarity, error_rate, share = rng.uniform(0, 5), rng.uniform(0, 0.5), rng.uniform(0.1, 0.9)
    sharing = [kind(clarity, error_rate, share) for kind in (Deterministic, Erratic)]
    return rng.choice(
        [*sharing, *(kind(clarity, error_rate) for kind in (Stubborn, Agreeable, Hasty))]
    )
