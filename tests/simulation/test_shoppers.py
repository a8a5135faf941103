"""Shoppers, a catalogue's actions, and what the GP learns from them."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import gymnasium
import numpy as np
import pytest

import gpdial
import gpdial.adapters.gym
from gpdial.experiment.benchmark.tasks import POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.ontology.facets import Spreads
from gpdial.ontology.ranking import Wish, fitting, meets
from gpdial.policy.catalogue.rules import ShowFirst
from gpdial.simulation.noise.mishearing import mishear
from gpdial.simulation.simulator import Phase
from gpdial.simulation.users.shopping_goals import ShoppingGoals, hidden_chances

HEADINGS = [
    "Colour",
    "Fabric",
    "Maker",
    "Shape",
    "Season",
    "Pattern",
    "Origin",
    "Finish",
    "Size",
    "Room",
    "Trim",
    "Weave",
]


def rugs(headings=HEADINGS, rows=1500):
    rng = Random(0)
    cells = [[f"{heading}{rng.choice('abcde')}" for heading in HEADINGS] for _ in range(rows)]
    kept = [HEADINGS.index(x) for x in headings]
    lines = [
        ["Name", *headings],
        *([f"Rug {n}", *(row[at] for at in kept)] for n, row in enumerate(cells)),
    ]
    return "\n".join(map(",".join, lines))


@pytest.fixture(scope="module")
def shop():
    return gpdial.load_domain("DemoShop")


def played(domain, environment, policy, count, overrides=()):
    config = environment_config(environment, domain.name, POLICIES[policy], None, overrides)
    simulator = Experiment(config, 0, domains=[domain]).simulator()
    for index in range(count):
        turns = []
        yield simulator.play(Phase(False, config.run.train_error), index, turns)[0], turns


def test_goals_follow_the_hidden_chances_and_one_in_eight_fits_nothing(shop):
    goals, rng = ShoppingGoals(shop), Random(0)
    drawn = [goals.draw(rng) for _ in range(2000)]
    wished = Counter(slot for goal in drawn for slot in goal.wishes)
    assert {x: wished[x] / 2000 for x in goals.chances} == pytest.approx(goals.chances, abs=0.04)
    assert np.mean([bool(goal.flexible) for goal in drawn]) == pytest.approx(1 / 8, abs=0.03)
    for goal in drawn:
        assert bool(fitting(shop, list(goal.wishes.values()))) != bool(goal.flexible)
        assert fitting(shop, [x for x in goal.wishes.values() if x.slot != goal.flexible])


def test_the_best_hypothesis_is_wrong_at_the_error_rate(shop):
    goals, rng, act = (
        ShoppingGoals(shop),
        Random(0),
        gpdial.parse_act("inform(colour=red,price<=90)"),
    )
    best = [mishear(act, 30, goals, rng)[0] for _ in range(2000)]
    right, wrong = ([p for heard, p in best if (heard == act) == so] for so in (True, False))
    assert len(wrong) / 2000 == pytest.approx(0.3, abs=0.03)
    assert np.mean(right) > np.mean(wrong) + 0.1


@pytest.mark.parametrize("policy", ["hdc", "random", "generic"])
def test_success_is_a_booked_row_that_meets_what_was_said(shop, policy):
    outcomes = Counter()
    for outcome, turns in played(shop, "shop2", policy, 60):
        outcomes[outcome.success] += 1
        assert outcome.reward == 20 * outcome.success - len(turns) >= -15
        assert bool(outcome.reason) != outcome.success
        if outcome.success:
            said = {s: v for x in turns if x.user_act.type == "inform" for s, v in x.user_act.items}
            missed = [
                x
                for x in said.items()
                if x[1] != "dontcare" and not meets(shop, turns[-1].shown[0], Wish(*x))
            ]
            assert len(missed) <= 1  # the one that was given up
            assert "reference" in dict(turns[-1].reply.items)
    assert outcomes[True] > 30


def test_a_rejected_list_costs_what_the_environment_says(shop):
    free, costly = (
        [x for x, _ in played(shop, "shop1", "always-show", 30, [f"usermodel.rejectioncost={n}"])]
        for n in (0, 2)
    )
    assert [x.turns for x in free] == [x.turns for x in costly]
    losses = [a.reward - b.reward for a, b in zip(free, costly)]
    assert (min(losses), max(losses) > 2, sum(losses) % 2) == (0, True, 0)


def test_shoppers_are_understood_in_words(shop):
    outcomes, turns = zip(*played(shop, "shop1", "generic", 60, ["usermodel.inwords=True"]))
    assert np.mean([x.success for x in outcomes]) > 0.8
    assert all(turn.text and "(" not in turn.text for own in turns for turn in own)


def test_spreads_agree_with_plain_counts(shop):
    spreads, rows = Spreads(shop), shop.rows_with("waterproof", "1")
    for facet, spread in zip(spreads.facets, spreads.among(rows)):
        if facet.slot in ("brand", "colour", "waterproof"):
            cells = [
                shop.table.columns[facet.slot].text(row)
                for row in range(shop.size)
                if rows >> row & 1
            ]
            assert spread.unlike == pytest.approx(np.mean([a != b for a in cells for b in cells]))


def test_the_mask_leaves_a_choice_and_every_action_can_be_said(shop):
    kinds, choices = set(), []
    for seed in range(40):
        policy = gpdial.RandomPolicy(shop)
        policy.mask_for_people = gpdial.generic_policy(shop).mask_for_people
        bot = gpdial.Bot(policy)
        dialogue = bot.open(seed)
        for nbest in (
            [("inform(category=tent)", 1)],
            [("inform(price<=300)", 0.6), ("inform(price<=90)", 0.4)],
            [("inform(weight<=5,price<=300)", 1)],
        ):
            reply = dialogue.hear(nbest)
            kind, _, slot = reply.action.partition("_")
            kinds.add(kind)
            choices.append(len(bot.pipelines["DemoShop"].policy.actions.allowed(reply.belief)))
            assert bool(reply.shown) == (kind in ("inform", "narrow", "relax"))
            assert ("?" in reply.text) == (kind in ("request", "narrow", "confirm", "select")), (
                reply.text
            )
            assert "(name" not in reply.text
            assert kind != "relax" or all(
                wish.slot == slot for missed in reply.answer.misses for wish in missed
            )
    assert kinds >= {"request", "narrow", "inform"}
    assert np.median(choices) > 5


def test_a_question_beside_a_list_can_be_answered_or_passed_over(shop):
    bot = gpdial.Bot(ShowFirst(shop))
    first = bot.open(0).say("a tent")
    assert (first.action.partition("_")[0], len(first.shown)) == ("narrow", 3)

    def then(text):
        dialogue = bot.open(0)
        dialogue.say("a tent")
        return bot.resume(dialogue.to_json()).say(text)

    assert then("how much is the second one?").shown == [first.shown[1]]
    assert then(first.choices[0]).matches < first.matches
    for text in ("I don't mind", "none of those", "no", "it makes no difference"):
        assert len(shown := then(text).shown) == 3
        assert not any(row in first.shown for row in shown)
    assert then("a tent").shown == first.shown


def test_it_learns_which_columns_matter_and_keeps_that_by_name(imported):
    domain = imported("Rugs", rugs())
    policy, hidden = gpdial.generic_policy(domain), hidden_chances(domain)

    def deviation(own):
        return np.mean(
            [
                x.deviation
                for x in gpdial.Bot(own).open(0).say("inform(colour=coloura)").estimates.values()
            ]
        )

    before, stranger = gpdial.evaluate(policy, 300, "shop2").reward, deviation(policy)
    gpdial.train(policy, 200, "shop2")
    random = gpdial.evaluate(gpdial.RandomPolicy(domain), 300, "shop2").reward
    assert gpdial.evaluate(policy, 300, "shop2").reward > max(before + 0.3, random + 2)
    assert stranger > 1 > deviation(policy)
    features = policy.catalogue.encoding.features
    learnt = {facet.slot: p for facet, p in zip(features.facets, features.interests.chances)}
    assert np.corrcoef([hidden[x] for x in learnt], list(learnt.values()))[0, 1] > 0.8

    gpdial.save_policy(policy, "rugs.npz")
    Path("ontology").rename("earlier")
    loaded = gpdial.load_policy("rugs.npz", imported("Rugs", rugs(HEADINGS[:1:-1], 900)))
    old, new = (
        {
            name: tuple(w)
            for name, w in zip(
                (*x.layout.dialogue_names, *x.layout.slot_names), x.posterior.weights.T
            )
        }
        for x in (policy.catalogue, loaded.catalogue)
    )
    assert old.keys() - new.keys() == {"open:colour", "about:colour", "open:fabric", "about:fabric"}
    assert new.items() <= old.items()
    assert any(new["about:maker"])
    assert loaded.catalogue.encoding.features.interests.counts == features.interests.counts
    gpdial.train(loaded, 20, "shop2")


def test_an_owners_choice_of_questions_holds(imported):
    domain = imported("Rugs", rugs(), asked=("Colour", "Size"))
    asked = {
        turn.reply.items[0][0]
        for _, turns in played(domain, "shop2", "random", 30)
        for turn in turns
        if turn.reply.type == "request"
    }
    assert asked == {"colour", "size"}


def test_shoppers_leave_what_was_learnt_for_pydials_users_alone(restaurants):
    policy = gpdial.generic_policy(restaurants)
    before = gpdial.evaluate(policy, 30).reward
    assert gpdial.evaluate(gpdial.train(policy, 30, "shop3"), 30).reward == before


def test_only_training_with_shoppers_changes_how_a_policy_chats(restaurants):
    policy = gpdial.train(restaurants, 10)

    def listing():
        gpdial.save_policy(policy, "policy.npz")
        both = policy, gpdial.load_policy("policy.npz", restaurants)
        return {"narrow_food" in gpdial.Bot(x).open(0).say("cheap").estimates for x in both}

    gpdial.evaluate(policy, 3, "shop1")
    assert listing() == {False}
    gpdial.train(policy, 3, "shop1")
    assert listing() == {True}


def test_a_sorted_kernel_is_refused(restaurants):
    with pytest.raises(gpdial.InputError, match="structured kernel"):
        gpdial.train(restaurants, 5, "shop1", kernel="polysort")


def test_gymnasium():
    env, rng, successes = (
        gymnasium.make("gpdial/Dialogue-v0", domain="DemoShop", environment="shop3"),
        Random(0),
        0,
    )
    assert "narrow_colour" in env.unwrapped.action_names
    for seed in range(20):
        _, info = env.reset(seed=seed)
        over = False
        while not over:  # half of the episodes pay no heed to the mask
            action = rng.choice(np.flatnonzero(info["action_mask"] | seed % 2))
            observation, _, over, _, info = env.step(action)
            assert observation in env.observation_space
        successes += info["is_success"]
    assert successes > 2


def test_the_benchmark_command(pydial):
    results = pydial.results(
        "benchmark",
        "--tasks=shop3-DemoShop",
        "--policy=hdc,structured,ask-first",
        "--checkpoints=10",
        "--test=20",
        "--workers=1",
    )
    assert [(x["policy"], x["success"] > 0) for x in results] == [
        ("hdc", True),
        ("structured", True),
        ("ask-first", True),
    ]


def test_domain_check_names_what_is_misread(pydial, imported):
    imported(
        "Grades",
        "Name,Mark\n" + "".join(f"Essay {n},{('A+', 'A', 'A-')[n % 3]}\n" for n in range(30)),
    )
    (worst, *_) = json.loads(pydial("domain", "check", "Grades", "--json").stdout)["misread"]
    assert (worst["slot"], worst["misread"] > 0) == ("mark", True)
    assert "wishes about mark were misread, such as" in pydial("domain", "check", "Grades").stdout


def test_simulated_bookings_reach_no_ledger():
    policy = gpdial.generic_policy(gpdial.load_domain("DemoShop"))
    assert gpdial.evaluate(policy, 20, "shop1").success > 0.5
    assert gpdial.Bookings().entries() == []
