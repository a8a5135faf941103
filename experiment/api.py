"""Training and scoring from Python, without files."""

import logging
from collections.abc import Sequence

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy
from gpdial.policy.gp_policy import GPSettings
from gpdial.policy.hdc import HDCSettings
from gpdial.policy.kernels import Kernel
from gpdial.support.errors import InputError
from gpdial.support.parts import Choice
from gpdial.support.settings import SEED, instance, whole

from .benchmark.environments import Environment
from .benchmark.tasks import POLICIES, environment_config, learning_curve
from .configuration.config import Presets
from .configuration.experiment import Experiment
from .configuration.settings import PolicyChoice
from .reporting.records import Keep, Record
from .reporting.results import Result
from .runs.playing import evaluate as play_tests

log = logging.getLogger(__name__)


def train(
    learner: Domain | Policy,
    dialogues: int = 1000,
    environment: str | Environment = "env3",
    seed: int = 0,
    overrides: Sequence[str] = (),
    *,
    kernel: Choice[Kernel] | None = None,
) -> Policy:
    """Train a policy further, or a new GP for a domain, against simulated users.

    The GP's `kernel` is `structured` by default. `overrides` are `SECTION.OPTION=VALUE`.
    """
    if kernel is not None and isinstance(learner, Policy):
        raise InputError("A policy keeps its kernel. Give a domain to train one with another.")
    experiment = _experiment(learner, environment, seed, overrides, kernel)
    learning_curve(experiment, [whole().require("dialogues", dialogues)], test_size=0)
    return next(iter(experiment.policies.values()))


def evaluate(
    policy: Policy,
    dialogues: int = 500,
    environment: str | Environment = "env3",
    seed: int = 0,
    overrides: Sequence[str] = (),
) -> Result:
    """Mean success, reward and turns against simulated users, without learning."""
    return _test(policy, dialogues, environment, seed, overrides)


def simulate(
    policy: Policy,
    dialogues: int = 500,
    environment: str | Environment = "env3",
    seed: int = 0,
    overrides: Sequence[str] = (),
) -> list[Record]:
    """The dialogues that `evaluate` plays, each as a dictionary, ready for `pandas.DataFrame`."""
    records: list[Record] = []
    _test(policy, dialogues, environment, seed, overrides, records.append)
    return records


def _test(
    policy: Policy,
    dialogues: int,
    environment: str | Environment,
    seed: int,
    overrides: Sequence[str],
    keep: Keep | None = None,
) -> Result:
    instance(Policy).require("policy", policy)
    experiment = _experiment(policy, environment, seed, overrides)
    count, rate = whole(1).require("dialogues", dialogues), experiment.config.run.train_error
    return play_tests(experiment, count, rate, policy.trained_dialogues, keep=keep)[0]


def _experiment(
    learner: Domain | Policy,
    environment: str | Environment,
    seed: int,
    overrides: Sequence[str],
    kernel: Choice[Kernel] | None = None,
) -> Experiment:
    domain = learner.domain if isinstance(learner, Policy) else learner
    instance(Domain).require("The domain, as load_domain gives it,", domain)
    gp: Presets = {GPSettings: {"kernel": "structured" if kernel is None else kernel, "scale": 3.0}}
    config = environment_config(environment, domain.name, {**POLICIES["gp"], **gp}, None, overrides)
    experiment = Experiment(config, SEED.require("seed", seed), domains=[domain])
    if isinstance(learner, Policy):
        experiment.policies[domain.name] = learner
        if idle := config.stated_for(GPSettings, HDCSettings, SummarySettings, PolicyChoice):
            log.warning("A policy keeps its own settings, so %s has no effect.", ", ".join(idle))
    return experiment
