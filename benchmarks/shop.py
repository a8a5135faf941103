"""The GP against rules, with shoppers, on tables that neither was tuned on.

    python benchmarks/shop.py ROOT DOMAIN... [--seeds 10] [--test 100] [--picture FILE]

Each figure is the mean over shop1 to shop5. All policies meet the same shoppers, and a margin is
that of a 95% interval of the paired difference between seeds.
"""

import argparse
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from gpdial import load_domain
from gpdial.experiment.benchmark.tasks import POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.simulation.simulator import Phase
from gpdial.simulation.users.shopping_goals import hidden_chances
from gpdial.support.statistics import interval
from gpdial.support.threads import one_thread
from gpdial.support.workers import worker_pool

ENVIRONMENTS = [f"shop{n}" for n in range(1, 6)]
RIVALS, TRAINED = ("hdc", "random", "always-show", "ask-first", "generic"), "trained"
domain_named = cache(load_domain)


def test(simulator, error_percent, count):
    rewards, turns, early = [], [], []
    for index in range(count):
        transcript = []
        (outcome,) = simulator.play(Phase(False, error_percent), index, transcript)
        rewards.append(outcome.reward)
        turns.append(outcome.turns)
        early.append(any(turn.shown for turn in transcript[:2]))
    return {"reward": fmean(rewards), "turns": fmean(turns), "early": fmean(early)}


def run(given, job):
    name, environment, seed = job
    found = {}
    with one_thread():
        for policy in given.policies:
            config = environment_config(environment, name, POLICIES[policy], given.root)
            experiment = Experiment(config, seed, domains=[domain_named(name, given.root)])
            simulator, rate = experiment.simulator(), config.run.train_error
            found[policy] = test(simulator, rate, given.test)
        for index in range(given.train):
            simulator.play(Phase(True, rate), index)
        found[TRAINED] = test(simulator, rate, given.test)
    features = experiment.policies[name].catalogue.encoding.features
    learnt = {x.slot: p for x, p in zip(features.facets, features.interests.chances) if x.asked_as}
    return found, learnt


def report(title, results, policies):
    def by_seed(policy, measure="reward"):
        seeds = defaultdict(list)
        for (*_, seed), (found, _) in results.items():
            seeds[seed].append(found[policy][measure])
        return list(map(fmean, seeds.values()))

    def lead(policy, rival):
        return "{:+.2f} ± {:.2f}".format(
            *interval([a - b for a, b in zip(by_seed(policy), by_seed(rival))])
        )

    cells = [f"{fmean(by_seed(x)):.2f}" for x in (*policies, TRAINED)]
    cells += [lead("generic", "hdc"), lead(TRAINED, "hdc")]
    if "random" in policies:
        cells += [lead(TRAINED, "random"), f"{fmean(by_seed('ask-first', 'turns')):.1f}"]
    cells += [f"{fmean(by_seed(TRAINED, 'turns')):.1f}", f"{fmean(by_seed(TRAINED, 'early')):.0%}"]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def draw(results, given):
    """For each column that may be asked about: the hidden chance, and what was learnt of it."""
    from matplotlib.figure import Figure

    figure = Figure((12, 4.4 * -(-len(given.domains) // 4)), layout="constrained")
    for place, name in enumerate(given.domains, 1):
        axes = figure.add_subplot(-(-len(given.domains) // 4), 4, place, title=name, xlim=(0, 1))
        axes.tick_params(labelsize=8)
        hidden = hidden_chances(domain_named(name, given.root))
        runs = [learnt for job, (_, learnt) in results.items() if job[0] == name]
        slots = sorted(runs[0], key=lambda slot: hidden.get(slot, 0))
        axes.barh(
            slots, [hidden.get(x, 0) for x in slots], color="0.82", label="hidden chance of a wish"
        )
        for learnt in runs:
            label = f"learnt in {given.train} dialogues, by each run" if learnt is runs[0] else None
            axes.plot([learnt[x] for x in slots], slots, "|", color="C0", alpha=0.5, label=label)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(given.picture, dpi=90)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("root", type=Path)
    arguments.add_argument("domains", nargs="+")
    arguments.add_argument("--policies", nargs="+", default=RIVALS, help="generic comes last")
    for flag, usual in (("--seeds", 10), ("--train", 300), ("--test", 100), ("--workers", 2)):
        arguments.add_argument(flag, type=int, default=usual)
    arguments.add_argument("--picture", type=Path)
    given, results = arguments.parse_args(), {}
    print(
        *given.policies,
        TRAINED,
        "generic-hdc",
        "trained-hdc",
        "trained-random",
        "turns: ask-first",
        "trained",
        "rows by reply 2",
        sep=" | ",
    )
    with worker_pool(given.workers) as pool:
        for name in given.domains:
            jobs = [(name, x, seed) for x in ENVIRONMENTS for seed in range(given.seeds)]
            results |= (own := dict(zip(jobs, pool.map(partial(run, given), jobs))))
            report(f"{name}, {domain_named(name, given.root).size:,}", own, given.policies)
    for environment in ENVIRONMENTS:
        report(
            environment,
            {job: x for job, x in results.items() if job[1] == environment},
            given.policies,
        )
    large = {job: x for job, x in results.items() if domain_named(job[0], given.root).size >= 1000}
    for title, own in (("1,000 rows or more", large), ("All", results)):
        if own:
            report(title, own, given.policies)
    if given.picture:
        draw(results, given)
