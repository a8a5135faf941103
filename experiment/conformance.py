"""A check that a `Policy` class keeps the contract that training, chat and serving rely on."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from gpdial.dialogue.actions.summary import SummarySettings
from gpdial.dialogue.acts import Act
from gpdial.dialogue.belief import Belief
from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.policy.base import Decision, Policy
from gpdial.policy.saving import restore_policy, save_policy
from gpdial.simulation.simulator import Phase

from .api import train
from .benchmark.tasks import BENCHMARK, task_config
from .configuration.experiment import Experiment

# Each system act, and how many items it must have.
_SYSTEM_ACTS = {
    "hello": 0,
    "bye": 0,
    "reqmore": 0,
    "null": 0,
    "repeat": 0,
    "request": 1,
    "confirm": 1,
    "inform": 1,
    "select": 2,
    "confreq": 2,
}


class NonconformingPolicy(AssertionError):
    pass


def check_policy(
    make: Callable[[Domain, SummarySettings], Policy], domain: Domain | None = None
) -> None:
    """Raise NonconformingPolicy, with the reason, unless the class `make` is sound."""
    domain = domain or load_domain(next(iter(BENCHMARK["domains"]["demo"])))
    policy, beliefs = make(domain, SummarySettings()), _beliefs(domain)
    _require(isinstance(policy, Policy), "It must be a subclass of gpdial.Policy.")
    for belief in beliefs:
        before = _contents(belief)
        _check_decision(policy.decide(belief, Random(0), True), domain)
        _require(_contents(belief) == before, "decide must not change the belief.")

    untrained = _acts(policy, beliefs)
    _require(
        _acts(policy, beliefs[::-1])[::-1] == untrained,
        "decide must depend only on the belief, on rng and on what was learnt: a policy serves "
        "many dialogues at once, so it may keep no state about one, nor use other randomness.",
    )
    trained = _acts(train(policy, 20), beliefs)
    fresh = make(domain, SummarySettings())
    if policy.learns:
        with TemporaryDirectory() as folder:
            save_policy(policy, Path(folder, "policy.npz"))
            restore_policy(fresh, Path(folder, "policy.npz"))
    _require(_acts(fresh, beliefs) == trained, "arrays and restore must carry all that was learnt.")


def _beliefs(domain: Domain) -> list[Belief]:
    """Those that random actions lead to, which are of every sort."""
    experiment = Experiment(task_config(f"env3-{domain.name}", "random"), 0, domains=[domain])
    simulator, beliefs = experiment.simulator(), []
    for index in range(10):
        for visit in simulator.turns(Phase(False, 15), index):
            beliefs.append(visit.agent.belief)
            visit.agent.decide()
    return beliefs


def _acts(policy: Policy, beliefs: Sequence[Belief]) -> list[Act]:
    return [policy.decide(belief, Random(len(belief.moves)), False).act for belief in beliefs]


def _contents(belief: Belief) -> list[object]:
    return copy.deepcopy([getattr(belief, f.name) for f in fields(belief) if f.name != "domain"])


def _check_decision(decision: Decision, domain: Domain) -> None:
    _require(
        isinstance(decision, Decision) and isinstance(decision.act, Act),
        f"decide must return a Decision that holds an Act, not {decision!r}.",
    )
    kind, items, _ = decision.act
    _require(
        len(items) >= _SYSTEM_ACTS.get(kind, len(items) + 1), f"{decision.act} is not a system act."
    )
    for slot, _value in items:
        _require(
            slot in domain.requestable or slot in domain.values,
            f"{domain.name} has no slot {slot}.",
        )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise NonconformingPolicy(message)
