"""Fitting the structured kernel's prior. `python -m gpdial.experiment.relevance` rebuilds it.

Each weight's prior deviation, and the noise, maximise the marginal likelihood of what is learnt on
the demo domains. The prior's mean stays flat, so it says which features matter and not which way.
"""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpdial.policy.gp.hierarchical import Deviations, HierarchicalPosterior
from gpdial.policy.gp.regression import Floats
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.structured.layout import LAYOUT
from gpdial.policy.structured.prior import SHIPPED_RELEVANCE, prior_weights
from gpdial.policy.structured.turns import Choices, Turns
from gpdial.support.archive import under, write_archive
from gpdial.support.formats import RELEVANCE
from gpdial.support.workers import worker_pool

from .benchmark.tasks import choose_tasks, learning_curve, task_config
from .configuration.experiment import Experiment

DIALOGUES, FIRST_SEED, ROUNDS = 700, 8000, 8
# A dialogue's turns share one outcome, so they are less evidence than their number. These factors
# on the shared and own deviations, relative to the noise, were tuned on reward.
NARROWING = 0.33, 0.23


class Regression(NamedTuple):
    """The sums of one task's features x and targets y, less the prior's mean."""

    gram: Floats
    moment: Floats
    squares: float
    turns: int


def maximise_evidence(
    tasks: Sequence[Regression], prior: Deviations, noise: float, rounds: int = ROUNDS
) -> tuple[Deviations, float]:
    """MacKay's updates (1992; Tipping 2001, eq. 16 to 18), pooled over the tasks.

    With each weight's posterior mean m and variance v in prior deviations, and g = 1 - v:

        deviation^2 <- deviation^2 (1 + sum m^2) / (1 + sum g)
        noise^2     <- sum of squared residuals / (turns - sum of all g)

    The ones leave the deviation alone where no task has data.
    """
    for _ in range(rounds):
        sizes, determined = ([np.ones_like(x) for x in prior] for _ in range(2))
        residual = freedom = 0.0
        for gram, moment, squares, count in tasks:
            posterior = HierarchicalPosterior(prior, gram / noise**2)
            for part, (mean, variance) in enumerate(zip(*posterior.parts(moment / noise**2))):
                sizes[part] += mean**2
                determined[part] += 1 - variance
                freedom -= np.sum(1 - variance)
            weights = posterior.means(moment / noise**2)
            residual += squares + np.sum(weights * (np.vecdot(gram, weights[:, None]) - 2 * moment))
            freedom += count
        prior = Deviations(*(x * np.sqrt(a / b) for x, a, b in zip(prior, sizes, determined)))
        noise = float(np.sqrt(residual / freedom))
    return prior, noise


def regression_of(task: str, seed: int, dialogues: int = DIALOGUES) -> Regression:
    """Learn with today's prior, and keep every turn with its last target."""
    experiment = Experiment(task_config(task, "structured", None, ["gpsarsa.memory=100000"]), seed)
    learning_curve(experiment, [dialogues], 0)
    (policy,) = experiment.policies.values()
    assert isinstance(policy, GPPolicy)
    arrays, settings = policy.arrays(), policy.settings
    turns = Turns(**under("memory", arrays))
    best = Choices(turns).best_values(arrays["weights"]).clip(max=2 * settings.prior_mean)
    targets = turns.targets(best, settings.gamma, settings.trace_decay)
    targets -= turns.taken_values(prior_weights(settings))
    kinds = len(LAYOUT.kind_names)
    return Regression(
        turns.gram(kinds), turns.moment(targets, kinds), float(targets @ targets), len(targets)
    )


if __name__ == "__main__":
    logging.getLogger("gpdial").setLevel(logging.ERROR)
    names, usual = choose_tasks([], None, demo=True), GPSettings()
    with worker_pool(2) as pool:
        found = list(pool.map(regression_of, names, range(FIRST_SEED, FIRST_SEED + len(names))))
    ones = np.ones(LAYOUT.shape)
    even = Deviations(usual.shared_deviation * ones[0], usual.own_deviation * ones)
    fitted, sigma = maximise_evidence(found, even, 3.0)
    shared, own = (
        ones * k * usual.sigma / sigma * x / y for k, x, y in zip(NARROWING, fitted, even)
    )
    note = {"command": "python -m gpdial.experiment.relevance", "noise": sigma}
    write_archive(
        SHIPPED_RELEVANCE, RELEVANCE, note, {"shared": shared, "own": own} | LAYOUT.arrays()
    )
    print(f"The noise is {sigma:.2f}. Wrote {SHIPPED_RELEVANCE}")
