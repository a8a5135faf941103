"""How long people and programs wait: chat, the Python API and import.

python benchmarks/latency.py
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from random import Random

import numpy as np

import gpdial
from gpdial.ontology.generated import generate_domain

PYDIAL = [sys.executable, "-P", "-m", "gpdial"]
PIPES = {
    "stdin": subprocess.PIPE,
    "stdout": subprocess.PIPE,
    "stderr": subprocess.PIPE,
    "text": True,
}


def script(domain, rng):
    """What a person might say in one dialogue, a typo included."""
    entity = rng.choice(domain.entities)
    wishes = [f"I would like {entity[slot]} please" for slot in domain.constraint_slots[:4]]
    details = [slot for slot in domain.requestable if slot not in domain.values]
    return [
        *wishes,
        f"what is its {details[0]}?",
        "anything else?",
        f"tell me about {entity['name']}x",
        "thanks",
    ]


def time_chat(name):
    domain, rng, waits = gpdial.load_domain(name), Random(0), []
    start = time.perf_counter()
    with subprocess.Popen([*PYDIAL, "chat", "--domain", name, "--json"], **PIPES) as chat:
        chat.stdout.readline()
        first = time.perf_counter() - start
        for line in (
            line for _ in range(20) for line in [*script(domain, rng), '{"restart": true}']
        ):
            start = time.perf_counter()
            print(line, file=chat.stdin, flush=True)
            chat.stdout.readline()
            waits.append(1000 * (time.perf_counter() - start))
    print(
        f"chat, {len(domain.entities):,} rows: first prompt {first:.2f} s; "
        f"reply median {np.median(waits):.1f} ms, slowest {max(waits):.1f} ms"
    )


def time_import(rows):
    domain = generate_domain("Big", Random(0), slots=8, rows=rows)
    with open("big.csv", "w", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, domain.requestable)
        writer.writeheader()
        writer.writerows(
            entity | {"name": f"{entity['name']} {rows - row}"}
            for row, entity in enumerate(domain.entities)
        )
    slots = ",".join(domain.constraint_slots)
    for command in (
        ["domain", "import", "big.csv", "--name", "Big", "--slots", slots],
        ["domain", "check", "Big"],
    ):
        start = time.perf_counter()
        subprocess.run([*PYDIAL, *command], check=True, capture_output=True)
        print(f"{' '.join(command[:2])}, {rows:,} rows: {time.perf_counter() - start:.1f} s")


def time_api(name):
    domain, rng = gpdial.load_domain(name), Random(0)
    bot, waits = gpdial.Bot(gpdial.generic_policy(domain)), []
    for _ in range(500):
        dialogue, entity = bot.open(), rng.choice(domain.entities)
        for slot in domain.constraint_slots[:4]:
            nbest = [(f"inform({slot}={entity[slot]})", 0.8), ("null()", 0.2)]
            start = time.perf_counter()
            reply = dialogue.hear(nbest)
            decided = time.perf_counter()
            _ = reply.text, reply.estimates
            waits.append((decided - start, time.perf_counter() - start))
    decision, whole = 1e6 * np.median(waits, axis=0)
    print(f"API, {name}: a decision {decision:.0f} µs; with its words and estimates {whole:.0f} µs")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_chat("DemoRestaurants")
        time_import(50_000)
        time_chat("Big")
        time_api("DemoRestaurants")
        time_api("DemoLaptops")
