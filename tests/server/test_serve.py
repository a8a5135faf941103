"""`pydial serve`, as a real process."""

import hmac
import json
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from visiting import OPERATOR, admin, begin, eventually, say, talk

pytest.importorskip("fastapi")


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


def test_a_repeat_gets_the_first_reply_from_any_server(serve, store):
    servers = [serve(f"--store={store}") for _ in range(2)]

    def eight_times(path, body, key):
        with ThreadPoolExecutor(8) as pool:
            sent = pool.map(
                lambda x: x.post(path, json=body, headers={"Idempotency-Key": key}), servers * 4
            )
            (only,) = {(x.raise_for_status().status_code, x.text) for x in sent}
        return only[1]

    started = eight_times("/dialogues", {}, "a")
    path = f"/dialogues/{json.loads(started)['id']}"
    first = eight_times(f"{path}/turns", {"text": "cheap"}, "a")
    eight_times(f"{path}/turns", {"text": "show more"}, "b")
    assert eight_times(f"{path}/turns", {"text": "cheap"}, "a") == first
    other = servers[0].post(
        f"{path}/turns", json={"text": "thai"}, headers={"Idempotency-Key": "a"}
    )
    assert (other.status_code, servers[0].get("/health").json()["open_dialogues"]) == (422, 1)
    assert json.loads(eight_times(f"{path}/outcome", {"success": True}, "c"))["reward"] == 18
    assert [x["user"] for x in servers[1].get(path).json()["transcript"]] == ["cheap", "show more"]


def test_two_servers_never_fork_a_dialogue(serve, store):
    servers = [serve(f"--store={store}") for _ in range(2)]
    path = begin(servers[0])
    for client, text in zip(servers * 2, ("cheap", "in the north", "italian")):
        reply = say(client, path, text)
    assert all(reply["belief"].values())
    with ThreadPoolExecutor(20) as pool:
        numbers = [x["turn"] for x in pool.map(lambda x: say(x, path, "how many?\0"), servers * 10)]
    assert sorted(numbers) == list(range(4, 24))
    assert len(servers[1].get(path).json()["transcript"]) == 23


def test_a_yes_books_only_what_was_last_read_back_by_any_server(serve):
    one, other = serve(), serve()
    path = talk(one, "book The Gilded Quince for 4 on Friday at 7pm")
    say(other, path, "make it 6 people")
    assert say(one, path, "yes")["booking"]["fields"]["people"] == 6


def test_a_changed_table_is_picked_up(serve, pydial):
    def load(*rows):
        Path("teas.csv").write_text("name,colour,price\n" + "\n".join(rows))
        flags = "--name=Teas", "--book=packets:count", "--replace"
        assert pydial("domain", "import", "teas.csv", *flags).returncode == 0

    load("Jade,green,£4", "Moss,green,£5", "Fern,green,£6", "Coal,black,£7", "Soot,black,£8")
    client = serve("--domain=Teas", "--workers=2")
    listing, booking = talk(client, "list the green ones"), talk(client, "book 2 packets of Moss")
    load("Snow,white,£3", "Jade,green,£4", "Fern,green,£9", "Coal,black,£7", "Soot,black,£8")
    eventually(lambda: "Snow" in say(client, begin(client), "white")["text"])
    assert "Fern is £9" in say(client, listing, "how much is the third one?")["text"]
    assert "no longer available" in say(client, listing, "and the second one?")["text"]
    refused = say(client, booking, "yes")
    assert ("no longer available" in refused["text"], refused["booking"]) == (True, None)
    Path("ontology/ontologies/Teas-words.json").write_text("{")
    eventually(lambda: any("goes on as it was" in line for line in client.said))
    assert "Snow" in say(client, begin(client), "white")["text"]


def test_users_are_adapted_to_exported_and_forgotten(serve, pydial, store):
    def worth(client, user, success=None):
        reply = say(client, path := begin(client, user), "italian")
        if success is not None:
            client.post(f"{path}/outcome", json={"success": success}).raise_for_status()
        return max(estimate["mean"] for estimate in reply["estimates"].values())

    client, other = serve(f"--store={store}", "--learn"), serve(f"--store={store}")
    fresh = worth(other, "grumpy/1")
    for _ in range(5):
        worth(client, "grumpy/1", False), worth(client, "glad", True)
    adapted = worth(client, "grumpy/1")
    assert worth(other, "grumpy/1") == adapted < fresh < worth(client, "glad")
    Path("log.jsonl").write_text(client.get("/export", headers=OPERATOR).text)
    assert pydial("adapt", "fit", "log.jsonl").returncode == 0
    answer = client.delete("/users/grumpy/1", headers=OPERATOR)
    in_a_file = store.endswith(".sqlite")
    assert (answer.status_code, answer.json()["complete"]) == (
        (200, True) if in_a_file else (202, False)
    )
    assert (answer.json()["dialogues"], files_with(b"grumpy")) == (8, [])
    assert worth(other, "grumpy/1") == fresh
    assert worth(serve("--starters=starters.npz", "--store=other.sqlite"), "new") != fresh


def files_with(text):
    return [x for x in Path().rglob("*.sqlite*") if text in x.read_bytes()]


