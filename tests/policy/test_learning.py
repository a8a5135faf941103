"""Every kernel really learns, and the structured one's fast paths equal plain ones."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import gpdial
from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.generic import RECIPE, train_for_catalogues, train_generic
from gpdial.policy.committee.weight_space import WeightSpaceCommittee
from gpdial.policy.generic import SHIPPED, SHIPPED_CATALOGUE
from gpdial.policy.structured.layout import KINDS
from gpdial.policy.structured.learner import StructuredLearner
from gpdial.policy.structured.prior import prior_deviations, prior_weights
from gpdial.policy.structured.turns import Choices, Turns
from gpdial.simulation.simulator import Phase
from gpdial.support.archive import read_about
from gpdial.support.formats import GENERIC_PRIOR


def curve(policy, checkpoints, *overrides, task="env3-DemoRestaurants", tests=200):
    experiment = Experiment(task_config(task, policy, overrides=overrides), seed=0)
    return [result.reward for result in learning_curve(experiment, checkpoints, tests)]


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        ["gppolicy.actionkerneltype=hdc"],
        ["gppolicy.actionkerneltype=distributed"],
        ["gppolicy.kernel=gausssort"],
        ["gppolicy.kernel=gausssort", "gppolicy.thetafile=theta", "gppolicy.actionkerneltype=hdc"],
        ["gpsarsa.gamma=0.95", "policy.useconfreq=True", "policy.belieftype=baseline"],
    ],
    ids=str,
)
def test_sorted_kernels_learn(overrides):
    Path("theta").write_text("5 4\n")
    before, after = curve("gp", [0, 400], *overrides)
    assert after > before + 8


@pytest.mark.parametrize(
    ("task", "overrides"),
    [
        ("env3-DemoRestaurants", []),
        ("env4-DemoLaptops", []),
        ("env3-DemoHotels", ["policy.useconfreq=True"]),
    ],
)
def test_the_structured_kernel_beats_the_rules(task, overrides):
    assert curve("structured", [500], *overrides, task=task, tests=500) > curve(
        "hdc", [], task=task, tests=500
    )


@pytest.mark.parametrize("name", ["CamHotels", "SFRestaurants"])
def test_generic_beats_the_rules_in_a_domain_that_it_never_saw(name, pydial_root):
    assert name not in read_about(SHIPPED, GENERIC_PRIOR)["recipe"]["domains"]
    domain = gpdial.load_domain(name, pydial_root)
    generic, rules, random = (
        gpdial.evaluate(make(domain))
        for make in (gpdial.generic_policy, gpdial.HDCPolicy, gpdial.RandomPolicy)
    )
    assert generic.reward - generic.reward_margin > rules.reward + rules.reward_margin
    assert rules.reward > random.reward + 5


def test_the_generic_file_was_made_by_the_recipe():
    assert SHIPPED.stat().st_size < 2e6
    recipes = [read_about(path, GENERIC_PRIOR)["recipe"] for path in (SHIPPED, SHIPPED_CATALOGUE)]
    assert (recipes[0] | {"catalogue": recipes[1]["catalogue"]}).items() >= RECIPE.items()


def test_the_recipe_for_catalogues_runs():
    assert (
        train_for_catalogues(RECIPE["catalogue"] | {"dialogues": 10, "tables": 3}).dialogues == 10
    )


def test_the_generic_recipe_runs():
    learner = train_generic({**RECIPE, "dialogues": 10, "generated_domains": 2})
    assert learner.dialogues == 10
    assert np.abs(learner.posterior.weights - learner.prior_weights).max() > 0.1


def episodes(task, count):
    """States, actions and rewards under an untrained structured GP."""
    experiment = Experiment(task_config(task, "structured"), seed=0)
    simulator, (policy,) = experiment.simulator(), experiment.policies.values()
    found = []
    policy.learn = lambda episode: found.append(
        (*map(list, zip(*(d.memo for d in episode.decisions))), episode.rewards)
    )
    for index in range(count):
        simulator.play(Phase(True, 15), index)
    return found


def vector(state, action):
    option, kind = divmod(state.cells[action], len(KINDS))
    return np.concatenate([state.dialogue, state.options[option]]), kind


@pytest.mark.parametrize("relevance", [True, False])
def test_structured_posteriors_and_their_pool_equal_a_batch_gp(relevance):
    settings = gpdial.GPSettings("structured", trace_decay=1.0, trace_gap=0, relevance=relevance)
    data = [episodes("env3-DemoRestaurants", 4), episodes("env4-DemoHotels", 4)]
    learners = [StructuredLearner(settings) for _ in data]
    for learner, own in zip(learners, data):
        for episode in own:
            learner.learn(*episode)
    probe, prior = data[1][0][0][-1], prior_weights(settings)[:, 0]
    shared, own = prior_deviations(settings, prior_weights(settings).shape)
    for posterior, seen in (
        (learners[0].posterior, data[0]),
        (WeightSpaceCommittee(learners, 0.0).posterior(), data[0] + data[1]),
    ):
        points = [vector(s, a) for states, actions, _ in seen for s, a in zip(states, actions)]
        returns = np.array([sum(rewards[t:]) for *_, rewards in seen for t in range(len(rewards))])
        points += [vector(probe, action) for action in range(len(probe.cells))]
        features, kinds = map(np.array, zip(*points))
        common, particular, n = features * shared, features * own[kinds], len(returns)
        gram = common @ common.T + particular @ particular.T * np.equal.outer(kinds, kinds)
        weights = np.linalg.solve(gram[:n, :n] + settings.sigma**2 * np.eye(n), gram[:n, n:]).T
        means = prior[kinds[n:]] + weights @ (returns - prior[kinds[:n]])
        variances = np.diag(gram[n:, n:] - weights @ gram[:n, n:])
        np.testing.assert_allclose(
            posterior.predict(probe), (means, variances), atol=1e-3
        )  # stored as float32
        draws = np.array([posterior.scores(probe, Random(seed), True) for seed in range(500)])
        assert np.mean(draws.std(0) / variances**0.5) == pytest.approx(
            posterior.exploration, rel=0.25
        )


def test_a_pool_trusts_very_different_domains_no_more_than_its_prior():
    learners = [StructuredLearner(gpdial.GPSettings("structured")) for _ in range(2)]
    for learner, task in zip(learners, ["env3-DemoRestaurants", "env4-DemoHotels"]):
        learner.learn(*episodes(task, 1)[0])
    gaps = [
        np.abs(
            WeightSpaceCommittee(learners, deviation).posterior().weights
            - learners[0].posterior.weights
        ).max()
        for deviation in (0, 1, 1000)
    ]
    assert gaps[0] > gaps[1] > 1e-3 > gaps[2]


def test_another_domains_sums_are_discounted_by_the_formula():
    learner = StructuredLearner(gpdial.GPSettings("structured"))
    for episode in episodes("env3-DemoRestaurants", 3):
        learner.learn(*episode)
    gram = learner.posterior.gram
    discount = np.linalg.inv(np.eye(gram.shape[1]) + 0.3**2 * gram)
    found = learner.posterior.discounted(learner.moment, 0.3)
    np.testing.assert_allclose(found[0], discount @ gram, atol=1e-9)
    np.testing.assert_allclose(found[1], np.vecdot(discount, learner.moment[:, None]), atol=1e-9)


def test_a_young_member_of_a_pool_refits_less_often_than_alone():
    (episode,) = episodes("env3-DemoRestaurants", 1)
    alone, member, elder = (StructuredLearner(gpdial.GPSettings("structured")) for _ in range(3))
    elder.dialogues, pool, fitted = 500, WeightSpaceCommittee([member, elder], 0.3), []
    for _ in range(10):
        alone.learn(*episode)
        pool.learn(0, *episode)
        fitted.append((alone.fitted_at, member.fitted_at))
    assert fitted == list(zip(range(1, 11), [1, 2, 3, 4, 4, 6, 6, 8, 8, 10]))


def test_targets_equal_a_plain_loop():
    data = episodes("env3-DemoRestaurants", 3) + episodes("env4-DemoHotels", 3)
    learner = StructuredLearner(gpdial.GPSettings("structured"))
    for episode in data:
        learner.learn(*episode)
    best, targets = [], []
    for states, _, rewards in data:
        values = [learner.predict(state)[0][state.allowed].max() for state in states]
        own = [rewards[-1]]
        for turn in reversed(range(len(states) - 1)):
            own.insert(0, rewards[turn] + 0.9 * (0.3 * values[turn + 1] + 0.7 * own[0]))
        best, targets = best + values, targets + own
    turns = Turns.joined(learner._memory[0].split(5))
    np.testing.assert_allclose(
        Choices(turns).best_values(learner.posterior.weights), best, atol=1e-3
    )
    np.testing.assert_allclose(turns.targets(np.array(best), 0.9, 0.7), targets)
    kinds = [
        vector(x, max(x.allowed, key=learner.predict(x)[0].item))[1] for xs, *_ in data for x in xs
    ]
    assert Choices(turns).best_groups(learner.posterior.weights).tolist() == kinds
    taken = [
        learner.predict(x)[0][a] for states, actions, _ in data for x, a in zip(states, actions)
    ]
    np.testing.assert_allclose(turns.taken_values(learner.posterior.weights), taken, atol=1e-3)
    cut = turns.targets(np.array(best), 1.0, np.arange(len(best)) != 1)
    assert cut[0] == pytest.approx(turns.rewards[0] + best[1])


def test_memory_is_bounded(restaurants):
    policy = gpdial.train(restaurants, 60, overrides=["gpsarsa.memory=100"])
    assert len(policy.arrays()["memory/rewards"]) == 100


@pytest.mark.parametrize("kernel", ["polysort", "gausssort", "structured"])
def test_a_prior_is_the_next_policys_mean(kernel, pydial):
    train = [
        "train",
        "config/Tut-gp-Restaurants.cfg",
        f"--set=gppolicy.kernel={kernel}",
        "--numtrainbatches=1",
    ]
    train += ["--set=exec_config.numbatchtestdialogs=0", "--set=gpsarsa.saveasprior=True"]
    assert "saveasprior" in pydial.refusal(*train, "--set=gpsarsa.numprior=1")
    domain, means = gpdial.load_domain("DemoRestaurants"), []
    for depth, dialogues in enumerate((150, 2, 2)):
        pydial.results(
            *train, f"--traindialogsperbatch={dialogues}", f"--set=gpsarsa.numprior={depth}"
        )
        policy = gpdial.load_policy(
            f"_tutorialpolicies/Tut-gp-Restaurants-15.1.{depth}.prior.npz", domain
        )
        reply = gpdial.Bot(policy, gpdial.BotSettings(manners=False)).open(0).say("cheap thai food")
        means.append(np.array([estimate.mean for estimate in reply.estimates.values()]))
    fresh = gpdial.GPPolicy(domain, settings=policy.settings)
    reply = gpdial.Bot(fresh, gpdial.BotSettings(manners=False)).open(0).say("cheap thai food")
    learnt = np.linalg.norm(means[0] - [estimate.mean for estimate in reply.estimates.values()])
    assert 0 < np.linalg.norm(means[2] - means[0]) < 0.6 * learnt
