"""Tuning a neural rival by random search, on seeds that are kept for tuning.

    python benchmarks/rivals.py ppo --root PYDIAL_FILES

Each setting trains on three tasks, and the best few then on six more. The first is the default.
"""

import argparse
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.support.workers import worker_pool

CHOICES = {
    "ppo": {
        "dialogues": (5, 10, 25, 50),
        "width": (32, 64, 128),
        "learning_rate": (3e-4, 1e-3, 3e-3),
        "epochs": (4, 10),
        "batch_size": (64, 256),
        "gae_lambda": (0.2, 0.5, 0.8),
        "entropy": (0.0, 0.01, 0.03),
    },
    "dqn": {
        "width": (32, 64, 128),
        "learning_rate": (3e-4, 1e-3, 3e-3),
        "updates": (1, 2, 4),
        "batch_size": (64, 128),
        "steps": (1, 2, 4),
        "tau": (0.02, 0.05, 0.2),
        "exploring": (100, 300, 800),
    },
}
FIRST = ("env3-SFR", "env4-LAP", "env6-CR")
SECOND = ("env1-LAP", "env2-SFR", "env3-LAP", "env4-CR", "env5-SFR", "env6-LAP")
FINALISTS, DIALOGUES, TESTS, SEED = 3, 800, 200, 5000


def reward(given, setting, task):
    section = f"gpdial.adapters.baselines.{given.rival.upper()}"
    overrides = [f"{section}.{name}={value}" for name, value in setting.items()]
    experiment = Experiment(task_config(task, given.rival, given.root, overrides), SEED)
    return learning_curve(experiment, [DIALOGUES], TESTS)[0].reward


def ranked(pool, given, settings, tasks):
    means = []
    for setting in settings:
        means.append(fmean(pool.map(partial(reward, given, setting), tasks)))
        print(f"{means[-1]:6.2f}", setting or "the default", flush=True)
    return [settings[at] for at in sorted(range(len(means)), key=lambda at: -means[at])]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("rival", choices=CHOICES)
    arguments.add_argument("--root", type=Path, required=True)
    arguments.add_argument("--settings", type=int, default=16)
    given, chance = arguments.parse_args(), Random(0)
    drawn = [
        {name: chance.choice(values) for name, values in CHOICES[given.rival].items()}
        for _ in range(given.settings - 1)
    ]
    with worker_pool(2) as pool:
        finalists = ranked(pool, given, [{}, *drawn], FIRST)[:FINALISTS]
        print("Best:", ranked(pool, given, finalists, SECOND)[0] or "the default")
