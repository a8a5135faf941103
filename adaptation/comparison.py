"""Comparing ways to adapt, in any game, on the same new users."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from gpdial.policy.gp.regression import Floats
from gpdial.support.statistics import Interval, interval
from gpdial.support.threads import one_thread
from gpdial.support.workers import Advance, ignore_progress, worker_pool

from .clustering import k_means, k_medoids, policy_distances, pooled
from .fitting import Fitter, UserPolicy
from .online import Adaptation, AdaptationSettings, Player, adapt

STARTER_COUNT = 5
# Each method's starters, and whether it explores gently or as the paper does.
METHODS = {
    "kmedoids": ("kmedoids", False),
    "kmeans": ("kmeans", False),
    "generic": ("generic", False),
    "scratch": ("scratch", False),
    "gentle kmedoids": ("kmedoids", True),
    "gentle generic": ("generic", True),
}
_BASELINES = ("generic", "scratch")
_FIRST, _ALL, _LAST = slice(25), slice(None), slice(-25, None)


class Game(Protocol):
    scratch_fitter: Fitter
    paper: AdaptationSettings
    gentle: AdaptationSettings
    dialogues: int  # with each new user, before the greedy tests
    tests: int

    @property
    def fitter(self) -> Fitter: ...

    def known_user(self, user: str) -> UserPolicy:
        """A policy learnt at length with the user that the string `user` seeds."""

    def player(self, user: str, stream: str) -> Player:
        """Dialogues with that user, whose random draws `stream` seeds."""


class Comparison(NamedTuple):
    scores: Mapping[str, Floats]  # by method: (users, dialogues), averaged over the rebuilds

    def means(self, span: slice = _ALL) -> dict[str, float]:
        return {method: float(scores[:, span].mean()) for method, scores in self.scores.items()}

    def gain(self, method: str, over: str, span: slice = _ALL) -> Interval:
        """With its 95% margin, paired by user."""
        by_user = (self.scores[method] - self.scores[over])[:, span].mean(axis=1)
        return interval(by_user.tolist())

    def as_dict(self) -> dict[str, Any]:
        def gains(span: slice) -> dict[str, Any]:
            return {m: {b: self.gain(m, b, span)._asdict() for b in _BASELINES} for m in METHODS}

        return {
            "scores": self.means(),
            "gains": gains(_ALL),
            "first_25": self.means(_FIRST),
            "first_25_gains": gains(_FIRST),
            "last_25": self.means(_LAST),
        }

    def table(self) -> tuple[list[str], list[list[str]]]:
        headings, rows = ["method"], [[method] for method in METHODS]
        for name, span in (("first 25", _FIRST), ("all", _ALL)):
            headings += [name, *(f"over {baseline}" for baseline in _BASELINES)]
            for row, (method, mean) in zip(rows, self.means(span).items()):
                gains = (self.gain(method, baseline, span) for baseline in _BASELINES)
                row += [f"{mean:.3f}", *(f"{x.mean:+.3f} ± {x.margin:.3f}" for x in gains)]
        return headings, rows

    def curves(self) -> dict[str, dict[int, dict[str, Interval]]]:
        """Each method's mean score in each 25 dialogues."""
        return {
            method: {
                end: {"score": interval(scores[:, end - 25 : end].mean(axis=1).tolist())}
                for end in range(25, scores.shape[1] + 1, 25)
            }
            for method, scores in self.scores.items()
        }


def compare(
    game: Game,
    known_users: int,
    users: int,
    rebuilds: int,
    seed: int,
    workers: int,
    advance: Advance = ignore_progress,
) -> Comparison:
    """`advance` is called once for each known user, and for each new one in each rebuild."""
    with one_thread(), worker_pool(workers) as pool:
        known = []
        for policy in pool.map(
            game.known_user, [f"{seed} source {number}" for number in range(known_users)]
        ):
            known.append(policy)
            advance()
        jobs = list(_jobs(game, known, users, rebuilds, seed))
        scores = np.zeros((len(METHODS), users, game.dialogues + game.tests))
        for (_, _, some), found in zip(jobs, pool.map(partial(_adapt_to_users, game, seed), jobs)):
            scores[:, some] += found / rebuilds
            for _ in some:
                advance()
    return Comparison(dict(zip(METHODS, scores)))


_Job = tuple[Mapping[str, Sequence[UserPolicy]], int, range]


def _jobs(
    game: Game, known: list[UserPolicy], users: int, rebuilds: int, seed: int
) -> Iterator[_Job]:
    for rebuild in range(rebuilds):
        rng = np.random.default_rng([seed, rebuild])
        distances = policy_distances(known, rng)
        chosen = {
            "kmedoids": k_medoids(known, distances, STARTER_COUNT, rng).starters,
            "kmeans": k_means(known, distances, STARTER_COUNT, game.fitter, rng).starters,
            "generic": [pooled(known, game.fitter, rng)],
            "scratch": [],
        }
        size = -(-users // 8)
        yield from (
            (chosen, rebuild, range(at, min(at + size, users))) for at in range(0, users, size)
        )


def _adapt_to_users(game: Game, seed: int, job: _Job) -> Floats:
    chosen, rebuild, users = job
    scores = np.empty((len(METHODS), len(users), game.dialogues + game.tests))
    for row, (kind, gentle) in enumerate(METHODS.values()):
        fitter = game.scratch_fitter if kind == "scratch" else game.fitter
        for column, user in enumerate(users):
            adaptation = Adaptation(
                chosen[kind], fitter, game.gentle if gentle else game.paper, user
            )
            play = game.player(f"{seed} user {user}", f"{seed} {rebuild} {user}")
            # The new user is not added to the known ones, so that rebuilds are alike.
            scores[row, column] = adapt(adaptation, play, game.dialogues, game.tests, [])
    return scores
