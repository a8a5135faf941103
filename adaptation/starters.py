"""Starters: the few policies that stand for the users in a log, and their file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.layout import LAYOUT, FeatureLayout
from gpdial.policy.structured.turns import Turns
from gpdial.support.archive import (
    nested,
    read_about,
    read_arrays,
    reporting_damage,
    under,
    write_archive,
)
from gpdial.support.errors import InputError
from gpdial.support.formats import STARTERS
from gpdial.support.settings import one_of

from .clustering import Indices, embedding, k_means, k_medoids, policy_distances
from .fitting import Fit, UserPolicy
from .records import Logs

MAX_USERS = 2000


class Starters(NamedTuple):
    policies: list[UserPolicy]
    labels: Indices  # each user's starter
    positions: Floats  # each user on a plane, by how alike their policies act


def fit_starters(logs: Logs, count: int, method: str, seed: int) -> Starters:
    if len(logs.users) > MAX_USERS:
        raise InputError(f"The log is over the limit of {MAX_USERS} users. Give a sample of them.")
    rng = np.random.default_rng(seed)
    known = [UserPolicy(logs.fitter.fit(turns), turns) for turns in logs.users.values()]
    distances = policy_distances(known, rng)
    if one_of(("kmedoids", "kmeans")).require("method", method) == "kmeans":
        policies, labels = k_means(known, distances, count, logs.fitter, rng)
    else:
        policies, labels = k_medoids(known, distances, count, rng)
    used, labels = np.unique(labels, return_inverse=True)  # users who act alike need only one
    positions = np.pad(embedding(distances), ((0, 0), (0, 1)))[:, :2]
    return Starters([policies[label] for label in used], labels, positions)


def save_starters(starters: Starters, logs: Logs, path: Path) -> None:
    arrays = LAYOUT.arrays() if logs.about["kind"] == "slot filling" else {}
    for number, (fit, turns) in enumerate(starters.policies):
        arrays |= nested(f"{number}/fit", fit._asdict())
        arrays |= nested(f"{number}/turns", turns._asdict())
    write_archive(path, STARTERS, logs.about | {"count": len(starters.policies)}, arrays)


def load_starters(path: Path) -> list[UserPolicy]:
    """For a bot, so they must be from slot-filling logs."""
    about, arrays = read_about(path, STARTERS), read_arrays(path)
    with reporting_damage(path):
        if about["kind"] != "slot filling":
            raise InputError(f"{path} was fitted to logs of another game, so a bot cannot use it.")
        layout, starters = FeatureLayout.of(arrays), []
        for number in range(about["count"]):
            fit, turns = Fit(**under(f"{number}/fit", arrays)), under(f"{number}/turns", arrays)
            starters.append(
                UserPolicy(Fit(*map(layout.weights, fit)), layout.turns(Turns(**turns)))
            )
        return starters
