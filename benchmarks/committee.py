"""The committee against separate GPs, and the start of a domain that joins a trained committee.

    python benchmarks/committee.py polysort --root PYDIAL_FILES

The setting is PyDial's Tut-bcm-Multidomain.cfg, with tests at scale 1. Rewards are means over
the domains; intervals are between seeds.
"""

import argparse
import logging
from functools import partial
from pathlib import Path
from statistics import fmean

from gpdial.experiment.benchmark.tasks import learning_curve
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.support.statistics import interval
from gpdial.support.workers import worker_pool

CHECKPOINTS, NEWCOMER_CHECKPOINTS, TESTS = (150, 450, 900, 1500), (0, 50), 300
NEWCOMER, OLD_HANDS = "SFRestaurants", "CamRestaurants,Laptops11"


def experiment(given, seed, committee, *more):
    overrides = [
        f"gppolicy.kernel={given.kernel}",
        "gpsarsa.testscale=1",
        f"policycommittee.bcm={committee}",
    ]
    overrides += ["gppolicy.abstractslots=True", *given.set, *more]
    return Experiment(
        load_config(given.root / "config/Tut-bcm-Multidomain.cfg", overrides, given.root), seed
    )


def rewards(results, checkpoints):
    return [fmean(x.reward for x in results if x.trained_dialogues == n) for n in checkpoints]


def one_seed(given, seed):
    curves = {}
    old = experiment(given, seed, True, f"GENERAL.traindomains={OLD_HANDS}")
    learning_curve(old, [1000], 0)
    for name, committee in (("committee", True), ("separate", False)):
        curves[name] = rewards(
            learning_curve(experiment(given, seed, committee), CHECKPOINTS, TESTS), CHECKPOINTS
        )
        new = experiment(given, seed, committee, f"GENERAL.traindomains={NEWCOMER}")
        new.restore(old.arrays())
        curves[f"newcomer, {name}"] = rewards(
            learning_curve(new, NEWCOMER_CHECKPOINTS, TESTS), NEWCOMER_CHECKPOINTS
        )
    curves["committee's lead"] = [a - b for a, b in zip(curves["committee"], curves["separate"])]
    return curves


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("kernel")
    arguments.add_argument("--root", type=Path, required=True)
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument("--set", action="append", default=[])
    given = arguments.parse_args()
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    with worker_pool(2) as pool:
        seeds = list(pool.map(partial(one_seed, given), range(given.seeds)))
    for name in sorted(seeds[0]):
        points = zip(
            NEWCOMER_CHECKPOINTS if "newcomer" in name else CHECKPOINTS,
            zip(*(x[name] for x in seeds)),
        )
        print(
            f"{name:20}",
            *("{:5}: {:6.2f} ± {:.2f}".format(n, *interval(values)) for n, values in points),
        )
