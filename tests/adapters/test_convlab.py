"""On small tables of our own. With `CONVLAB_CHECKOUT` set, under ConvLab's user and evaluator."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from walkthrough import TUTORIALS

from gpdial import InputError
from gpdial.adapters.convlab import Policy

CONTACT = {"address": "1 mill lane", "postcode": "cb11aa", "phone": "01632960000"}
HOTEL = {"type": "hotel", "stars": "3", "internet": "yes", "pricerange": "cheap", **CONTACT}
TRAIN = {"departure": "ely", "destination": "york", "duration": "60 minutes"}
TABLES = {
    "attraction": [{"name": "the mint", "area": "east", "type": "museum", "entrance fee": "?", **CONTACT}],
    "hospital": [{"department": "eyes", **CONTACT}, {"department": "eyes", **CONTACT, "phone": "01632960001"}],
    "hotel": [
        {"name": "the ox", "area": "east", "parking": "no", **HOTEL},
        {"name": "the swan", "area": "west", "parking": "yes", **HOTEL},
        {"name": "the bell", "area": "west", "parking": "yes", **HOTEL},
    ],
    "police": [{"name": "the station", **CONTACT}],
    "restaurant": [{"name": f"{area} grill", "area": area, "food": "greek", "pricerange": "cheap", **CONTACT} for area in ("east", "west")],
    "taxi": {"taxi_colors": ["red"], "taxi_types": ["van"]},
    "train": [
        {"trainID": f"TR000{hour % 2}", "day": day, "leaveAt": f"{hour}:00", "arriveBy": f"{hour + 1}:00", "price": f"{price} pounds", **TRAIN}
        for day, price in (("monday", 9), ("sunday", 7))
        for hour in (10, 11, 12)
    ],
}  # fmt: skip


@pytest.fixture
def tables():
    for name, content in TABLES.items():
        Path(f"{name}_db.json").write_text(json.dumps(content))
    return Path()


def speaking_to(policy):
    """Keeps the state as ConvLab's rule tracker does. A slot set to None is requested."""
    state = {"belief_state": {name: {} for name in TABLES}, "request_state": {}}
    policy.init_session()

    def say(domain, acts=True, **slots):
        slots = {slot.replace("_", " "): value for slot, value in slots.items()}
        quads = [["inform" if x else "request", domain, slot, x or ""] for slot, x in slots.items()]
        state["user_action"] = quads if acts else "some words"
        state["belief_state"][domain] |= {slot: x for slot, x in slots.items() if x}
        state["request_state"].setdefault(domain, {}).update(
            {slot: 0 for slot, x in slots.items() if not x}
        )
        return {(intent, slot): value for intent, _, slot, value in policy.predict(state)}

    return say


@pytest.fixture
def say(tables):
    return speaking_to(Policy("alwaysshow", tables=tables))


def test_booking_bounds_and_the_same(say):
    assert say("hotel", area="west", parking="free")["inform", "name"] == "the swan"
    assert say("hotel", book_people="2", book_day="sunday") == {("request", "book stay"): ""}
    assert say("hotel", book_stay="3") == {("book", ""): "00000001"}
    offer = say("train", day="the same day", leave_at="10:30")
    assert (offer["inform", "day"], offer["inform", "leave at"]) == ("sunday", "11:00")
    assert say("train", price=None) == {("inform", "price"): "7 pounds"}
    assert say("train", arrive_by="11:30") == {("nooffer", ""): ""}
    assert say("train", arrive_by="13:00", leave_at="12:00")["inform", "price"] == "7 pounds"
    assert say("train", book_people="the same") == {("book", ""): "00000005"}
    assert say("restaurant", area="same area as the hotel")["inform", "name"] == "west grill"


def test_names_and_domains_with_little_to_search(say):
    assert say("hotel", name="the ritz") == {("nooffer", ""): ""}
    assert say("hotel", name="the bell")["inform", "name"] == "the bell"
    assert say("hotel", stars="dontcare")["inform", "name"] == "the bell"
    assert say("hotel", parking=None) == {("inform", "parking"): "yes"}
    assert say("attraction", acts=False, area="east")["inform", "name"] == "the mint"
    assert say("attraction", entrance_fee=None) == {("inform", "entrance fee"): "unknown"}
    assert say("hospital", department="eyes")["inform", "department"] == "eyes"
    assert say("police", postcode=None) == {("inform", "postcode"): "cb11aa"}
    assert say("taxi", leave_at="10:00")["inform", "type"] == "red van"


def test_it_learns_only_in_training_and_keeps_what_it_learnt(tables):
    policy = Policy("gp", tables=tables)
    for policy.is_train in (True, False, True):
        speaking_to(policy)("train", day="monday")
        policy.learn(True)
    policy.save("saved")
    loaded = Policy("gp", "saved", tables).policies
    assert [loaded[x].catalogue.dialogues for x in ("train", "hotel")] == [2, 0]


def test_bad_input(tables):
    with pytest.raises(InputError, match="Did you mean generic"):
        Policy("generik", tables=tables)
    Path("train_db.json").write_text("[1]")
    with pytest.raises(InputError, match=r"train_db\.json is not one of"):
        Policy(tables=tables)


@pytest.mark.skipif(
    "CONVLAB_CHECKOUT" not in os.environ, reason="CONVLAB_CHECKOUT names no checkout"
)
def test_the_tutorial_under_convlab():
    script = "".join(
        re.findall(r"^```python\n(.*?)^```", (TUTORIALS / "convlab.md").read_text(), re.M | re.S)
    )
    path = os.pathsep.join([os.environ["CONVLAB_CHECKOUT"], os.environ.get("PYTHONPATH", "")])
    python = os.environ.get("CONVLAB_PYTHON", sys.executable)
    done = subprocess.run(
        [python, "-c", script],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert float(re.search(r"Strict success: (\S+)", done.stdout)[1]) >= 0.95
