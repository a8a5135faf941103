"""What a released gpdial stored must open, whole. The files in `released/` never change."""

import json
import tarfile
import zlib
from pathlib import Path

import pytest
from visiting import say, stop

import gpdial
from gpdial.policy.structured.layout import FIRST_LAYOUT
from gpdial.server.store.dialogues import Store


def unpack(name):
    with tarfile.open(Path(__file__).with_name("released") / f"{name}.tar.xz") as stored:
        stored.extractall(filter="data")
    return json.loads(Path("expected.json").read_text())


@pytest.fixture
def expected():
    return unpack("version1")


@pytest.fixture
def runs():
    return unpack("version1-runs")


@pytest.mark.parametrize("kernel", ["structured", "polysort", "gausssort"])
def test_a_policy_gives_the_same_estimates_and_learns_on(kernel, expected, restaurants):
    policy = gpdial.load_policy(f"{kernel}.npz", restaurants)
    estimates = gpdial.Bot(policy).open().hear([("inform(food=thai)", 0.7)]).estimates
    for action, estimate in expected[kernel].items():
        assert estimates[action] == pytest.approx(estimate, abs=1e-6)
    assert gpdial.train(policy, 1).trained_dialogues == 3


def test_dialogues_and_users(expected, restaurants):
    users = gpdial.Users("users.sqlite")
    assert list(map(json.loads, users.export())) == expected["export"]
    state = Store(Path("dialogues.sqlite")).states([expected["dialogue"]])[expected["dialogue"]]
    dialogue = gpdial.Bot(gpdial.generic_policy(restaurants), users=users).resume(state)
    assert "Italian" in dialogue.say("anywhere").text


def test_a_servers_store_keeps_its_outcomes_and_what_was_learnt_of_them(serve, restaurants):
    """The policy holds three of its five outcomes, and the last dialogue is open."""
    summaries = unpack("version1-store")
    client = serve(
        "c.cfg", "--store=store.sqlite", "--learn", "--no-gate", "--idle=1e12", "--keep=0"
    )
    for name, summary in summaries.items():
        assert client.get(f"/dialogues/{name}").json().items() >= summary.items()
    assert "kind of food: Italian" in say(client, f"/dialogues/{name}", "cheap")["wishes"]
    stop(client)
    assert gpdial.load_policy("_policies/c-00.2", restaurants).trained_dialogues == 5
    assert len(Store(Path("store.sqlite")).states(summaries)) == 6


def test_a_stopped_run_goes_on(runs, pydial):
    """With today's learner, so its last dialogues may go differently."""
    done = pydial("train", "run.cfg", "--json")
    assert "Going on from" in done.stderr
    assert "different run" not in done.stderr
    for found, unbroken in zip(json.loads(done.stdout)["results"], runs["training"], strict=True):
        assert list(found.items())[:6] == list(unbroken.items())[:6]


def test_benchmark_runs_open_and_only_those_of_a_changed_learner_are_run_again(runs, pydial):
    assert [x["policy"] for x in pydial.results("compare")] == ["structured"]
    sweep = "--policy=hdc,structured", "--tasks=env5-DemoHotels", "--checkpoints=3", "--test=5"
    assert "1 of 2 runs are already" in pydial("benchmark", *sweep).stderr


def test_an_imported_domain_with_its_words_dialogue_and_starters(runs):
    teas = gpdial.load_domain("Teas")
    assert teas.fingerprint == runs["fingerprint"]
    users = gpdial.Users("users.sqlite", "starters.npz")
    bot = gpdial.Bot(gpdial.generic_policy(teas), users=users)
    assert "Jade Road" in bot.resume(runs["dialogue"]).say("from china").text
    assert "Morning Fog" in bot.open().say("a cheap builders tea from india").text
    free = gpdial.Bot(gpdial.generic_policy(teas), gpdial.BotSettings(manners=False), users)
    estimates = free.open(user="u").hear([("inform(colour=green)", 0.7)]).estimates
    assert estimates == {k: pytest.approx(x, abs=1e-6) for k, x in runs["starter"].items()}


def test_version_1_features_keep_their_names_and_places():
    """Files of version 1 list no names, so the first names in each list must never change."""
    assert zlib.crc32(json.dumps(FIRST_LAYOUT).encode()) == 1141035732


def test_a_typed_table_with_a_booking_under_way():
    """Version 2 of a dialogue and of words; version 1 of the catalogue and of the ledger."""
    row = unpack("version2")
    domain = gpdial.load_domain("Teas")
    assert domain.table.cells(1) == row
    bookings = gpdial.Bookings("bookings.sqlite", lambda booking: "second")
    dialogue = gpdial.Bot(gpdial.generic_policy(domain), bookings=bookings).resume(
        Path("dialogue.json").read_text()
    )
    assert dialogue.say("yes").booking["fields"] == {"packets": 3}
    assert [entry.answer for entry in bookings.entries()] == ["first", "second"]
    assert "£14.00" in dialogue.say("how much is the second one?").text


def test_a_store_with_words_and_versions_and_a_run_with_shoppers(serve, pydial, restaurants):
    """Version 2 of the server's store, 3 of a dialogue, and 1 of the reward model."""
    summaries = unpack("version3")
    flags = "--store=store.sqlite", "--learn", "--no-gate", "--idle=1e12", "--keep=1e6"
    client = serve("c.cfg", *flags)
    for name, summary in summaries.items():
        assert client.get(f"/dialogues/{name}").json().items() >= summary.items()
    say(client, f"/dialogues/{name}", "bye")
    stop(client)
    assert gpdial.load_policy("_policies/c-00.2", restaurants).trained_dialogues == 3
    assert gpdial.RewardModel.load("_policies/rewards/c-00.2.npz").ratings == 2
    sweep = "--tasks=shop3-DemoShop", "--policy=hdc", "--checkpoints=0", "--test=5"
    assert "1 of 1 runs are already" in pydial("benchmark", *sweep).stderr


def test_a_photo_index_its_finder_and_houses(monkeypatch):
    from gpdial.tasks.embodied.dataset import generate, read_dataset
    from gpdial.tasks.visual.finder.finder import Finder
    from gpdial.tasks.visual.index import Index, Sources
    from gpdial.tasks.visual.pretrained import Encoder

    expected = unpack("version1-visual")
    monkeypatch.setattr(Encoder, "_parts", None)  # the cache must have it all
    index = Index(Sources(Path("photos")))
    assert (index.home, len(index.paths)) == (Path("_visual/photos"), 10)
    assert Finder(index, "gp-top").begin().question == expected["choice"]
    assert read_dataset(Path("_embodied")).fingerprint == expected["houses"]
    assert generate(Path("_embodied"), 8, 0, None, lambda: None)["train"] == 46
