import os
import signal
import socket
import subprocess
import sys
import time

import pytest

pytest.importorskip("rasa_sdk")
httpx = pytest.importorskip("httpx")


@pytest.fixture
def action_server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "-P",
        "-m",
        "rasa_sdk",
        "--actions=gpdial.adapters.rasa",
        f"--port={port}",
    ]
    environment = os.environ | {"GPDIAL_DOMAIN": "DemoRestaurants", "SANIC_HOST": "127.0.0.1"}
    with (
        subprocess.Popen(command, env=environment, start_new_session=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        try:
            for _ in range(600):
                try:
                    client.get("/health")
                    break
                except httpx.TransportError:
                    time.sleep(0.1)
            yield client
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_the_state_lives_in_a_slot(action_server):
    def turn(slots, **message):
        tracker = {"sender_id": "a", "slots": slots, "latest_message": message, "events": []}
        body = {
            "next_action": "action_gpdial",
            "sender_id": "a",
            "tracker": tracker,
            "domain": {},
            "version": "3.6.21",
        }
        answer = action_server.post("/webhook", json=body).raise_for_status().json()
        return {event["name"]: event["value"] for event in answer["events"]}, answer["responses"][
            0
        ]["text"]

    entities = [{"entity": "food", "value": "Italian"}]
    slots, _ = turn(
        {}, text="the usual", intent={"name": "inform", "confidence": 0.99}, entities=entities
    )
    other, _ = turn({"gpdial_state": None}, text="greek food")
    slots, text = turn(slots, text="cheap, anywhere", intent={"name": "nlu_fallback"})
    assert "kind of food: Italian" in text
    assert 'pricerange="cheap"' in slots["gpdial_act"]
    assert "01632" in turn(slots, text="its phone number?")[1]
    assert "Greek" in turn(other, text="any price, anywhere")[1]

    entities = [{"entity": "area", "value": "center"}, {"entity": "food", "value": "thai"}]
    _, text = turn({}, text="the center, not thai", intent={"name": "inform"}, entities=entities)
    assert "(area: centre; kind of food: not Thai)" in text
