"""Each job at a usual size and at large ones, through each interface.

    python benchmarks/large.py

Commands are timed whole, in their own process. Domains are generated.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from random import Random

import gymnasium

import gpdial
import gpdial.adapters.gym
from gpdial.ontology.generated import generate_domain

PYDIAL = [sys.executable, "-P", "-m", "gpdial"]
MEMBERS = [f"Member{number:02}" for number in range(20)]
HOST = Path(__file__).resolve().parents[1] / "tests/adapters/host/drive.py"
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""
CONFIG = """
[GENERAL]
domains = {domains}
seed = 1
[exec_config]
numtrainbatches = 1
traindialogsperbatch = 1000
trainerrorrate = 15
testeverybatch = False
[simulate]
domainsampling = roundrobin
[policycommittee]
bcm = {bcm}
pctype = configset
configsetcommittee = {domains}
[policy]
policytype = {policy}
[gppolicy]
kernel = {kernel}
"""


def timed(label, *arguments, program=PYDIAL):
    start = time.perf_counter()
    command = [sys.executable, "-c", MEASURE, *program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    print(f"{label:52} {time.perf_counter() - start:6.1f} s {int(done.stdout):5} MB", flush=True)


def config(domains, policy="gp", kernel="structured"):
    path = Path(f"{domains[0]}-{len(domains)}-{policy}-{kernel}.cfg")
    settings = {"domains": ",".join(domains), "bcm": len(domains) > 1}
    path.write_text(CONFIG.format(policy=policy, kernel=kernel, **settings))
    return path


def table(name, rows, slots, seed=0):
    """Writes it, and gives the command that imports it."""
    domain = generate_domain(name, Random(seed), slots, rows)
    with Path(f"{name}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, domain.requestable)
        writer.writeheader()
        writer.writerows(x | {"name": x["name"] + "s"} for x in domain.entities)  # never "none"
    searchable = ",".join(domain.constraint_slots)
    return "domain", "import", f"{name}.csv", "--name", name, "--slots", searchable


def member_imports():
    return [table(name, 200, 3 + seed % 4, seed) for seed, name in enumerate(MEMBERS)]


def in_process(name, label):
    domain, chance = gpdial.load_domain(name), Random(0)
    bot, env = (
        gpdial.Bot(gpdial.generic_policy(domain)),
        gymnasium.make("gpdial/Dialogue-v0", domain=name),
    )

    def api():
        dialogue, entity = bot.open(), chance.choice(domain.entities)
        for slot in domain.constraint_slots[:3]:
            dialogue.hear([(f"inform({slot}={entity[slot]})", 0.8)])
        return 3

    def gym():
        (_, info), steps, ended = env.reset(seed=chance.randrange(10**6)), 0, False
        while not ended:
            _, _, ended, _, info = env.step(env.action_space.sample(mask=info["action_mask"]))
            steps += 1
        return steps

    for interface, dialogue in (("Python", api), ("Gymnasium", gym)):
        dialogue()
        start = time.perf_counter()
        turns = sum(dialogue() for _ in range(200))
        each = 1e6 * (time.perf_counter() - start) / turns
        print(f"{f'{label}: a turn through {interface}':52} {each:6.0f} µs", flush=True)


def plugged_in(name, label):
    """Through the calls that PyDial makes, from the small host of the tests."""
    sections = {
        "GENERAL": {"domains": name, "singledomain": True},
        "simulate": {},
        "usermodel": {},
        "policy": {"policytype": "gpdial.adapters.pydial.Policy", "learning": True},
    }
    batches = json.dumps([[sections, 1000]])
    timed(f"{label}: train 1,000, plug-in", batches, program=[sys.executable, HOST])


def main():
    for rows, slots in ((500, 3), (500, 30), (5000, 8), (50_000, 8)):
        name, label = f"T{rows}x{slots}", f"{rows:,} rows, {slots} slots"
        timed(f"{label}: import", *table(name, rows, slots))
        timed(f"{label}: simulate 1,000", "simulate", config([name], "hdc"), "-n", 1000, "-r", 15)
        for kernel in ("structured", "polysort"):
            timed(f"{label}: train 1,000, {kernel}", "train", config([name], kernel=kernel))
        plugged_in(name, label)
        in_process(name, label)
    for command in member_imports():
        subprocess.run([*PYDIAL, *command], check=True, capture_output=True)
    for kernel in ("structured", "polysort"):
        for count in (2, 20):
            timed(
                f"committee of {count}: train 1,000, {kernel}",
                "train",
                config(MEMBERS[:count], kernel=kernel),
            )
    for dialogues in (1000, 10_000):
        timed(
            f"gausssort at its cap: train {dialogues:,}",
            "train",
            config(["T500x3"], kernel="gausssort"),
            f"--traindialogsperbatch={dialogues}",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
