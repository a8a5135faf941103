"""Dialogues to try a part on, and how a broken contract is reported."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from numbers import Real
from typing import Any, TypeVar

from gpdial.conversation.hypotheses import check_slots
from gpdial.dialogue.acts import Act
from gpdial.dialogue.belief import Belief
from gpdial.experiment.benchmark.tasks import BENCHMARK, POLICIES, environment_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.simulation.simulator import Exchange, Phase
from gpdial.support.errors import InputError

T = TypeVar("T")
DIALOGUES = 10


class BrokenContract(AssertionError):
    pass


def require(condition: object, message: str) -> None:
    if not condition:
        raise BrokenContract(message)


def domain_for(part: object, domain: Domain | None) -> Domain:
    """The one given, or else the part's own, or else a demo domain."""
    own = getattr(part, "domain", None)
    return domain or (own if isinstance(own, Domain) else load_domain(BENCHMARK["demo"][0]))


def sample_dialogues(domain: Domain) -> list[list[tuple[Exchange, Belief]]]:
    """Each turn of some noisy dialogues with a random policy, which meets every sort of belief."""
    config = environment_config("env3", domain.name, POLICIES["random"])
    simulator, dialogues = Experiment(config, 0, domains=[domain]).simulator(), []
    for index in range(DIALOGUES):
        exchanges: list[Exchange] = []
        beliefs = []
        for visit in simulator.turns(Phase(False, 15), index, exchanges):
            beliefs.append(visit.agent.belief)
            visit.agent.decide()
        dialogues.append(list(zip(exchanges, beliefs)))
    return dialogues


def sample_beliefs(domain: Domain) -> list[Belief]:
    return [belief for dialogue in sample_dialogues(domain) for _, belief in dialogue]


def contents(belief: Belief) -> list[object]:
    return copy.deepcopy([getattr(belief, f.name) for f in fields(belief) if f.name != "domain"])


def require_repeatable(work: Callable[[T], Any], cases: Sequence[T], message: str) -> list[Any]:
    """The results, which must be the same when the cases come in the opposite order."""
    results = [work(case) for case in cases]
    require([work(case) for case in reversed(cases)][::-1] == results, message)
    return results


def require_known_slots(act: Act, domain: Domain) -> None:
    try:
        check_slots([(act, 1.0)], domain)
    except InputError as error:
        raise BrokenContract(f"In {act}: {error}") from None


def require_number(value: object, what: str) -> None:
    finite = isinstance(value, Real) and math.isfinite(value)
    require(finite, f"{what} must be a finite number, not {value!r:.80}.")
