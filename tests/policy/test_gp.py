"""The solvers against a plain batch GP, and against PyDial's."""

import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpdial.policy.gp.linear import LinearGP
from gpdial.policy.gp.residual import ResidualGP
from gpdial.policy.gp.sparse import SparseGP, gaussian_kernel
from gpdial.policy.gp_policy import GPSettings
from gpdial.policy.learner import ACTION_KERNELS
from gpdial.policy.sorted.action_kernels import action_kernel

NAMES = ["request_a", "confirm_a", "request_b", "confirm_b", "inform", "inform_byname"]
WIDTH, SIGMA = 9, 2.0


def dot_kernel(products, length, lengths):
    return products


def batch_gp(kernel, ties, states, actions, targets, probe):
    """Rasmussen and Williams, eq. 2.25 and 2.26, for every action at one state."""
    gram = (
        np.array([[kernel(x, y) for y in states] for x in states]) * ties[np.ix_(actions, actions)]
    )
    cross = np.array([kernel(probe, x) for x in states]) * ties[:, actions]
    weights = np.linalg.solve(gram + SIGMA**2 * np.eye(len(states)), cross.T).T
    return weights @ targets, kernel(probe, probe) - (weights * cross).sum(1)


def observations(seed, count):
    rng = np.random.default_rng(seed)
    states = rng.random((count + 1, WIDTH)) * (rng.random((count + 1, WIDTH)) < 0.5)
    states[:, 0] = 1
    states[:-1, -1] = 0  # so that the probe has a direction never seen
    return (
        states[:-1],
        rng.integers(len(NAMES), size=count).tolist(),
        rng.normal(5, 5, count).tolist(),
        states[-1],
    )


def gaussian(x, y):
    return 9 * np.exp(-((x - y) ** 2).sum() / 0.25)


SOLVERS = {
    "weights": (np.dot, lambda ties: LinearGP(WIDTH, ties, SIGMA)),
    "dictionary": (np.dot, lambda ties: SparseGP(WIDTH, dot_kernel, ties, SIGMA, 1e-9, 999)),
    "gaussian": (
        gaussian,
        lambda ties: SparseGP(WIDTH, gaussian_kernel(3, 0.5), ties, SIGMA, 1e-9, 999),
    ),
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("between_actions", ACTION_KERNELS)
@given(seed=st.integers(0, 10**6), count=st.integers(1, 40))
def test_equals_the_batch_posterior(solver, between_actions, seed, count):
    ties = action_kernel(NAMES, GPSettings(action_kernel=between_actions))
    kernel, make = SOLVERS[solver]
    states, actions, targets, probe = observations(seed, count)
    gp = make(ties)
    for start in range(0, count, 7):
        gp.observe(
            states[start : start + 7], actions[start : start + 7], targets[start : start + 7]
        )
        saved, gp = gp.arrays(), make(ties)
        gp.restore(saved)
    if solver == "weights":
        gp.refit()
    expected = batch_gp(kernel, ties, states, actions, targets, probe)
    np.testing.assert_allclose(gp.predict(probe), expected, atol=1e-6)


def test_the_dictionary_is_sparse_and_capped():
    states, actions, targets, _ = observations(0, 300)
    sizes = []
    for nu, cap in ((1e-9, 999), (4.0, 999), (1e-9, 5)):
        gp = SparseGP(WIDTH, gaussian_kernel(3, 1), np.eye(len(NAMES)), SIGMA, nu, cap)
        gp.observe(states, actions, targets)
        sizes.append(len(gp))
    assert sizes[0] > 1.5 * sizes[1] > sizes[2] == 5 * len(NAMES)


def test_a_prior_mean_shifts_the_posterior():
    ties = np.eye(len(NAMES))
    prior = LinearGP(WIDTH, ties, SIGMA)
    prior.observe(*observations(1, 30)[:3])
    states, actions, targets, probe = observations(2, 30)
    gp = ResidualGP(prior, LinearGP(WIDTH, ties, SIGMA), normalise=False)
    np.testing.assert_allclose(gp.predict(probe)[0], prior.predict(probe)[0])
    gp.observe(states, actions, targets)
    errors = [y - prior.predict(x)[0][a] for x, a, y in zip(states, actions, targets)]
    means, variances = batch_gp(np.dot, ties, states, actions, errors, probe)
    np.testing.assert_allclose(gp.predict(probe), (means + prior.predict(probe)[0], variances))


def test_action_kernels_by_hand():
    halves = action_kernel(NAMES, GPSettings(action_kernel="hdc"))
    assert halves[0].tolist() == [1, 0.5, 0.5, 0, 0, 0]
    assert halves[4].tolist() == [0, 0, 0, 0, 1, 0]
    vectors = {"request": (1.0, 0.0), "confirm": (0.0, 3.0)}
    words = action_kernel(NAMES, GPSettings(action_kernel="distributed", word_vectors=vectors))
    assert words[0, 1] == pytest.approx(1 / (1 + np.exp(-np.exp(-10 / 20))))


@pytest.mark.parametrize("solver", ["weights", "dictionary"])
def test_matches_pydials_posterior(solver, reference):
    recorded = json.loads(gzip.decompress((reference / "gp-posterior.json.gz").read_bytes()))
    names, width = recorded["actions"], recorded["dimension"]

    def dense(sparse):
        vector = np.zeros(width)
        vector[list(map(int, sparse))] = list(sparse.values())
        return vector

    ties = np.eye(len(names))
    gp = (
        LinearGP(width, ties, 5)
        if solver == "weights"
        else SparseGP(width, dot_kernel, ties, 5, 0.001, 300)
    )
    for episode in recorded["episodes"]:
        actions = [names.index(name) for name in episode["actions"]]
        gp.observe(
            np.array(list(map(dense, episode["states"]))),
            actions,
            [episode["total_reward"]] * len(actions),
        )
    assert len(recorded["probes"]) == 50
    for probe in recorded["probes"]:
        means, variances = gp.predict(dense(probe["state"]))
        np.testing.assert_allclose(means, probe["mean"], rtol=0, atol=0.05)
        np.testing.assert_allclose(variances, probe["variance"], rtol=0, atol=0.02)
