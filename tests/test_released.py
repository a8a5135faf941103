"""What a released gpdial stored must open, whole. The files in `released/` never change."""

import json
import tarfile
from pathlib import Path

import pytest

import gpdial
from gpdial.server.store import Store


@pytest.fixture
def expected():
    with tarfile.open(Path(__file__).with_name("released") / "version1.tar.xz") as stored:
        stored.extractall(filter="data")
    return json.loads(Path("expected.json").read_text())


@pytest.mark.parametrize("kernel", ["structured", "polysort", "gausssort"])
def test_a_policy_gives_the_same_estimates_and_learns_on(kernel, expected, restaurants):
    policy = gpdial.load_policy(f"{kernel}.npz", restaurants)
    estimates = gpdial.Bot(policy).open().hear([("inform(food=thai)", 0.7)]).estimates
    assert estimates == {k: pytest.approx(x, abs=1e-6) for k, x in expected[kernel].items()}
    assert gpdial.train(policy, 1).trained_dialogues == 3


def test_dialogues_and_users(expected, restaurants):
    users = gpdial.Users("users.sqlite")
    assert list(map(json.loads, users.export())) == expected["export"]
    state = Store(Path("dialogues.sqlite")).state(expected["dialogue"])
    dialogue = gpdial.Bot(gpdial.generic_policy(restaurants), users=users).resume(state)
    assert "Italian" in dialogue.say("anywhere").text
