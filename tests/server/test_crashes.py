"""Clients retry while workers, the learner, the whole server and PostgreSQL are killed."""

import json
import socket
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from uuid import uuid4

import httpx
import psutil
import pytest
from postgres import free_port
from visiting import admin, eventually, stop

import gpdial

CLIENTS = 16


@pytest.fixture
def back_end():
    """It answers a key that it has seen with the same reference, as the manual asks."""
    keys = defaultdict(lambda: uuid4().hex)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            key = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["key"]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"reference": keys[key]}).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", keys
        server.shutdown()


def test_nothing_acknowledged_is_lost_or_counted_twice(serve, store, back_end, pydial, request):
    (url, keys), rng, done = back_end, Random(0), threading.Event()
    flags = f"--store={store}", f"--port={(port := free_port())}", f"--webhook={url}", "--workers=2"
    server = serve(*flags, "--learn", "--no-gate")
    finished, retries = [], []

    def post(client, path, body):
        key, end = {"Idempotency-Key": uuid4().hex}, time.monotonic() + 120
        while time.monotonic() < end:
            with suppress(httpx.TransportError):
                if (response := client.post(path, json=body, headers=key)).status_code != 503:
                    return response.raise_for_status().json()
            retries.append(path)
            time.sleep(0.1)
        raise TimeoutError(path)

    def customer(food):
        with httpx.Client(base_url=server.base_url, trust_env=False, timeout=60) as client:
            while not done.is_set():
                path, said = f"/dialogues/{post(client, '/dialogues', {})['id']}", []
                for text in (food, "show more", "book the first one for 2 on Friday at 7pm", "yes"):
                    reply = post(client, f"{path}/turns", {"text": text})
                    assert list(reply["belief"]["food"]) == [food]
                    said.append({"user": text, "system": reply["text"]})
                rating = post(client, f"{path}/outcome", {"success": rng.random() < 0.8})["success"]
                finished.append((path, said, rating, reply["booking"]["reference"]))

    def let_it_work():
        count = len(finished) + 2 * CLIENTS
        eventually(lambda: len(finished) > count or any(x.done() for x in customers))

    foods = gpdial.load_domain("DemoRestaurants").values["food"]
    with ThreadPoolExecutor(CLIENTS) as pool:
        customers = [pool.submit(customer, foods[n % 5]) for n in range(CLIENTS)]
        try:
            for victims in (slice(0, 1), slice(1, 3), "store", slice(0, 3), "all", "store"):
                let_it_work()
                if victims == "all":
                    server.process.kill()
                    eventually(lambda: is_free(port))  # the workers go with it
                    server = serve(*flags, "--learn", "--no-gate")
                elif victims != "store":
                    for child in eventually(partial(three_children, server))[victims]:
                        child.kill()
                elif store.startswith("postgresql"):
                    request.getfixturevalue("postgres").kill()
                    request.getfixturevalue("postgres").start()
            let_it_work()
        finally:
            done.set()
    assert [x.result() for x in customers] == [None] * CLIENTS
    print(f"{len(finished)} dialogues, {len(retries)} retries")
    assert retries

    for path, said, rating, _ in finished:
        found = server.get(path).json()
        assert (found["transcript"], found["turns"], found["success"]) == (said, 4, rating)
    total, count = admin(server, "report")["total"], len(finished)
    assert [total[x] for x in ("dialogues", "rated", "bookings")] == [count] * 3
    assert server.get("/health").json()["open_dialogues"] == 0
    references = sorted(reference for *_, reference in finished)
    listed = pydial.results("bookings", f"--store={store}")
    assert sorted(x["reference"] for x in listed) == sorted(keys.values()) == references
    eventually(lambda: admin(server, "report")["total"]["judged"] > count - max(50, count / 10))
    stop(server)
    newest = max(Path("_policies").glob("*.npz"), key=lambda x: int(x.suffixes[-2][1:]))
    assert (
        gpdial.load_policy(newest, gpdial.load_domain("DemoRestaurants")).catalogue.dialogues
        == count
    )


def three_children(server):
    """The two workers and the learner."""
    found = []
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.Error):
            found += [child] if "spawn_main" in " ".join(child.cmdline()) else []
    return found if len(found) == 3 else None


def is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False
