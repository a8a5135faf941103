"""Time gpdial beside PyDial, one after the other on one core.

    python benchmarks/speed.py PYDIAL_CHECKOUT --python PYDIALS_PYTHON

PyDial's times leave out its start-up and cover only its first dialogues, which are its cheapest.
Those of our commands are whole: start-up, tests, files and the picture.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENV3 = "config/pydial_benchmarks/env3-hdc-{}.cfg"
GP = ["policy.policytype=gp", "gpsarsa.scale=3"]
PYDIAL = [sys.executable, "-P", "-m", "gpdial"]

# Runs in PyDial's process, and prints its seconds per dialogue.
PEER = """
import json, sys, time, types
config, warm_up, dialogues, quiet, overrides = json.loads(sys.argv[1])
import Simulate
from ontology import Ontology
from utils import ContextLogger, Settings
Settings.init(config_file=config, seed=1)
for override in overrides:
    name, value = override.split("=", 1)
    section, option = name.split(".")
    if not Settings.config.has_section(section):
        Settings.config.add_section(section)
    Settings.config.set(section, option, value)
ContextLogger.createLoggingHandlers(config=Settings.config, use_color=False)
if quiet:
    from belieftracking import BeliefTracker
    BeliefTracker.pprint = types.SimpleNamespace(pformat=lambda belief: "")
    for level in ("debug", "info", "dial", "warning", "results"):
        setattr(ContextLogger.ContextLogger, level, lambda *arguments: None)
Ontology.init_global_ontology()
simulator = Simulate.SimulationSystem(error_rate=0.15)
simulator.run_dialogs(warm_up)  # a domain's tables are built in its first dialogue
start = time.perf_counter()
simulator.run_dialogs(dialogues)
print((time.perf_counter() - start) / dialogues)
"""


def theirs(given, config, dialogues, overrides=(), quiet=False, domains=()):
    with tempfile.TemporaryDirectory() as folder:
        files = [
            f"policy{d and '_'}{d}.{way}policyfile={folder}/p{d}"
            for d in ("", *domains)
            for way in ("in", "out")
        ]
        overrides = [*overrides, *files, f"logging.file={folder}/log"]
        task = json.dumps([config, len(domains) or 1, dialogues, quiet, overrides])
        done = subprocess.run(
            [given.python, "-c", PEER, task], cwd=given.checkout, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout.split()[-1])


def ours(given, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        command = [*PYDIAL, *arguments, "--root", given.checkout.resolve(), "--json"]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        seconds = time.perf_counter() - start
    return seconds / sum(
        result["dialogues"] for result in json.loads(done.stdout)["results"]
    ), seconds


def report(given, job, own, config, dialogues, **more):
    """`dialogues` are PyDial's, with its logging off and then as it comes."""
    quiet, stock = (
        theirs(given, config, n, quiet=x, **more) for n, x in zip(dialogues, (True, False))
    )
    each, whole = own
    times = f"{1000 * quiet:8.1f} {1000 * stock:8.1f} {1000 * each:7.3f} {whole:8.1f}"
    print(f"{job:22} {times} {quiet / each:8.0f}x {stock / each:6.0f}x", flush=True)


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("checkout", type=Path)
    arguments.add_argument("--python", default=sys.executable, help="one that PyDial runs under")
    given = arguments.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print("ms a dialogue          logs off    stock  gpdial whole, s  logs off   stock")
    for domain in ("CR", "SFR", "LAP"):
        config = ENV3.format(domain)
        own = ours(given, "simulate", config, "-n", "10000", "-r", "15")
        report(given, f"Rules, env3-{domain}", own, config, (200, 15))
    config = ENV3.format("CR")
    own = ours(given, "train", config, *(f"--set={x}" for x in GP))
    report(given, "GP training, env3-CR", own, config, (100, 100), overrides=GP)
    config, domains = (
        "config/Tut-bcm-Multidomain.cfg",
        ("SFRestaurants", "CamRestaurants", "Laptops11"),
    )
    report(
        given,
        "Tut-bcm-Multidomain",
        ours(given, "train", config),
        config,
        (15, 15),
        domains=domains,
    )
    start = time.perf_counter()
    subprocess.run([*PYDIAL, "--help"], capture_output=True, check=True)
    print(f"pydial --help: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
