"""The structured kernel with one thing taken away, on the 18 tasks and on seeds kept for tuning.

python benchmarks/ablation.py --root PYDIAL_FILES
"""

import argparse
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import numpy as np

from gpdial.experiment.benchmark.tasks import choose_tasks, learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.structured.features import StructuredFeatures
from gpdial.policy.structured.layout import DIALOGUE_NAMES
from gpdial.support.workers import worker_pool

CHECKPOINTS, FIRST_SEEDS = (50, 200), (5000, 5100, 5200)


def silenced(first, last):
    """The dialogue's features from one name to another are 0."""
    parts, kept = StructuredFeatures.parts, np.ones(len(DIALOGUE_NAMES))
    kept[DIALOGUE_NAMES.index(first) : DIALOGUE_NAMES.index(last) + 1] = 0
    return patch.object(
        StructuredFeatures, "parts", lambda *given: ((x := parts(*given))[0] * kept, x[1])
    )


CHANGES = {
    "as shipped": ([], None),
    "every feature alike, and only the first 116": (["gpsarsa.relevance=False"], None),
    "no warm-up": (["gpsarsa.warmup=0"], None),
    "no cutting of traces": (["gpsarsa.tracegap=0"], None),
    "whole returns as targets": (["gpsarsa.lambda=1", "gpsarsa.tracegap=0"], None),
    "no exploration": (["gpsarsa.exploration=0"], None),
    "no features of the offer or the past": ([], lambda: silenced("just_offered", "repeats>2")),
}


def run(root, change, task, seed):
    overrides, patched = CHANGES[change]
    with (patched or nullcontext)():
        experiment = Experiment(task_config(task, "structured", root, overrides), seed)
        return [result.reward for result in learning_curve(experiment, CHECKPOINTS, 150)]


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--root", type=Path, required=True)
    given = arguments.parse_args()
    tasks = choose_tasks([], given.root)
    with worker_pool(2) as pool:
        for change in CHANGES:
            means = []
            for first in FIRST_SEEDS:
                seeds = range(first, first + len(tasks))
                curves = pool.map(partial(run, given.root, change), tasks, seeds)
                means.append([fmean(rewards) for rewards in zip(*curves)])
            points = zip(CHECKPOINTS, zip(*means))
            cells = [f"{n}: {fmean(x):5.2f} ({min(x):.2f}, {max(x):.2f})" for n, x in points]
            print(f"{change:45}", *cells, flush=True)