def test_forgetting_says_what_is_left_and_finishes_later(serve):
    client = serve("--store=s.sqlite")
    talk(
        client, "book The Gilded Quince for 4 on Friday at 7pm", "yes", user="zebedee", success=True
    )
    talk(client, "quux", user="zebedee", success=True)
    with closing(sqlite3.connect("s.sqlite")) as reader:
        rows = reader.execute("SELECT * FROM turns")
        rows.fetchone()
        answer = client.delete("/users/zebedee", headers=OPERATOR)
        booking, reading, _ = answer.json()["left"]
        assert (answer.status_code, "-wal" in reading) == (202, True)
        rows.close()
    eventually(lambda: not files_with(b"zebedee") + files_with(b"quux"))
    assert files_with(b"friday")
    assert client.delete(booking.split()[-3], headers=OPERATOR).json()["complete"]
    assert not files_with(b"friday")


def test_one_dialogue_is_forgotten_and_words_are_kept_only_so_long(serve):
    client = serve()
    gone, kept = (talk(client, x, user="u", success=True) for x in ("thai xyzzy", "thai plugh"))
    assert client.delete(f"/admin{gone}", headers=OPERATOR).status_code == 200
    assert (files_with(b"xyzzy"), client.get("/export", headers=OPERATOR).text.count("\n")) == (
        [],
        1,
    )
    client = serve("--keep=0")
    eventually(lambda: not client.get(kept).json()["transcript"])
    report = admin(client, "report")
    assert (report["total"]["dialogues"], report["unheard"]) == (1, [])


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
        ('{"drop": "area: north"}', 422),
    ]:
        response = client.post(
            f"{path}/turns", content=body, headers={"Content-Type": "application/json"}
        )
        assert (response.status_code, type(response.json()["detail"])) == (status, str)
    assert client.get(path).json()["turns"] == 0
    eventually(lambda: not client.get("/health").json()["open_dialogues"])
    assert client.post(f"{path}/turns", json={"text": "hi"}).status_code == 404


def test_a_dialogue_ends_at_the_turn_that_the_manual_says(serve):
    path = begin(client := serve())
    assert [say(client, path, "cheap")["ended"] for _ in range(101)] == [False] * 100 + [True]


def test_a_store_that_is_down_or_is_none(serve, pydial, postgres):
    client = serve(f"--store={(url := postgres.new_database())}")
    path = talk(client, "cheap")
    postgres.kill()
    try:
        assert client.post(f"{path}/turns", json={"text": "thai"}).status_code == 503
        refusal = pydial.refusal("serve", "--domain=DemoHotels", "--port=0", f"--store={url}")
    finally:
        postgres.start()
    assert ("Cannot use postgresql://127.0.0.1" in refusal, "hush" in refusal) == (True, False)
    assert say(client, path, "thai")["turn"] == 2
    assert "not mysql://" in pydial.refusal("serve", "--domain=DemoHotels", "--store=mysql://x/y")


def test_what_needs_the_operators_secret(served, pydial):
    client = served("serve", "--domain=DemoRestaurants", "--token=sesame")
    file = Path("_logs/DemoRestaurants.dialogues.secret")
    secret, visitor = file.read_text().strip(), {"Authorization": "Bearer sesame"}
    assert file.stat().st_mode & 0o777 == 0o600
    routes = client.get("/openapi.json").json()["paths"]
    for path, methods in (routes | {"/admin": ["get"]}).items():
        for method in () if path.startswith(("/dialogues", "/health")) else methods:
            assert client.request(method, path, headers=visitor).status_code == 401, path
    again = served("serve", "--domain=DemoRestaurants")
    assert again.get("/export").status_code == 401
    assert again.get("/export", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    signature = hmac.new(secret.encode(), b"ann", "sha256").hexdigest()
    bodies = (
        {"user": "ann"},
        {"user": "bob", "signature": signature},
        {"user": "ann", "signature": signature},
    )
    statuses = [client.post("/dialogues", json=x, headers=visitor).status_code for x in bodies]
    assert statuses == [403, 403, 201]
    same = "--token=x", "--admin-token=x", "--port=0"
    assert "must differ" in pydial.refusal("serve", "--domain=DemoHotels", *same)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_a_stop_ends_every_process(number, status, serve):
    talk(client := serve("--workers=2", "--learn", "--no-gate"), "thai", success=True)
    client.process.send_signal(number)
    assert (client.process.wait(), len(list(Path("_policies").glob("*.npz")))) == (status, 1)
    with pytest.raises(httpx.TransportError):
        client.get("/health")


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
        "--header=Authorization: Bearer hush",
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


def test_forgetting_names_a_booking_whose_dialogue_is_past_keeping(serve):
    client = serve("--keep=0")
    wishes = "thai food in the centre", "book the first one for two on friday at 7pm", "yes"
    path = talk(client, *wishes, user="ann", success=True)
    eventually(lambda: not client.get(path).json()["transcript"])
    (left,) = client.delete("/users/ann", headers=OPERATOR).json()["left"]
    assert client.delete(left.split()[-3], headers=OPERATOR).json()["complete"]
