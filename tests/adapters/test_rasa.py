"""Through the action server's HTTP protocol. With `RASA` naming its program, under Rasa too."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from walkthrough import TUTORIALS

pytest.importorskip("rasa_sdk")
httpx = pytest.importorskip("httpx")
pytestmark = pytest.mark.xdist_group("rasa")

TRAINS = """train,departure,destination,price,sleeper
T1,Ely,York,20,no
T2,York,Ely,35,yes
T3,York,Ely,50,no
T4,Leeds,Ely,80,yes
"""


@contextmanager
def running(*command, folder=None, **environment):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"SANIC_HOST": "127.0.0.1"} | environment
    with (
        subprocess.Popen([*command, f"--port={port}"], env=environment, cwd=folder, start_new_session=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):  # fmt: skip
        try:
            while server.poll() is None:
                try:
                    client.get("/health")
                    break
                except httpx.TransportError:
                    time.sleep(0.1)
            yield client
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def actions(tmp_path_factory, pydial):
    folder = tmp_path_factory.mktemp("actions")
    (folder / "trains.csv").write_text(TRAINS)
    assert pydial("domain", "import", "trains.csv", "--name=Trains", cwd=folder).returncode == 0
    command = sys.executable, "-P", "-m", "rasa_sdk", "--actions=gpdial.adapters.rasa"
    with running(*command, folder=folder, GPDIAL_DOMAIN="DemoRestaurants,Trains") as client:
        yield client


class Conversation:
    """Keeps slots and events as Rasa does."""

    def __init__(self, client):
        self.client, self.slots, self.events = client, {}, [{"event": "session_started"}]

    def __call__(self, text, intent="inform", *entities, confidence=0.98, ranking=()):
        found = [
            x if isinstance(x, dict) else dict(zip(("entity", "value", "role"), x))
            for x in entities
        ]
        ranked = [{"name": name, "confidence": p} for name, p in ((intent, confidence), *ranking)]
        message = {"text": text, "intent": ranked[0], "intent_ranking": ranked, "entities": found}
        self.events.append({"event": "user", "text": text})
        tracker = {
            "sender_id": "a",
            "slots": self.slots,
            "latest_message": message,
            "events": self.events,
        }
        body = {
            "next_action": "action_gpdial",
            "sender_id": "a",
            "tracker": tracker,
            "domain": {},
            "version": "3.6.21",
        }
        answer = self.client.post("/webhook", json=body).raise_for_status().json()
        (said,) = answer["responses"]
        self.buttons = [button["payload"] for button in said["buttons"]]
        self.events += [{"event": "bot", "data": {"buttons": said["buttons"]}}, *answer["events"]]
        self.slots |= {event["name"]: event["value"] for event in answer["events"]}
        return said["text"]

    @property
    def heard(self):
        return [tuple(x) for x in json.loads(self.slots["gpdial_state"])["steps"][-1][1]]  # fmt: skip


@pytest.fixture
def say(actions):
    return Conversation(actions)


@pytest.mark.parametrize(
    ("text", "entities", "heard"),
    [
        ("the usual", [("food", "Italian")], 'inform(food="italian")'),
        ("anything but italian", [("food", "italian")], 'inform(food!="italian")'),
        ("anything but the usual", [{"entity": "food", "value": "italian", "start": 13, "end": 22}], 'inform(food!="italian")'),
        ("hmm", [("food", "italian", "negated")], 'inform(food!="italian")'),
        ('/inform{"area": "center"}', [("area", "center")], 'inform(area="centre")'),
        ('/inform{"food": "chineese"}', [("food", "chineese")], 'inform(food="chinese")'),
        ("thai or greek food", [("food", "thai"), ("food", "greek")], 'inform(food="thai"|"greek")'),
        ("/inform", [("food", "thai"), ("food", "greek")], 'inform(food="thai"|"greek")'),
        ("/inform", [("food", ["thai", "greek"])], 'inform(food="thai"|"greek")'),
        ("/inform", [("price_range", "cheap"), ("weather", "fine")], 'inform(pricerange="cheap")'),
        ("cheap thai food in the north", [("food", "thai")], 'inform(pricerange="cheap",food="thai",area="north")'),
        ("/inform", [("city", "York", "from"), ("city", "Ely", "destination")], 'inform(departure="york",destination="ely")'),
        ("a train over 40", [("price", 40)], "price>"),
        ("/inform", [("price", 30, "min"), ("price", 60, "max"), ("sleeper", True)], 'inform(price>=30,price<=60,sleeper="1"'),
    ],
)  # fmt: skip
def test_entities(say, text, entities, heard):
    say(text, "inform", *entities)
    assert heard in say.heard[0][0]


def test_a_doubtful_entity_is_checked_and_does_not_spoil_clear_words(say):
    guess = {"entity": "food", "value": "thai", "confidence_entity": 0.8}
    assert "Thai" in say("the usual", "inform", guess, confidence=0.5)
    assert (say.heard[0], say.buttons) == (('inform(food="thai")', 0.4), ["Yes", "No"])
    say("/affirm", "affirm")
    say("show me more", "inform", {"entity": "food", "value": "more", "confidence_entity": 0.9})
    assert say.heard[0][0] == "reqalts()"


def test_only_a_sure_yes_books(say):
    say("thai food in the centre")
    say("book the first one for two people on friday at 7pm")
    assert say.buttons == ["Yes", "No"]
    assert "reference" not in say("blorp", "affirm", confidence=0.55, ranking=[("deny", 0.45)])
    assert "reference" in say("/affirm", "affirm", confidence=1.0)


def test_a_button_is_read_by_us_alone(say):
    say("a cheap restaurant")
    pressed = say.buttons[0]
    say(pressed, "goodbye", ("food", "greek", "negated"))
    assert pressed.lower() in say.heard[0][0]
    assert "!=" not in say.heard[0][0]


def test_a_new_session_starts_anew_though_rasa_carries_the_slot_over(say):
    say("thai food")
    assert "Thai" in say("in the centre")
    carried = {"event": "slot", "name": "gpdial_state", "value": say.slots["gpdial_state"]}
    say.events = [{"event": "session_started"}, carried]
    assert "kind of food: Thai" not in say("a restaurant in the north")
    assert "area: north" in say("a cheap one")


@pytest.mark.parametrize("stale", ["{", '{"version": 99}', {"a": 1}, 7, '{"version": 3, "domain": "Gone", "topics": {}}'])  # fmt: skip
def test_a_stale_state_starts_anew(say, stale):
    say("hello")
    say.slots["gpdial_state"] = stale
    assert "Greek" in say("greek food")


def test_the_example_project_declares_what_the_action_needs():
    yaml = pytest.importorskip("ruamel.yaml").YAML(typ="safe")
    domain = yaml.load(TUTORIALS / "rasa/domain.yml")
    slot = {"type": "text", "influence_conversation": False, "mappings": [{"type": "custom"}]}
    assert domain["slots"] == {"gpdial_state": slot, "gpdial_act": slot}
    for rule in yaml.load(TUTORIALS / "rasa/data/rules.yml")["rules"]:
        assert rule["steps"][-1]["action"] in (*domain["actions"], *domain["responses"])


@pytest.mark.skipif("RASA" not in os.environ, reason="RASA names no program")
def test_the_example_project_under_rasa(actions):
    shutil.copytree(TUTORIALS / "rasa", "project")
    Path("project/endpoints.yml").write_text(
        f"action_endpoint:\n  url: {actions.base_url.join('/webhook')}"
    )
    quiet = {"RASA_TELEMETRY_ENABLED": "false"}
    subprocess.run([os.environ["RASA"], "train"], cwd="project", check=True, env=os.environ | quiet)
    with running(
        os.environ["RASA"], "run", "--interface=127.0.0.1", folder="project", **quiet
    ) as rasa:

        def say(text):
            sent = rasa.post("/webhooks/rest/webhook", json={"sender": "a", "message": text}).json()
            print(">", text, json.dumps(sent))
            return "\n".join(x["text"] for x in sent)

        assert "not Italian" in say("a restaurant, anything but italian")
        assert "nine to five" in say("when is your help desk open?")
        assert "area: centre" in say("in the old quarter please")
        assert "Chinese" in say("chineese or thai")
        assert "01632" in say("what is the phone number of the first one?")
        assert "Friday" in say("book it for two people on friday at 7pm")
        assert "reference" in say("/affirm")
        say("/session_start")
        assert "fit (kind of food: Greek)" in say("greek food")
