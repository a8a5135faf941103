"""The reward model, and the classifier under it."""

import json
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import gpdial
from gpdial.adaptation.rating.reward_model import RewardModel
from gpdial.adaptation.rating.signs import NAMES, STAGES, signs
from gpdial.policy.gp.classification import Classifier

CHOSE = ["inform list", "choose describe"]
LOOKED = ["inform list", "bye bye"]
GAVE_UP = ["inform list", *["reqalts more"] * 5]
BOOKED = ["inform list", "book read_back", "affirm booked"]


@given(st.floats(-3, 3), st.floats(0.1, 4), st.booleans(), st.floats(0.01, 0.39), st.floats(0, 0.6))
def test_one_label_gives_the_true_posteriors_moments(mean, variance, label, floor, slope):
    w = mean + variance**0.5 * np.linspace(-9, 9, 20_001)
    prior, yes = norm.pdf(w, mean, variance**0.5), floor + slope * norm.cdf(w)
    posterior = prior * (yes if label else 1 - yes)
    model = Classifier(np.array([mean]), np.array([[variance]]))
    assert model.predict(np.ones(1))[0] == pytest.approx(np.average(norm.cdf(w), weights=prior))
    model.observe(np.ones(1), label, floor, slope)
    assert model.mean[0] == pytest.approx(centre := np.average(w, weights=posterior), abs=1e-6)
    assert model.covariance[0, 0] == pytest.approx(
        np.average((w - centre) ** 2, weights=posterior), abs=1e-6
    )


def test_many_labels_come_near_the_exact_posterior():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 2))
    labels = rng.random(80) < 0.1 + 0.8 * norm.cdf(x @ [1.0, -0.5])
    grid = np.stack(np.meshgrid(*[np.linspace(-4, 4, 161)] * 2), -1).reshape(-1, 2)
    yes = 0.1 + 0.8 * norm.cdf(grid @ x.T)
    exact = norm.pdf(grid).prod(1) * np.where(labels, yes, 1 - yes).prod(1)
    model = Classifier(np.zeros(2), np.eye(2))
    for features, label in zip(x, labels):
        model.observe(features, label, 0.1, 0.8)
    assert model.mean == pytest.approx(np.average(grid, 0, exact), abs=0.15)


@pytest.mark.parametrize(
    ("lines", "stage"),
    [
        (["hello"], "nothing"),
        (["cheap thai"], "saw"),
        (["list cheap ones", "what is the address of the first one?"], "asked"),
        (["list cheap ones", "what is the address of the first one?", "list thai ones"], "saw"),
        (["list cheap ones", "I'll take the first one"], "chose"),
        (["list cheap ones", "I'll take the first one", "for two"], "booking"),
        (["book The Gilded Quince for 4 on Friday at 7pm", "yes", "list thai ones"], "booked"),
    ],
)
def test_how_far_a_dialogue_came(lines, stage, restaurants):
    bot = gpdial.Bot(gpdial.generic_policy(restaurants))
    dialogue = bot.open(0)
    for line in lines:
        dialogue.say(line)
    found = dict(zip(NAMES, signs(bot.resume(dialogue.to_json()).trail)))
    assert [x for x in STAGES if found[x]] == [stage]


def test_it_asks_only_until_it_is_sure():
    model = RewardModel()
    assert [model.is_unsure(x) for x in (CHOSE, BOOKED, LOOKED)] == [False, False, True]
    before = model.verdict(LOOKED)
    for _ in range(12):
        model.learn(LOOKED, False), model.learn(CHOSE, True)
    after = model.verdict(LOOKED)
    assert (
        model.is_unsure(LOOKED),
        after.success < 0.15,
        after.deviation < before.deviation / 2,
    ) == (False, True, True)
    model.save("model.npz")
    assert RewardModel.load("model.npz").verdict(LOOKED, True) == model.verdict(LOOKED, True)


@pytest.mark.parametrize("rate", [lambda x: not x, lambda x: False], ids=["opposite", "always no"])
def test_false_ratings_are_found_out_and_true_ones_trusted_again(rate):
    model, rng, cases = RewardModel(), Random(0), [(CHOSE, True)] * 4 + [(GAVE_UP, False)]
    for trail, success in rng.choices(cases, k=1000):
        model.learn(trail, rate(success))
    assert (
        model.verdict(CHOSE, False).success > 0.8,
        model.verdict(GAVE_UP, True).success < 0.5,
    ) == (True, True)
    assert model.noise[0] > 0.8
    for trail, success in rng.choices(cases, k=30):
        model.learn(trail, success)
    assert model.noise[0] < 0.1


def test_it_estimates_the_share_of_flipped_ratings():
    model, rng, estimates = RewardModel(), Random(0), []
    for _ in range(500):
        model.learn(BOOKED, rng.random() > 0.2)
        estimates.append(model.noise[0])
    assert np.mean(estimates) == pytest.approx(0.2, abs=0.05)


def test_an_unrated_dialogue_teaches_unless_the_model_is_off(restaurants):
    for judging in (True, False):
        policy = gpdial.generic_policy(restaurants)
        bot = gpdial.Bot(policy, gpdial.BotSettings(reward_model=judging))
        (dialogue := bot.open(0, learning=True)).say("cheap thai")
        old = json.loads(dialogue.to_json()) | {"version": 2}
        del old["trail"], old["closed"]
        bot.resume(old).end()  # it cannot be judged
        assert dialogue.end() == pytest.approx(20 * dialogue.verdict.success - 1)
        assert policy.trained_dialogues == judging
        with pytest.raises(gpdial.InputError, match="already has"):
            bot.resume(dialogue.state).end(True)


def test_a_few_are_asked_even_when_it_is_sure(restaurants):
    bot, asked = gpdial.Bot(gpdial.generic_policy(restaurants)), 0
    for seed in range(400):
        dialogue = bot.open(seed, learning=True)
        dialogue.turns, dialogue.trail = 3, BOOKED
        asked += dialogue.wants_rating
    assert 10 <= asked <= 30
