"""Train here, then score the same policy file in our simulator and in PyDial's own.

    python benchmarks/inside_pydial.py PYDIAL_CHECKOUT --python PYDIALS_PYTHON

That Python needs gpdial installed. PyDial's logging is off, which changes only its speed. Its
dialogues run in batches of 100, so that no one breaking of edit-distance ties weighs too much.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import gpdial
from gpdial.support.statistics import interval
from gpdial.support.workers import worker_pool

DOMAINS = {"CR": "CamRestaurants", "SFR": "SFRestaurants", "LAP": "Laptops11"}
TRAINING, TESTS = 1000, 1000

PEER = """
import json, sys, types
config, file, rate, dialogues = json.loads(sys.argv[1])
import Simulate
from belieftracking import BeliefTracker
from ontology import Ontology
from utils import ContextLogger, Settings
BeliefTracker.pprint = types.SimpleNamespace(pformat=lambda belief: "")
for level in ("debug", "info", "dial", "warning", "results"):
    setattr(ContextLogger.ContextLogger, level, lambda *arguments: None)
Settings.init(config_file=config, seed=1)
plug_in = dict(policytype="gpdial.adapters.pydial.Policy", inpolicyfile=file, learning="False")
Settings.config["policy"].update(plug_in)
Ontology.init_global_ontology()
rewards = []
for _ in range(dialogues // 100):
    simulator = Simulate.SimulationSystem(error_rate=rate / 100)
    judges = simulator.agent_factory.agents["Smith"].evaluation_manager.domainEvaluators
    simulator.run_dialogs(100)
    rewards += judges[Settings.config.get("GENERAL", "domains")].rewards
print(json.dumps([float(reward) for reward in rewards]))
"""


def compare(given, task):
    environment, short = task.split("-")
    policy = gpdial.train(gpdial.load_domain(DOMAINS[short], given.checkout), TRAINING, environment)
    here = gpdial.evaluate(policy, 5 * TESTS, environment)
    with tempfile.TemporaryDirectory() as folder:
        gpdial.save_policy(policy, file := f"{folder}/policy.npz")
        job = json.dumps(
            [
                f"config/pydial_benchmarks/{environment}-hdc-{short}.cfg",
                file,
                here.error_rate,
                TESTS,
            ]
        )
        done = subprocess.run(
            [given.python, "-c", PEER, job], cwd=given.checkout, capture_output=True, text=True
        )
    if done.returncode:
        raise RuntimeError(done.stderr)
    there, margin = interval(json.loads(done.stdout.splitlines()[-1]))
    ours = f"{here.reward:5.2f} ± {here.reward_margin:.2f}"
    return f"{task:9} here {ours}   in PyDial {there:5.2f} ± {margin:.2f}"


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("checkout", type=Path)
    arguments.add_argument("--python", default=sys.executable)
    tasks = [f"{environment}-{short}" for environment in ("env3", "env6") for short in DOMAINS]
    with worker_pool(2) as pool:
        for line in pool.map(partial(compare, arguments.parse_args()), tasks):
            print(line, flush=True)
