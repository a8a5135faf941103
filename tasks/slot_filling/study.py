"""Slot filling with simulated users who differ in patience, cooperation and recognition errors."""

from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from random import Random

from gpdial.adaptation.fitting import Fit, Fitter, Played, UserPolicy
from gpdial.adaptation.online import AdaptationSettings, Behaviour, Player, learn_user_policy
from gpdial.adaptation.slot_filling import GENTLE, GivenWeights, StructuredFitter, generic_fitter
from gpdial.experiment.benchmark.environments import environments
from gpdial.experiment.benchmark.tasks import task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.generic import shipped_prior
from gpdial.simulation.simulator import DomainSimulation, Phase, SimulationSettings, Simulator
from gpdial.simulation.users.agenda_user import AgendaUser
from gpdial.simulation.users.habits import Habits

MOST_ERRORS = 40  # percent
PATIENCE = range(2, 8)


class SlotFilling:
    scratch_fitter: Fitter = StructuredFitter()
    paper, gentle = AdaptationSettings(), GENTLE
    dialogues, tests = 100, 0

    def __init__(self, domain: str, root: Path | None = None) -> None:
        self._place = domain, root
        _simulation(*self._place)

    @property
    def fitter(self) -> Fitter:
        return generic_fitter()

    def known_user(self, user: str) -> UserPolicy:
        return learn_user_policy(
            self.fitter, self.player(user, user), 3, 100, Fit(*shipped_prior())
        )

    def player(self, user: str, stream: str) -> Player:
        (standard, settings), rng = _simulation(*self._place), Random(user)
        cooperation, patience = rng.random(), rng.choice(PATIENCE)
        errors = rng.uniform(0, MOST_ERRORS)

        def between(worst: Habits, best: Habits) -> Habits:
            return Habits._make(low + cooperation * (high - low) for low, high in zip(worst, best))

        # The benchmark's standard and unfriendly users are the two ends of cooperation.
        friendly, unfriendly = (environments()[name].behaviour for name in ("env3", "env5"))
        own = copy(standard.user)
        assert isinstance(own, AgendaUser)
        own.settings = replace(
            friendly,
            lowest=between(unfriendly.lowest, friendly.lowest),
            highest=between(unfriendly.highest, friendly.highest),
            patience=(patience, patience + 1),
        )
        domains = {standard.domain.name: standard._replace(user=own)}
        simulator, indices = Simulator(domains, settings, Random(stream).getrandbits(48)), count()
        policy, untrained = standard.policy, Fit(*shipped_prior())
        assert isinstance(policy, GivenWeights)

        def play(behaviour: Behaviour) -> tuple[Played, float]:
            policy.use(behaviour.fit or untrained, behaviour.epsilon if behaviour.fit else 1.0)
            (outcome,) = simulator.play(Phase(True, errors), next(indices))
            return policy.played.pop(), outcome.reward

        return play


@lru_cache(1)
def _simulation(domain: str, root: Path | None) -> tuple[DomainSimulation, SimulationSettings]:
    experiment = Experiment(task_config(f"env3-{domain}", "hdc", root), 0)
    (standard,) = experiment.simulations.values()
    return standard._replace(policy=GivenWeights(standard.domain)), experiment.settings
