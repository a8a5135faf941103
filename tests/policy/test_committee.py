from pathlib import Path

import numpy as np
import pytest

import gpdial
from gpdial.experiment.benchmark.tasks import learning_curve
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.committee.policy import combine
from gpdial.simulation.simulator import Phase

CONFIG = "config/Tut-bcm-Multidomain.cfg"
KERNELS = ["polysort", "gausssort", "structured"]


def experiment(kernel, *overrides):
    return Experiment(load_config(CONFIG, [f"gppolicy.kernel={kernel}", *overrides]))


def test_the_formula_by_hand():
    # Precision 1/2 + 1/4 + 1/1 - 2/8 = 3/2; mean (2/2 + 8/4 + 3/1) / (3/2) = 4.
    means, variances = np.array([[2.0], [8.0], [3.0]]), np.array([[2.0], [4.0], [1.0]])
    prior = np.zeros((2, 1)), np.full((2, 1), 8.0)
    np.testing.assert_allclose(combine(means, variances, prior), [[4], [2 / 3]])


def test_a_member_that_knows_nothing_changes_nothing():
    means, variances = np.array([[3.0], [10.0]]), np.array([[2.0], [8.0]])
    np.testing.assert_allclose(combine(means, variances, (means[1:], variances[1:])), [[3], [2]])


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_committee_of_one_equals_its_member(kernel):
    alone = [
        "GENERAL.domains=DemoHotels",
        "policycommittee.configsetcommittee=DemoHotels",
        "gppolicy.abstractslots=True",
    ]
    curves = [
        learning_curve(experiment(kernel, *alone, f"policycommittee.bcm={on}"), [25], 25)
        for on in (True, False)
    ]
    assert curves[0] == curves[1]


@pytest.mark.parametrize("kernel", ["polysort", "structured"])
def test_a_newcomer_gains_from_the_committee(kernel):
    old = experiment(kernel, "GENERAL.traindomains=DemoRestaurants,DemoLaptops")
    learning_curve(old, [200], 0)
    rewards = []
    for seated in (True, False):
        new = experiment(
            kernel,
            "GENERAL.traindomains=DemoBistros",
            f"policycommittee.bcm={seated}",
            "gppolicy.abstractslots=True",
        )
        new.restore(old.arrays())
        rewards.append(learning_curve(new, [0], 150)[0].reward)
    assert rewards[0] > rewards[1] + 5


@pytest.mark.parametrize("kernel", [*KERNELS, "mixed"])
@pytest.mark.parametrize(
    ("method", "share", "shares"),
    [
        ("singleagent", "full", [1]),
        ("multiagent", "full", [1, 1, 1]),
        ("multiagent", "equal", [1 / 3] * 3),
        ("multiagent", "contribution", None),
    ],
)
def test_who_learns_and_from_what(kernel, method, share, shares, monkeypatch):
    kernels = (
        ["polysort", "gppolicy_DemoBistros.kernel=structured"] if kernel == "mixed" else [kernel]
    )
    trial = experiment(
        *kernels, f"policycommittee.learningmethod={method}", f"policycommittee.rewardshare={share}"
    )
    learning_curve(trial, [3], 0)
    if kernel == "structured":  # members that have shared every dialogue are equally sure
        for count, policy in enumerate(trial.policies.values(), 1):
            gpdial.train(policy, count)
    given, taught = [], "remember" if kernel == "structured" else "learn"
    for policy in trial.policies.values():
        teach = getattr(policy.learner, taught)
        monkeypatch.setattr(
            policy.learner, taught, lambda *x, teach=teach: given.append(x[2][0]) or teach(*x)
        )
    trial.simulator().play(Phase(True, 0), 3)
    if shares:
        assert given == pytest.approx([-part for part in shares])
    else:
        assert (len(set(given)), sum(given)) == (3, pytest.approx(-1))


def test_an_abstract_policy_serves_another_domain(pydial):
    common = [
        "config/Tut-gp-Restaurants.cfg",
        "--set=gppolicy.kernel=polysort",
        "--set=exec_config.numtestdialogs=200",
    ]
    pydial.results("train", *common, "--numtrainbatches=1", "--set=gppolicy.abstractslots=True")
    assert "unabstractslots" in pydial.refusal("test", *common, 1)
    assert (
        pydial.results("test", *common, 1, "--set=gppolicy.unabstractslots=True")[0]["reward"] > 0
    )
    elsewhere = [*common, "--set=GENERAL.domains=DemoHotels"]
    (borrowed,) = pydial.results("test", *elsewhere, 1, "--set=gppolicy.abstractslots=True")
    (chance,) = pydial.results(
        "simulate", *elsewhere, "--set=gpsarsa.random=True", "-n", 200, "-r", 15
    )
    assert borrowed["reward"] > chance["reward"]
    Path("slots.json").write_text('{"real2abstract": {"area": "slot00"}}')
    named = ["--set=gppolicy.abstractslots=True", "--set=gppolicy.slotabstractionfile=slots.json"]
    assert "no abstract name for food" in pydial.refusal("train", *common, *named)


@pytest.mark.parametrize(
    ("more", "starts"),
    [
        ([], ["DemoBistros", "DemoLaptops", "DemoRestaurants"]),
        (["--set=policycommittee.singlemodel=True"], ["singlemodel"]),
    ],
)
def test_files_and_results_by_domain(more, starts, pydial):
    small = [*more, "--set=exec_config.numbatchtestdialogs=9", "--set=exec_config.numtestdialogs=9"]
    trained = pydial.results(
        "train", CONFIG, *small, "--numtrainbatches=1", "--traindialogsperbatch=9"
    )
    assert [result["dialogues"] for result in trained] == [3] * 6
    assert sorted(path.name for path in Path("_tutorialpolicies").iterdir()) == [
        f"{x}Tut-bcm-Multidomain-15.1.npz" for x in starts
    ]
    assert pydial.results("test", CONFIG, 1, *small) == trained[3:]
