"""The server under load: two workers and 100 dialogues at once, from a client on the same cores.

    python benchmarks/serving.py [--postgres URL] [--stored 1000000] [CASE...]

The database at URL must be empty, and its server on this machine if its CPU is to be counted.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count, cycle
from random import Random
from urllib.request import Request, urlopen

import numpy as np
import psutil
import uvloop
from latency import PIPES, PYDIAL, script, time_import
from pydantic_core import from_json

import gpdial
from gpdial.server.store import tables
from gpdial.server.store.dialogues import Store
from gpdial.support.places import place_of

CLIENTS, WARMING_SECONDS, LOAD_SECONDS = 100, 2, 10
NUMBERS = count()
CASES = {  # the domain, whether each request has a key, and whether no utterance is ever repeated
    "demo": ("DemoRestaurants", False, False),
    "keyed": ("DemoRestaurants", True, False),
    "unique": ("DemoRestaurants", False, True),
    "big": ("Big", False, False),
    "big-unique": ("Big", False, True),
}


async def client(port, scripts, keyed, unique, end, waits):
    """A bare HTTP client, since a full one would take more of the two cores than the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def post(path, content):
        body = json.dumps(content)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        head += f"\r\nIdempotency-Key: {os.urandom(12).hex()}" if keyed else ""
        writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        headers = await reader.readuntil(b"\r\n\r\n")
        assert headers.startswith(b"HTTP/1.1 20"), headers
        length = int(re.search(rb"content-length: (\d+)", headers)[1])
        return from_json(await reader.readexactly(length))

    while time.perf_counter() < end:
        name, lines = (await post("/dialogues", {}))["id"], next(scripts)
        for number, line in enumerate(lines, 1):
            if unique:  # trailing blanks that differ, so the parser remembers none
                line += f"{next(NUMBERS):b}".replace("0", " ").replace("1", "\t")
            start = time.perf_counter()
            reply = await post(f"/dialogues/{name}/turns", {"text": line})
            waits.append(1000 * (time.perf_counter() - start))
            assert reply["turn"] == number
            if "area" in reply["belief"]:  # a generated domain's slots share their values
                assert list(reply["belief"]["area"]) == [lines[0].split()[3]], "they were mixed"
            if reply["ended"]:
                break
        await post(f"/dialogues/{name}/outcome", {"success": True})
    writer.close()


async def load(port, scripts, keyed, unique, seconds):
    waits, start = [], time.perf_counter()
    own = (client(port, scripts, keyed, unique, start + seconds, waits) for _ in range(CLIENTS))
    await asyncio.gather(*own)
    return len(waits) / (time.perf_counter() - start), np.percentile(waits, 99)


@contextmanager
def server(domain, store):
    flags = f"--domain={domain}", f"--store={store}", "--workers=2", "--port=0", "--admin-token=s"
    with subprocess.Popen([*PYDIAL, "serve", *flags], **PIPES) as process:
        try:
            lines = (re.search(r"Serving at \S+:(\d+)/", line) for line in process.stderr)
            yield int(next(filter(None, lines))[1])
        finally:
            process.terminate()


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.system + times.softirq


def measure(case, store, title):
    name, keyed, unique = CASES[case]
    domain, rng = gpdial.load_domain(name), Random(0)
    scripts = cycle([script(domain, rng) for _ in range(10_000)])
    with server(name, store) as port:
        uvloop.run(load(port, scripts, keyed, unique, WARMING_SECONDS))
        own, everything = time.process_time(), busy_seconds()
        rate, slow = uvloop.run(load(port, scripts, keyed, unique, LOAD_SECONDS))
        share = (time.process_time() - own) / (busy_seconds() - everything)
    print(f"{title}, {case}: {rate:,.0f} turns a second, p99 {slow:.0f} ms", end="; ")
    print(f"the client took {share:.0%} of the CPU", flush=True)


def fill(place, turns):
    """With copies of the dialogues that are there, spread over the last 29 days."""
    database, now = Store(place).database, time.time()
    parts = tables.dialogues, tables.states, tables.turns, tables.misses
    rows = {table: [x._asdict() for x in database.rows(table.select())] for table in parts}
    copies = -(-turns // sum(x["turns"] for x in rows[tables.dialogues]))
    for copy in range(copies):
        then = now - 29 * tables.DAY * (1 - copy / copies)
        moved = {"started": then, "day": then // tables.DAY, "made": then}
        with database.writing() as connection:
            for table, own in rows.items():
                key = "id" if table is tables.dialogues else "dialogue"
                times = {name: x for name, x in moved.items() if name in table.c}
                changed = [x | times | {key: f"{copy:05}{x[key]}"} for x in own]
                if changed:
                    connection.execute(table.insert(), changed)


def time_the_operators_page(store, title):
    """The two requests that it makes when it opens, and a search that finds nothing."""
    with server("DemoRestaurants", store) as port:
        for paths in (["report", "dialogues"], ["dialogues?search=zzz"]):
            start = time.perf_counter()
            for path in paths:
                request = Request(f"http://127.0.0.1:{port}/admin/{path}")
                request.add_header("Authorization", "Bearer s")
                urlopen(request).read()
            print(f"{title}, {' and '.join(paths)}: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("cases", nargs="*", default=list(CASES))
    arguments.add_argument("--postgres")
    arguments.add_argument("--stored", type=int, default=0, help="turns, for a last case")
    given = arguments.parse_args()
    title = "PostgreSQL" if given.postgres else "SQLite"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if any(CASES[case][0] == "Big" for case in given.cases):
            time_import(50_000)
        for case in given.cases:
            measure(case, given.postgres or f"{case}.sqlite", title)
        if given.stored:
            store, title = given.postgres or "full.sqlite", f"{title} with {given.stored:,} turns"
            measure("demo", store, "Before filling")
            fill(place_of(store), given.stored)
            time_the_operators_page(store, title)
            measure("demo", store, title)
