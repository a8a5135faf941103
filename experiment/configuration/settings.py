"""The settings that only a config has: those of a run, and the choice of parts and files."""

from dataclasses import dataclass
from typing import Annotated, Any

from gpdial.dialogue.tracking.base import Tracker
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.language.generation.base import Wording
from gpdial.language.generation.english import WORDINGS
from gpdial.language.understanding.base import Parser
from gpdial.language.understanding.built_in import PARSERS
from gpdial.policy.built_in import POLICY_TYPES
from gpdial.simulation.judge import JUDGES, Judge
from gpdial.simulation.users.base import User
from gpdial.simulation.users.built_in import USERS
from gpdial.support.parts import Choice
from gpdial.support.settings import (
    SEED,
    Count,
    Names,
    Percent,
    Probability,
    Rule,
    Settings,
    Whole,
    one_of,
    whole,
)

LOG_LEVELS = ("debug", "info", "dial", "warning", "results", "error", "critical")
NEURAL_POLICIES = (
    "dqn", "a2c", "enac", "bdqn", "acer", "tracer", "concrete", "bootstrapped", "dropout",
    "feudal", "feudalac", "feudalgain",
)  # fmt: skip


def _check_policy_type(name: Any) -> Any:
    if str(name).lower() in NEURAL_POLICIES:
        raise ValueError(
            f"{name} is one of PyDial's neural policies, which gpdial does not have. "
            "Use gp, hdc, gpdial.adapters.baselines.DQN or .PPO, or a class of your own."
        )
    return POLICY_TYPES.rule.check(name)


@dataclass(frozen=True)
class RunSettings(Settings):
    domains: Names = ()
    train_domains: Names = ()
    test_domains: Names = ()
    seed: Annotated[int, SEED] | None = None
    root: str = ""
    database_dir: str = ""
    config_dir: str = "_configs"
    log_dir: str = "_logs"
    batches: Annotated[int, whole(1, 10**5)] = 1
    batch_size: Count = 100
    batch_test_size: Whole = 20
    test_size: Whole = 50
    source_iteration: Whole = 0
    train_error: Percent = 0
    test_error: Percent = 0
    test_every_batch: bool = True
    delete_previous: bool = False
    log_file: str = ""
    file_level: Annotated[str, one_of(LOG_LEVELS)] = "results"


@dataclass(frozen=True)
class PolicyChoice(Settings):
    """Which policy a domain has, and where its files are."""

    type: Annotated[str, Rule(_check_policy_type)] = "hdc"
    directory: str = "_policies"
    in_file: str = ""
    out_file: str = ""
    learning: bool = False
    random: bool = False
    abstract: bool = False
    unabstract: bool = False
    abstraction_file: str = ""
    theta_file: str = ""
    save_as_prior: bool = False
    priors: Annotated[int, whole(0, 100)] = 0
    prior_file: str = ""


@dataclass(frozen=True)
class Parts(Settings):
    """The parts around a domain's policy."""

    tracker: Annotated[Choice[Tracker], TRACKERS.rule] = "focus"
    user: Annotated[Choice[User], USERS.rule] = "agenda"
    judge: Annotated[Choice[Judge], JUDGES.rule] = "objective"
    parser: Annotated[Choice[Parser], PARSERS.rule] = "rules"
    wording: Annotated[Choice[Wording], WORDINGS.rule] = "BasicSemO"


@dataclass(frozen=True)
class ParameterFiles(Settings):
    """The files that a config names, and the habits that it states itself."""

    user: str = ""
    errors: str = ""
    templates: str = ""
    old_style_sampling: bool = False
    inform_combination: Probability | None = None
    affirm_combination: Probability | None = None
    req_alts_after_ven_rec1: Probability | None = None
