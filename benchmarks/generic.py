"""The generic policy on PyDial's ten domains at 15% errors, beside the rules.

    python benchmarks/generic.py --root PYDIAL_FILES

The last column is what going on from it does to the first 200 training dialogues: their reward
with learning, less the reward of the same dialogues without.
"""

import argparse
from functools import partial
from pathlib import Path
from statistics import fmean

from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.ini import PYDIAL
from gpdial.simulation.simulator import Phase
from gpdial.support.statistics import interval
from gpdial.support.workers import worker_pool

DOMAINS, SEEDS, FIRST = PYDIAL["groups"]["all"], 10, 200


def one_run(root, domain, seed):
    def experiment(policy, *overrides):
        return Experiment(task_config(f"env3-{domain}", policy, root, overrides), seed)

    def first_reward(trial):
        simulator = trial.simulator()
        return fmean(simulator.play(Phase(True, 15), index)[0].reward for index in range(FIRST))

    frozen, learning = experiment("generic", "gpsarsa.exploration=0"), experiment("generic")
    frozen.policies[domain].learn = lambda episode: None
    gain = first_reward(learning) - first_reward(frozen)
    rules, untrained, trained = (
        learning_curve(x, [0], 500)[0].reward for x in (experiment("hdc"), frozen, learning)
    )
    return rules, untrained, trained, gain


def show(name, seeds):
    print(
        f"{name:15}",
        *("{:6.2f} ± {:.2f}".format(*interval(column)) for column in zip(*seeds)),
        flush=True,
    )


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--root", type=Path, required=True)
    root, table = arguments.parse_args().root, []
    print(f"{'':15} {'HDC':>13} {'untrained':>13} {'after 200':>13} {'during them':>13}")
    with worker_pool(2) as pool:
        for domain in DOMAINS:
            table.append(list(pool.map(partial(one_run, root, domain), range(SEEDS))))
            show(domain, table[-1])
    show("mean", [list(map(fmean, zip(*seed))) for seed in zip(*table)])
