"""`pydial serve`, as a real process."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import gpdial

pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")


@pytest.fixture
def serve(served):
    return partial(served, "serve", "--domain=DemoRestaurants")


def begin(client):
    return f"/dialogues/{client.post('/dialogues').raise_for_status().json()['id']}"


def test_a_dialogue_survives_a_restart(serve):
    client = serve()
    path = begin(client)
    reply = client.post(f"{path}/turns", json={"nbest": [["inform(food=italian)", 0.95]]}).json()
    assert reply["belief"]["food"] == {"italian": 0.95}
    assert reply["estimates"][reply["action"]]["deviation"] > 0
    client.process.kill()
    client = serve()
    assert (
        "Italian" in client.post(f"{path}/turns", json={"text": "cheap, anywhere"}).json()["text"]
    )
    assert client.post(f"{path}/outcome", json={"success": True}).json()["reward"] == 18
    assert client.post(f"{path}/outcome", json={"success": False}).status_code == 409
    assert client.get(path).json()["success"] is True
    assert not Path("_policies").exists()


def test_kill_under_load_loses_nothing_and_mixes_nothing(serve, restaurants):
    client, turns, outcomes = serve("--learn"), {}, set()

    def talk(food):
        with suppress(httpx.TransportError):
            for _ in range(200):
                path = begin(client)
                for text in (food, "cheap"):
                    reply = client.post(f"{path}/turns", json={"text": text}).json()
                    assert list(reply["belief"]["food"]) == [food]
                    turns[path] = turns.get(path, 0) + 1
                client.post(f"{path}/outcome", json={"success": True}).raise_for_status()
                outcomes.add(path)

    with ThreadPoolExecutor(8) as pool:
        talking = [pool.submit(talk, food) for food in restaurants.values["food"][:8]]
        while not list(Path().glob("_policies/*.npz")) and not any(job.done() for job in talking):
            time.sleep(0.05)
        time.sleep(0.3)
        client.process.kill()
    assert [job.result() for job in talking] == [None] * 8
    client = serve("--learn")
    found = {path: client.get(path).json() for path in turns}
    assert all(found[path]["turns"] >= count for path, count in turns.items())
    assert outcomes <= (stored := {path for path, summary in found.items() if summary["success"]})
    newest = max(Path("_policies").glob("*.npz"))
    assert gpdial.load_policy(newest, restaurants).catalogue.dialogues == len(stored) > 0


def test_users_are_adapted_to_exported_and_forgotten(serve, pydial):
    def talk(client, user, success=None):
        path = f"/dialogues/{client.post('/dialogues', json={'user': user}).json()['id']}"
        reply = client.post(f"{path}/turns", json={"text": "italian"}).json()
        if success is not None:
            client.post(f"{path}/outcome", json={"success": success}).raise_for_status()
        return max(estimate["mean"] for estimate in reply["estimates"].values())

    client = serve("--learn")
    fresh = talk(client, "grumpy/1")
    for _ in range(5):
        talk(client, "grumpy/1", False), talk(client, "glad", True)
    adapted = talk(client, "grumpy/1")
    assert adapted < fresh < talk(client, "glad")
    Path("log.jsonl").write_text(client.get("/export").text)
    assert pydial("adapt", "fit", "log.jsonl").returncode == 0
    client.process.kill()
    client = serve()
    assert talk(client, "grumpy/1") == adapted
    assert client.delete("/users/grumpy/1").json() == {"dialogues": 8}
    assert not any(b"grumpy" in path.read_bytes() for path in Path("_logs").iterdir())
    assert talk(client, "grumpy/1") == fresh
    assert talk(serve("--starters=starters.npz", "--store=other.sqlite"), "new") != fresh


def test_limits_and_bad_requests(serve):
    client = serve("--max-dialogues=1", "--idle=3")
    path = begin(client)
    assert client.post("/dialogues").status_code == 429
    for body, status in [
        ('{"text": "%s"}' % ("x" * 3000), 422),
        ('{"text": "%s"}' % ("x" * 70_000), 413),
        ('{"text": "\\ud800"}', 422),
        ('{"nbest": [["inform(fod=x)", 1]]}', 422),
        ('{"nbest": [["hello()", NaN]]}', 422),
        ("{}", 422),
    ]:
        response = client.post(
            f"{path}/turns", content=body, headers={"Content-Type": "application/json"}
        )
        assert (response.status_code, type(response.json()["detail"])) == (status, str)
    assert client.get(path).json()["turns"] == 0
    for _ in range(100):
        if client.get("/health").json()["open_dialogues"]:
            time.sleep(0.1)
    assert client.post(f"{path}/turns", json={"text": "hi"}).status_code == 404


def test_who_may_talk(serve, pydial):
    assert "PYDIAL_TOKEN" in pydial.refusal("serve", "--domain=DemoHotels", "--host=0.0.0.0")
    client = serve()
    for headers in ({"Host": "elsewhere.example"}, {"Origin": "http://elsewhere.example"}):
        assert client.post("/dialogues", headers=headers).status_code == 403
    assert "Cannot listen" in pydial.refusal(
        "serve", "--domain=DemoHotels", f"--port={client.base_url.port}"
    )
    client = serve("--token=sesame", "--store=other.sqlite")
    statuses = [
        client.post("/dialogues", headers={"Authorization": f"Bearer {x}"}).status_code
        for x in ("guess", "sesame")
    ]
    assert (statuses, client.get("/health").status_code) == ([401, 201], 200)


def test_generated_requests_cause_no_server_error(serve):
    pytest.importorskip("schemathesis")
    client = serve()
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{client.base_url}openapi.json",
        "--seed=1",
        "--max-examples=25",
    ]
    checks = "--checks=not_a_server_error,response_schema_conformance,status_code_conformance"
    for config in ("", f'[parameters]\nid = "{begin(client).rpartition("/")[2]}"\n'):
        Path("schemathesis.toml").write_text(config)
        only = ["--include-path-regex=turns"] * bool(config)
        done = subprocess.run(
            [*command, checks, "--phases=examples,coverage,fuzzing", *only],
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("width", [1200, 390])
def test_the_page_in_chromium(width, serve, browser):
    from playwright.sync_api import expect

    address, asked = str(serve("--token=sesame").base_url), []
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{address}#token=sesame")
    markup = "<img src=x onerror=alert(1)> thai"
    page.fill("#text", markup)
    page.press("#text", "Enter")
    expect(page.locator(".system")).to_have_count(2)
    assert (page.locator(".user").inner_text(), page.locator("img").count()) == (markup, 0)
    assert "thai" in page.locator("#belief").inner_text()
    assert "±" in page.locator("#actions .chosen .figure").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.fill("#text", "bye")
    page.press("#text", "Enter")
    page.click("button[value=yes]")
    expect(page.locator(".notice")).to_contain_text("earned 18")
    assert all(url.startswith(address) for url in asked)
