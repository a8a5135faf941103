"""The benchmark's tasks, and one run of one policy on one of them."""

import logging
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gpdial.experiment.configuration.config import Config, Presets, make_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.settings import PolicyChoice, RunSettings
from gpdial.experiment.reporting.records import Keep, Record, as_line
from gpdial.experiment.reporting.results import Result
from gpdial.experiment.runs.playing import evaluate
from gpdial.ontology.pydial_format.reader import available_domains
from gpdial.policy.base import Policy
from gpdial.policy.gp_policy import GPSettings
from gpdial.simulation.simulator import Outcome, Phase, SimulationSettings
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import PACKAGE, read_text
from gpdial.support.parts import is_class_path
from gpdial.support.sources import package_digest
from gpdial.support.threads import one_thread

from .environments import Environment, environments

BENCHMARK = tomllib.loads(read_text(PACKAGE / "config" / "benchmark.toml"))
POLICIES: Mapping[str, Presets] = {
    "hdc": {PolicyChoice: {"type": "hdc"}},
    "random": {PolicyChoice: {"type": "gp", "random": True}},
    "gp": {PolicyChoice: {"type": "gp"}, GPSettings: {"kernel": "polysort", "scale": 3.0}},
    "structured": {PolicyChoice: {"type": "gp"}, GPSettings: {"kernel": "structured"}},
    **{name: {PolicyChoice: {"type": name}} for name in ("generic", "always-show", "ask-first")},
    "dqn": {PolicyChoice: {"type": "gpdial.adapters.baselines.DQN"}},
    "ppo": {PolicyChoice: {"type": "gpdial.adapters.baselines.PPO"}},
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    task: str
    policy: str
    seed: int
    checkpoints: tuple[int, ...]
    test_size: int
    config: Config
    overrides: tuple[str, ...] = ()  # which the config already has


def choose_tasks(wanted: Sequence[str], root: Path | None, demo: bool = False) -> list[str]:
    """Expand names such as `env3-CR`, `env3`, `CR` and `shop-MyDomain`. None means all."""
    pydial, demos = BENCHMARK["pydial"], BENCHMARK["demo"]
    available, known_environments = available_domains(root), environments()
    named_pydial = any(name.rpartition("-")[2] in pydial for name in wanted)
    if not (demo or root or named_pydial or set(pydial.values()) & set(available)):
        log.warning(
            "PyDial's domains are not here (see --root), so these are the demo domains. "
            "Their figures cannot be compared with published ones."
        )
        demo = True
    domains = demos if demo else pydial
    tasks = []
    pydials = [name for name, x in known_environments.items() if x.user == "agenda"]
    for name in wanted or pydials:
        environment, _, domain = name.partition("-")
        if name in known_environments:
            tasks += [f"{name}-{domain}" for domain in domains]
        elif name in pydial or name in available:
            tasks += [f"{environment}-{name}" for environment in pydials]
        elif environment == "shop" and domain in available:
            tasks += [f"{x}-{domain}" for x in known_environments if x not in pydials]
        elif environment in known_environments and (domain in pydial or domain in available):
            tasks.append(name)
        else:
            known = [
                f"{environment}-{d}"
                for environment in known_environments
                for d in (*pydial, *demos)
            ]
            raise InputError(f"There is no task {name}. {nearest(name, known)}")
    return list(dict.fromkeys(tasks))


def task_config(
    task: str, policy: str, root: Path | None = None, overrides: Sequence[str] = ()
) -> Config:
    environment, _, short = task.partition("-")
    if policy not in POLICIES and not is_class_path(policy):
        raise InputError(f"There is no policy {policy}. {nearest(policy, POLICIES)}")
    presets = POLICIES.get(policy, {PolicyChoice: {"type": policy}})
    domain = BENCHMARK["pydial"].get(short, short)
    return environment_config(environment, domain, presets, root, overrides, task)


def environment_config(
    environment: str | Environment,
    domain: str | Sequence[str],
    policy: Presets,
    root: Path | None = None,
    overrides: Sequence[str] = (),
    name: str | None = None,
) -> Config:
    if not isinstance(environment, Environment):
        environment = Environment.named(environment)
    names = (domain,) if isinstance(domain, str) else tuple(dict.fromkeys(domain))
    available = available_domains(root)
    folders = {available[x].resolve().parents[2] for x in names if x in available}
    if len(folders) == 1:  # a cluster's workers start in other folders
        root = folders.pop()
    presets = {**environment.presets(), **policy}
    presets[RunSettings] = {**presets[RunSettings], "domains": names, "root": str(root or "")}
    presets[SimulationSettings] = {**presets[SimulationSettings], "single_domain": len(names) == 1}
    return make_config(name or "+".join(names), overrides, presets)


def learning_curve(
    experiment: Experiment,
    checkpoints: Sequence[int],
    test_size: int,
    keep: Keep | None = None,
    each: list[Outcome] | None = None,
) -> list[Result]:
    """Train without files, testing at each checkpoint. What cannot learn is tested once."""
    rate, played = experiment.config.run.train_error, 0
    before = max(policy.trained_dialogues for policy in experiment.policies.values())
    learns = any(type(p).learn is not Policy.learn for p in experiment.policies.values())
    results = []
    with one_thread():
        simulator = experiment.simulator()
        for checkpoint in checkpoints if learns else [0]:
            for index in range(played, checkpoint):
                simulator.play(Phase(True, rate), before + index)
            played = checkpoint
            results += evaluate(experiment, test_size, rate, played, keep=keep, each=each)
    return results


class Performed(NamedTuple):
    results: list[Result]
    outcomes: list[Outcome]  # of every test, in order
    lines: bytes  # their records, if those were wanted
    code: str  # a digest of the gpdial that ran it


def perform(run: Run, recording: bool = False) -> Performed:
    outcomes, lines = list[Outcome](), list[bytes]()

    def keep(record: Record) -> None:
        lines.append(as_line({"task": run.task, "policy": run.policy} | record))

    experiment, code = Experiment(run.config, run.seed), package_digest()
    results = learning_curve(
        experiment, run.checkpoints, run.test_size, keep if recording else None, outcomes
    )
    return Performed(results, outcomes, b"".join(lines), code)
