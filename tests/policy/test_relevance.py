import numpy as np
import pytest

from gpdial.experiment.relevance import Regression, maximise_evidence, regression_of
from gpdial.policy.gp.hierarchical import Deviations, HierarchicalPosterior

TRUE = Deviations(np.array([3.0, 0.0, 1.0]), np.array([[0.0, 2.0, 0.5], [1.0, 0.0, 0.5]]))


def drawn(rng, count=200):
    x, groups = rng.normal(size=(count, 3)), rng.integers(2, size=count)
    weights = rng.normal(0, TRUE.shared) + rng.normal(0, TRUE.own)
    y = np.vecdot(x, weights[groups]) + rng.normal(0, 0.5, count)
    own = [(x[groups == g], y[groups == g]) for g in range(2)]
    return (
        x,
        groups,
        y,
        Regression(
            np.array([a.T @ a for a, _ in own]), np.array([a.T @ b for a, b in own]), y @ y, count
        ),
    )


def test_the_parts_of_the_posterior_equal_those_of_one_joint_regression():
    x, groups, y, sums = drawn(np.random.default_rng(0), 20)
    own = [x * TRUE.own[group] * (groups == group)[:, None] for group in range(2)]
    features = np.hstack([x * TRUE.shared, *own])
    covariance = np.linalg.inv(np.eye(9) + features.T @ features)
    means, variances = HierarchicalPosterior(TRUE, sums.gram).parts(sums.moment)
    for found, expected in ((means, covariance @ features.T @ y), (variances, np.diag(covariance))):
        used = np.r_[TRUE.shared, TRUE.own.ravel()] > 0
        found = np.r_[found.shared, found.own.ravel()]
        np.testing.assert_allclose(found[used], expected[used], atol=1e-5)


def test_maximising_it_recovers_the_deviations_and_the_noise():
    rng = np.random.default_rng(1)
    tasks = [drawn(rng)[-1] for _ in range(150)]
    prior, noise = maximise_evidence(tasks, Deviations(np.ones(3), np.ones((2, 3))), 2.0, rounds=25)
    assert noise == pytest.approx(0.5, rel=0.03)
    for found, true in zip(prior, TRUE):
        np.testing.assert_allclose(found, true, atol=0.45)


def test_the_recipe_runs():
    assert regression_of("env3-DemoHotels", 0, 5).turns > 5
