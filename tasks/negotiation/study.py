"""The negotiation game as the paper's experiments use it."""

from collections.abc import Mapping
from random import Random
from statistics import fmean

from gpdial.adaptation.fitting import Fitter, Played, UserPolicy
from gpdial.adaptation.online import AdaptationSettings, Behaviour, Player, learn_user_policy

from .game import FITTER, User, negotiate
from .people import Example, Imitation
from .users import draw_user, published_users

BATCHES, BATCH_SIZE = 6, 200
CROSS_TESTS = 1000


def player(user: User, rng: Random) -> Player:
    last: Behaviour | None = None
    weights = None

    def play(behaviour: Behaviour) -> tuple[Played, float]:
        nonlocal last, weights
        if last is None or behaviour.fit is not last.fit:
            last, weights = behaviour, behaviour.fit and behaviour.fit.weights.tolist()
        return negotiate(weights, behaviour.epsilon, user, rng)

    return play


def learn_user(user: User, rng: Random) -> UserPolicy:
    return learn_user_policy(FITTER, player(user, rng), BATCHES, BATCH_SIZE)


class Negotiation:
    """With `people`, users are their imitations over lines of varied quality."""

    fitter: Fitter = FITTER
    scratch_fitter: Fitter = FITTER
    paper, gentle = AdaptationSettings(), AdaptationSettings(ucb_constant=0.1, spread=0.5)
    dialogues, tests = 175, 25

    def __init__(self, people: Mapping[str, list[Example]] | None = None) -> None:
        self._people = people or {}

    def known_user(self, user: str) -> UserPolicy:
        return learn_user(self._user(user), Random(f"{user} luck"))

    def player(self, user: str, stream: str) -> Player:
        return player(self._user(user), Random(stream))

    def cross_test(self, runs: int, seed: int) -> dict[str, list[float]]:
        """Each user's mean score with the policy learnt on each user, in order."""
        users = {
            name: Imitation(games) for name, games in self._people.items()
        } or published_users()
        rng = Random(seed)
        fits = [[learn_user(user, rng).fit for _ in range(runs)] for user in users.values()]
        plays = {name: player(user, rng) for name, user in users.items()}
        return {
            name: [
                fmean(play(Behaviour(fit))[1] for fit in own for _ in range(CROSS_TESTS))
                for own in fits
            ]
            for name, play in plays.items()
        }

    def _user(self, name: str) -> User:
        rng = Random(name)
        user = draw_user(rng)
        if self._people:
            return Imitation(rng.choice(list(self._people.values())), user.clarity, user.error_rate)
        return user
