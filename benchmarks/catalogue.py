"""Importing a table with every type of column, and talking about it, at three sizes.

    python benchmarks/catalogue.py [ROWS ...]

The large tables are `DemoShop.csv` with each column drawn afresh, and every name and SKU distinct.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import numpy as np

import gpdial

SOURCE = Path(gpdial.__file__).parent / "ontology/ontologies/DemoShop.csv"
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def write_table(rows):
    heading, *body = csv.reader(SOURCE.read_text("utf-8").splitlines())
    columns, rng = list(zip(*body)), Random(0)
    with Path("big.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(heading)
        for number in range(rows):
            row = dict(zip(heading, map(rng.choice, columns)))
            row["Product"] = f"{row['Product'].split()[0]} {number}"
            row["Price"], row["SKU"] = f"£{rng.randrange(2000, 50_000) / 100:.2f}", f"G-{number}"
            row["Description"] = row["Description"].split(".")[0]
            writer.writerow(row.values())


def script(rng):
    """Its numbers differ each time, so that few searches are found in a cache."""
    return [
        f"{rng.choice(['boots', 'a tent', 'a jacket'])} under £{rng.randrange(100, 400)}",
        f"{rng.choice(['red or blue', 'not green', 'waterproof', 'Norvik or Altrek'])} please",
        f"rated at least {rng.randrange(33, 42) / 10}",
        "the cheapest",
        "show more",
        "how heavy is the second one?",
        "something lighter",
        "compare the first two",
        f"under £{rng.randrange(2, 19)}",
        "undo",
        "which brands do you have?",
    ]


def time_replies(name):
    start = time.perf_counter()
    bot = gpdial.Bot(gpdial.generic_policy(domain := gpdial.load_domain(name)))
    bot.warm_up()
    ready, rng, waits = time.perf_counter() - start, Random(0), []
    for _ in range(40):
        dialogue = bot.open()
        for line in script(rng):
            start = time.perf_counter()
            dialogue.say(line).as_dict()
            waits.append(1000 * (time.perf_counter() - start))
    median, high = np.percentile(waits, [50, 99])
    print(
        f"{domain.size:,} rows: ready in {ready:.1f} s; reply median {median:.1f} ms, "
        f"p99 {high:.0f} ms"
    )


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    time_replies("DemoShop")
    for rows in map(int, sys.argv[1:] or (50_000, 1_000_000)):
        write_table(rows)
        command = ["-P", "-m", "gpdial", "domain", "import", "big.csv", "--name", f"Big{rows}"]
        began = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", MEASURE, sys.executable, *command])
        size = Path("big.csv").stat().st_size // 10**6
        print(
            f"{rows:,} rows, {size} MB: import {time.perf_counter() - began:.1f} s, {int(peak)} MB"
        )
        time_replies(f"Big{rows}")
