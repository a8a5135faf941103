"""Search for the thresholds of the show-first rule, on made tables.

    python benchmarks/shop_rules.py [--dialogues 20] [--rounds 2]

Each threshold in turn takes its best value, with the same shoppers for every try.
"""

import argparse
from dataclasses import replace
from random import Random
from statistics import fmean

from gpdial.experiment.benchmark.environments import environments
from gpdial.experiment.benchmark.tasks import POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.generic import made_tables
from gpdial.policy.catalogue.rules import ShowFirst
from gpdial.simulation.simulator import Phase

VALUES = {
    "ask_alone_above": (3, 10, 40, 200, 10**9),
    "ask_alone_after": (2, 3, 4, 5, 99),
    "questions_first": (0, 1, 2, 99),
    "confirm_below": (0, 0.6, 0.7, 0.8),
    "confirm_if_none_fit_below": (0, 0.7, 0.9),
    "select": (False, True),
    "narrow_above": (3, 6, 12),
    "most_questions": (4, 6, 8, 99),
    "relax": (False, True),
}

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--dialogues", type=int, default=20)
    arguments.add_argument("--rounds", type=int, default=2)
    given, worlds, rewards = arguments.parse_args(), [], {}
    for domain in made_tables(30, Random(1)):
        for name in (x for x in environments() if x.startswith("shop")):
            config = environment_config(name, domain.name, POLICIES["hdc"])
            simulator = Experiment(config, 0, domains=[domain]).simulator()
            worlds.append((simulator, Phase(False, config.run.train_error)))

    def reward(thresholds):
        if thresholds not in rewards:
            ShowFirst.thresholds = thresholds
            played = (x.play(phase, n) for x, phase in worlds for n in range(given.dialogues))
            rewards[thresholds] = fmean(outcome.reward for (outcome,) in played)
        return rewards[thresholds]

    best = ShowFirst.thresholds
    for name in [*VALUES] * given.rounds:
        tried = {value: replace(best, **{name: value}) for value in VALUES[name]}
        best = max(tried.values(), key=reward)
        print(name, {value: round(reward(own), 2) for value, own in tried.items()}, flush=True)
    print(best, f"{reward(best):.2f}")
