"""Training and scoring from Python, without files."""

from collections.abc import Sequence

from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy

from .benchmark.tasks import learning_curve, task_config
from .configuration.experiment import Experiment
from .reporting.results import Result
from .runs.playing import evaluate as play_tests


def train(
    learner: Domain | Policy,
    dialogues: int = 1000,
    environment: str = "env3",
    seed: int = 0,
    overrides: Sequence[str] = (),
) -> Policy:
    """Train a policy further, or a new structured GP for a domain, against simulated users.

    `environment` is one of the benchmark's, and `overrides` are `SECTION.OPTION=VALUE`.
    """
    experiment = _experiment(learner, environment, seed, overrides)
    learning_curve(experiment, [dialogues], test_size=0)
    return next(iter(experiment.policies.values()))


def evaluate(
    policy: Policy,
    dialogues: int = 500,
    environment: str = "env3",
    seed: int = 0,
    overrides: Sequence[str] = (),
) -> Result:
    """Mean success, reward and turns against simulated users, without learning."""
    experiment = _experiment(policy, environment, seed, overrides)
    rate = experiment.config.run.train_error
    return play_tests(experiment, max(1, dialogues), rate, policy.trained_dialogues)[0]


def _experiment(
    learner: Domain | Policy, environment: str, seed: int, overrides: Sequence[str]
) -> Experiment:
    domain = learner.domain if isinstance(learner, Policy) else learner
    config = task_config(
        f"{environment}-{domain.name}", "structured", overrides=["gpsarsa.scale=3", *overrides]
    )
    experiment = Experiment(config, seed, domains=[domain])
    if isinstance(learner, Policy):
        experiment.policies[domain.name] = learner
    return experiment
