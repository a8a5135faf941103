"""Reducing many users' policies to a few that stand for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from gpdial.policy.gp.regression import Floats
from gpdial.policy.structured.turns import Choices, Turns

from .fitting import Fitter, UserPolicy

PROBES = 20_000
MEDOID_DRAWS = 5000
KMEANS_STARTS = 5

Indices = NDArray[np.int64]


class Clustering(NamedTuple):
    starters: list[UserPolicy]
    labels: Indices  # each policy's cluster


def policy_distances(known: Sequence[UserPolicy], rng: np.random.Generator) -> Floats:
    """d(u, v) = sqrt(the number of probe states in which their greedy acts differ)."""
    turns = Turns.joined([policy.turns for policy in known])
    dialogues = int((turns.remaining == 0).sum())
    chosen = rng.permutation(dialogues)[: max(1, PROBES * dialogues // len(turns.rewards))]
    probes = Choices(turns.dialogues(chosen))
    acts = np.array([probes.best_groups(policy.fit.weights) for policy in known])
    chose = [(acts == act).astype(np.float32) for act in np.unique(acts)]
    agreements = np.sum([flags @ flags.T for flags in chose], axis=0, dtype=float)
    distances: Floats = np.sqrt(acts.shape[1] - agreements)
    return distances


def embedding(distances: Floats) -> Floats:
    """Points that lie at these distances, the widest direction first (classical scaling).

    The distance is Euclidean between one-hot (state, act) vectors, up to a factor, so k-means on
    these few coordinates is k-means on those long vectors.
    """
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points: Floats = (vectors * np.sqrt(values.clip(0)))[:, ::-1]
    return points


def k_medoids(
    known: Sequence[UserPolicy], distances: Floats, k: int, rng: np.random.Generator
) -> Clustering:
    """Of many random k-subsets, the one nearest to all the known users."""
    subsets = rng.random((MEDOID_DRAWS, len(known))).argsort(axis=1)[:, :k]
    best = min(subsets, key=lambda subset: distances[subset].min(axis=0).sum())
    return Clustering([known[index] for index in best], distances[best].argmin(axis=0))


def k_means(
    known: Sequence[UserPolicy], distances: Floats, k: int, fitter: Fitter, rng: np.random.Generator
) -> Clustering:
    """Each cluster gets a new policy, fitted to dialogues pooled from its members."""
    points = embedding(distances)
    runs = [_lloyd(points, min(k, len(points)), rng) for _ in range(KMEANS_STARTS)]
    labels = np.unique(min(runs, key=lambda run: run[0])[1], return_inverse=True)[1]
    clusters = [
        [s for s, own in zip(known, labels) if own == label] for label in range(labels.max() + 1)
    ]
    return Clustering([pooled(members, fitter, rng) for members in clusters], labels)


def pooled(
    known: Sequence[UserPolicy], fitter: Fitter, rng: np.random.Generator, dialogues: int = 1200
) -> UserPolicy:
    """One policy, fitted to an equal share of each policy's dialogues."""
    share, parts = -(-dialogues // len(known)), []
    for policy in known:
        parts.append(
            policy.turns.dialogues(rng.permutation((policy.turns.remaining == 0).sum())[:share])
        )
    turns = Turns.joined(parts)
    return UserPolicy(fitter.fit(turns), turns)


def _lloyd(points: Floats, k: int, rng: np.random.Generator) -> tuple[float, Indices]:
    """The summed squared distances, and the labels. A cluster that empties is dropped."""
    first = points[rng.choice(len(points), k, replace=False)]
    centres, _ = scipy.cluster.vq.kmeans(points, first, thresh=1e-12)
    labels, distances = scipy.cluster.vq.vq(points, centres)
    return float(distances @ distances), labels
