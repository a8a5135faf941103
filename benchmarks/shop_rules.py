"""Search for the thresholds of the show-first rule.

    python benchmarks/shop_rules.py ROOT DOMAIN... [--dialogues 100] [--rounds 2]

Each threshold in turn takes its best value, with the same shoppers for every try.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from gpdial import load_domain
from gpdial.experiment.benchmark.environments import environments
from gpdial.experiment.benchmark.tasks import POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.catalogue.rules import ShowFirst
from gpdial.simulation.simulator import Phase

VALUES = {
    "unusual_weight": (0, 0.01, 0.25, 0.5, 1),
    "ask_alone_above": (10, 200, 1000, 10**9),
    "ask_alone_after": (2, 3, 4, 5, 99),
    "questions_first": (0, 1, 2, 99),
    "confirm_below": (0, 0.6, 0.7, 0.8, 0.9),
    "confirm_if_none_fit_below": (0, 0.7, 0.8, 0.9),
    "select": (False, True),
    "narrow_above": (3, 6, 12),
    "most_questions": (4, 6, 8, 99),
    "relax": (False, True),
}

if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("root", type=Path)
    arguments.add_argument("domains", nargs="+")
    arguments.add_argument("--dialogues", type=int, default=100)
    arguments.add_argument("--rounds", type=int, default=2)
    given, worlds, rewards = arguments.parse_args(), [], {}
    for domain in (load_domain(name, given.root) for name in given.domains):
        for name in (x for x in environments() if x.startswith("shop")):
            config = environment_config(name, domain.name, POLICIES["hdc"], given.root)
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
