"""A structured policy outlives changes to its table and to the list of features."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import gpdial
from gpdial.dialogue.acts import HELLO, Move
from gpdial.dialogue.tracking.trackers import FocusTracker
from gpdial.policy.catalogue.rules import ShowFirst
from gpdial.policy.structured.features import StructuredFeatures
from gpdial.policy.structured.layout import DIALOGUE_NAMES, KINDS, LAYOUT, SLOT_NAMES


def changed(domain, rows=slice(None), drop="", add=""):
    entities = [
        dict(row) | ({add: "ab"[n % 2]} if add else {})
        for n, row in enumerate(domain.entities[rows])
    ]
    slots = [slot for slot in (*domain.constraint_slots, add) if slot and slot != drop]
    values = {slot: sorted({row[slot] for row in entities}) for slot in ("name", *slots)}
    return gpdial.Domain(
        domain.name, domain.entity_type, values, slots, ["name", *slots, "phone"], entities
    )


@pytest.fixture(scope="module")
def trained(restaurants):
    return gpdial.train(restaurants, 150)


def estimates(policy):
    bot = gpdial.Bot(policy, gpdial.BotSettings(manners=False))
    return bot.open(0).hear([("inform(food=thai)", 0.7)]).estimates


@pytest.mark.parametrize("change", [{"rows": slice(70)}, {"drop": "area"}, {"add": "terrace"}])
def test_a_changed_table(change, trained, restaurants):
    gpdial.save_policy(trained, "policy.npz")
    domain = changed(restaurants, **change)
    policy = gpdial.load_policy("policy.npz", domain)
    assert (
        gpdial.evaluate(policy, 200).reward
        > gpdial.evaluate(gpdial.RandomPolicy(domain), 200).reward + 10
    )
    assert gpdial.train(policy, 10).trained_dialogues == 160


def test_a_sorted_policy_still_needs_its_table(restaurants):
    gpdial.save_policy(gpdial.train(restaurants, 2, kernel="polysort"), "policy.npz")
    with pytest.raises(gpdial.InputError, match="another version of DemoRestaurants"):
        gpdial.load_policy("policy.npz", changed(restaurants, slice(70)))


def test_a_list_with_a_question_about_a_column_that_has_gone_is_learnt_as_a_list(restaurants):
    dialogue = gpdial.Bot(ShowFirst(restaurants)).open(0)
    assert dialogue.say("cheap").action == "narrow_food"
    policy = gpdial.generic_policy(changed(restaurants, drop="food"))
    assert gpdial.Bot(policy).resume(dialogue.state | {"learning": True}).end(True) == 19
    kinds = policy.catalogue.layout.kind_names
    assert [kinds[x] for x in policy.arrays()["catalogue/memory/groups"]] == ["inform"]


def test_a_file_from_before_some_features_and_a_kind(trained, restaurants):
    """Such a file is made by cutting them out of the middle of today's."""
    gone = [3, 40, len(DIALOGUE_NAMES) + 7]
    arrays, kind = dict(trained.arrays()), KINDS.index("confreq")
    for name, array in arrays.items():
        if name.endswith(("weights", "moment", "gram")):
            for axis in range(array.ndim):
                array = np.delete(array, gone if axis else kind, axis)
        cuts = {
            "shared": gone[:2],
            "dialogue_names": gone[:2],
            "taken": 7,
            "options": 7,
            "slot_names": 7,
            "allowed": kind,
            "kind_names": kind,
        }
        if (short := name.rpartition("/")[2]) in cuts:
            array = np.delete(array, cuts[short], -1)
        arrays[name] = array - (array > kind) if short == "groups" else array
    policy = gpdial.train(restaurants, 0)
    policy.restore(arrays)
    expected = trained.arrays()["weights"].copy()
    expected[:, gone] = expected[kind] = 0
    assert (policy.arrays()["weights"] == expected).all()
    assert (policy.arrays()["memory/groups"] == trained.arrays()["memory/groups"]).all()
    assert gpdial.train(policy, 25).arrays()["weights"][:, gone].all()  # past the next refit
    with pytest.raises(gpdial.InputError, match="the feature new, which is from a later gpdial"):
        policy.restore(arrays | {"slot_names": np.array(["new"])})


def test_features_are_what_their_names_say(restaurants):
    assert len({*DIALOGUE_NAMES, *SLOT_NAMES}) == len(DIALOGUE_NAMES) + len(SLOT_NAMES)
    tracker, act = FocusTracker(restaurants), gpdial.parse_act
    belief = tracker.update(tracker.start(), Move(HELLO), [(act("inform(area=west)"), 1.0)])
    venue = next(
        row["name"]
        for row in restaurants.entities
        if row["area"] == "west" and row["food"] != "thai"
    )
    belief = tracker.update(
        belief, Move(act(f"inform(name={venue},area=west)"), "inform"), [(act("thankyou()"), 1.0)]
    )
    belief = tracker.update(
        belief,
        Move(act("request(food)"), "request_food"),
        [(act("inform(food=thai)"), 0.8), (act("hello()"), 0.2)],
    )
    named = StructuredFeatures(restaurants).named(
        belief, gpdial.SummaryAction("confirm", ("food",))
    )
    expected = {
        "constant": 1, "p_hello": 0.2, "accepted=2": 1, "concrete=2": 1, "p_least_accepted~0.8": 1, "p_all_accepted": 0.8,
        "has_offer": 1, "offer_fits": 0, "offer_misfits": 1, "p_offer_is_right": 0.2, "offer_not_fully_told": 1, "turn~9": 0.25,
        "last=request": 1, "repeats>0": 0, "p_top~0.8": 1, "slot_concrete": 1, "p_offer_clashes": 0.8, "times_asked": 0.5,
        "told": 0, "just_requested": 1, "just_selected": 0, "about_it_in_a_row": 1 / 3,
    }  # fmt: skip
    assert {name: named[name] for name in expected} == pytest.approx(expected)


def test_a_users_acts_give_the_features_that_their_record_lacks(restaurants):
    def bot():
        users = gpdial.Users("users.db")
        return gpdial.Bot(gpdial.generic_policy(restaurants), users=users), users

    def believed():
        return np.array(list(bot()[0].open(0, user="u").say("thai").estimates.values()))

    def rewrite(change):
        with closing(sqlite3.connect("users.db")) as database, database:
            for number, text in database.execute("SELECT number, record FROM dialogues").fetchall():
                change(record := json.loads(text))
                database.execute(
                    "UPDATE dialogues SET record = ? WHERE number = ?", (json.dumps(record), number)
                )

    def keep_ten_features(record):
        record["features"]["dialogue_names"] = LAYOUT.dialogue_names[:10]
        for turn in record["turns"]:
            turn["state"] = turn["state"][:10]

    ours, users = bot()
    for seed in range(5):
        dialogue = ours.open(seed, user="u")
        dialogue.say("thai")
        dialogue.end(False)
    assert json.loads(next(users.export()))["dialogue"]["steps"][0][1] == [
        ['inform(food="thai")', pytest.approx(1, abs=0.1)]
    ]
    whole = believed()
    rewrite(keep_ten_features)
    np.testing.assert_allclose(believed(), whole, atol=1e-3)
    rewrite(lambda record: record.pop("dialogue"))
    assert abs(believed() - whole).max() > 0.01
