"""A server that learns: the gate, the quota, rollback and explanations."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from visiting import admin, begin, eventually, say, stop, talk

import gpdial
from gpdial.server.access import Access
from gpdial.server.learning import gate
from gpdial.server.learning.quota import Quota
from gpdial.server.store.dialogues import Store
from gpdial.server.store.versions import Versions

CONFIG = """
[GENERAL]
domains = DemoRestaurants
singledomain = True
seed = 1
[exec_config]
numtrainbatches = 1
traindialogsperbatch = 200
numbatchtestdialogs = 0
trainerrorrate = 0
[policy]
policytype = gp
[gppolicy]
kernel = structured
"""
AREAS = "north", "south", "east", "west", "centre"


def versions(client):
    return admin(client, "report")["versions"][::-1]


def rate(client, restaurants, count, success):
    foods = restaurants.values["food"]
    for n in range(count):
        talk(client, f"{foods[n % len(foods)]} in the {AREAS[n % 5]}", "bye", success=success)


def newest(restaurants):
    return gpdial.load_policy(max(Path("_policies").glob("*.npz")), restaurants)


@pytest.mark.parametrize("gated", [True, False])
def test_false_ratings_wreck_a_policy_only_without_the_gate(gated, serve, pydial, restaurants):
    """The reward model is off, so that the gate alone is tried."""
    Path("c.cfg").write_text(CONFIG)
    assert pydial("train", "c.cfg").returncode == 0
    before = gpdial.evaluate(newest(restaurants), 300, "env1").reward
    client = serve(
        "c.cfg", "--learn", "--set=agent.rewardmodel=False", *["--no-gate"] * (not gated)
    )
    rate(client, restaurants, 150, False)
    stop(client)
    assert (gpdial.evaluate(newest(restaurants), 300, "env1").reward > before - 0.5) == gated
    assert ("in simulation is" in pydial("policy", "list", "c.cfg").stdout) == gated


def test_rollback_holds_and_can_leave_out_a_span(serve, store, pydial, restaurants):
    flags = f"--store={store}", "--learn", "--no-gate"
    command = "policy", "rollback", f"--store={store}"
    client, other = serve(*flags), serve(f"--store={store}")
    assert "no earlier version" in pydial.refusal(*command)

    def worth(own):
        return say(own, begin(own), "cheap")["estimates"]

    def settled(count):
        return eventually(lambda: len(listed := versions(client)) == count and listed[-1])

    fresh = worth(other)
    for count in (2, 3, 4):
        rate(client, restaurants, 50, count != 3)
        assert settled(count)["dialogues"] == 50 * (count - 1)
    eventually(lambda: worth(other) != fresh)  # a server that does not learn follows too

    assert pydial(*command, "--leave-out=51-100").returncode == 0
    assert (settled(6)["dialogues"], versions(client)[4]["dialogues"]) == (100, 50)
    stop(client)
    for kept in (50, 0):  # each goes one further back
        assert pydial(*command, "--domain=DemoRestaurants").returncode == 0
        assert newest(restaurants).trained_dialogues == kept
    eventually(lambda: worth(other) == fresh)
    client = serve(*flags)
    rate(client, restaurants, 1, True)
    stop(client)
    assert newest(restaurants).trained_dialogues == 1
    assert "There is no version 99" in pydial.refusal(*command, "99")


def test_an_earlier_iteration_does_not_learn_the_same_ratings_again(serve, restaurants):
    for count in (2, 5):
        rate(client := serve("--learn", "--no-gate"), restaurants, count, False)
        stop(client)
    for trained in (3, 4):  # the same flag at the next start goes on from there
        rate(
            client := serve("--learn", "--no-gate", "--trainsourceiteration=1"),
            restaurants,
            1,
            True,
        )
        stop(client)
        assert newest(restaurants).trained_dialogues == trained


def test_unrated_dialogues_count_and_a_script_only_twenty_times(serve, restaurants):
    client = serve("--learn")
    for _ in range(30):
        reply = say(
            client, talk(client, "book The Gilded Quince for 4 on Friday at 7pm", "yes"), "bye"
        )
    unsure = say(client, talk(client, "list the thai ones"), "bye")
    assert (reply["ended"], unsure["ask_rating"]) == (True, True)
    stop(client)
    assert (
        Versions(Store(Path("_logs/DemoRestaurants.dialogues.sqlite")).database).last().dialogues
        == 21
    )


def test_a_visitor_is_known_by_a_public_address_and_has_a_quota():
    visitor = Access(secret="s").visitor
    assert visitor("127.0.0.1", "") is visitor("10.0.0.1", "junk, 10.0.0.2") is None
    assert (
        visitor("10.0.0.1", "8.8.4.4, 8.8.8.8")
        == visitor("::ffff:8.8.8.8", "8.8.4.4")
        != visitor("8.8.4.4", "")
    )
    assert visitor("2606:4700::1", "") == visitor("2606:4700::2", "") is not None
    quota = Quota()
    outcomes = [
        SimpleNamespace(id=n, visitor="v", day=0, state=json.dumps({"steps": [[0, n]]}))
        for n in range(25)
    ]
    for _ in range(2):
        assert list(map(quota.admits, outcomes)) == [True] * 20 + [False] * 5


def test_one_visitor_alone_changes_nothing_until_others_have_come(serve, restaurants):
    def visit(addresses):
        client = serve("--learn")
        for address, food in zip(addresses, restaurants.values["food"] * 9):
            client.headers["X-Forwarded-For"] = address
            talk(client, food, success=True)
        stop(client)
        return Versions(Store(Path("_logs/DemoRestaurants.dialogues.sqlite")).database).last()

    assert ("one visitor" in visit(["8.8.8.8"] * 4).reason, Path("_policies").exists()) == (
        True,
        False,
    )
    later = visit([f"8.8.4.{n}" for n in range(16)])
    assert (later.dialogues, later.simulated is not None) == (20, True)


def test_the_floors():
    start = {"shoppers": 10.0, "others": 12.0}
    assert gate.judge({"shoppers": 11, "others": 11.75}, start, 0) == (-0.25, "", False)
    assert "with others" in gate.judge({"shoppers": 11, "others": 11.5}, start, 0).fault
    assert "gained 3.00" in gate.judge({"shoppers": 11.5, "others": 14}, start, 3).fault
    assert [gate.judge({"shoppers": x}, start, 0).hopeless for x in (9, 8)] == [False, True]
    assert gate.turn_for_the_worse([(100, 90), (50, 42), (20, 17)]) is None
    assert gate.turn_for_the_worse([(100, 90), (50, 46), (50, 30), (0, 0)])[0] == 1


def test_live_outcomes_send_a_version_back(serve, restaurants):
    client = serve("--learn", "--no-gate", "--set=agent.rewardmodel=False")
    for count, success in (2, True), (3, False):
        rate(client, restaurants, 50, success)
        eventually(lambda count=count: len(versions(client)) == count)
        eventually(
            lambda count=count: (
                admin(client, f"dialogues/{begin(client)[11:]}")[0]["version"] == count
            )
        )
    stop(client)
    client = serve("--learn", "--set=agent.rewardmodel=False")
    rate(client, restaurants, 1, False)
    stop(client)
    last = Versions(Store(Path("_logs/DemoRestaurants.dialogues.sqlite")).database).serving()
    assert (last.kind, last.parent, last.dialogues) == ("rollback", 1, 0)
    assert "Live success fell from 100% of 50 to 0% of 51" in last.reason


def test_only_one_holds_the_lease(store):
    own = Versions(Store(Path(store) if store.endswith(".sqlite") else store).database)
    taken = [own.take_lease(*x) for x in (("a", 60), ("b", 60), ("a", 0), ("b", 60), ("a", 60))]
    assert taken == [True, False, True, True, False]


def test_an_explanation_adds_up_to_the_lead_that_was_served(serve, pydial, restaurants):
    client = serve("--learn", "--no-gate")
    path = begin(client)
    served = say(client, path, "cheap")
    say(client, path, "how many?")
    rate(client, restaurants, 3, False)
    stop(client)
    command = "policy", "explain", path[11:]
    found = json.loads(pydial(*command, 1, "--domain=DemoRestaurants", "--json").stdout)
    means = {name: x["mean"] for name, x in served["estimates"].items()}
    assert (found["action"], found["worth"]) == (served["action"], pytest.approx(means))
    lead = means[found["action"]] - means[found["rival"]]
    assert sum(x["lead"] for x in found["reasons"]) == pytest.approx(lead)
    assert found["reasons"][0]["feature"] in pydial(*command, 1, "--domain=DemoRestaurants").stdout
    assert "No learnt choice" in pydial(*command, 2, "--domain=DemoRestaurants").stdout
    assert "It has 2 turns" in pydial.refusal(*command, 3, "--domain=DemoRestaurants")
