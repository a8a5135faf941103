"""The settings that belong to a run as a whole."""

from dataclasses import dataclass

LOG_LEVELS = ("debug", "info", "dial", "warning", "results", "error", "critical")


@dataclass(frozen=True)
class RunSettings:
    domains: tuple[str, ...] = ()
    train_domains: tuple[str, ...] = ()
    test_domains: tuple[str, ...] = ()
    seed: int | None = None
    root: str = ""
    database_dir: str = ""
    config_dir: str = "_configs"
    log_dir: str = "_logs"
    batches: int = 1
    batch_size: int = 100
    batch_test_size: int = 20
    test_size: int = 50
    source_iteration: int = 0
    train_error: int = 0
    test_error: int = 0
    test_every_batch: bool = True
    delete_previous: bool = False
    log_file: str = ""
    file_level: str = "results"


@dataclass(frozen=True)
class PolicyChoice:
    """Which policy a domain has, and where its files are."""

    type: str = "hdc"
    tracker: str = "focus"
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
    priors: int = 0
    prior_file: str = ""


@dataclass(frozen=True)
class Speech:
    """How a bot words its replies, and tells which domain is meant."""

    generator: str = "BasicSemO"
    template_file: str = ""
    topic_tracker: str = "keyword"


@dataclass(frozen=True)
class ParameterFiles:
    user: str = ""
    errors: str = ""
    old_style_sampling: bool = False
    inform_combination: float | None = None
    affirm_combination: float | None = None
    req_alts_after_ven_rec1: float | None = None
