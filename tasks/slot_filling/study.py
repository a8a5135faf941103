"""Slot filling with simulated users who differ in patience, cooperation and recognition errors."""

from dataclasses import replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from random import Random

from gpdial.adaptation.fitting import Fit, Fitter, Played, Source
from gpdial.adaptation.online import AdaptationSettings, Behaviour, Player, train_source
from gpdial.adaptation.slot_filling import GENTLE, SetPolicy, StructuredFitter, generic_fitter
from gpdial.experiment.benchmark.tasks import task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.generic import shipped_prior
from gpdial.simulation.simulator import Phase, SimulationSettings, Simulator, Stage
from gpdial.simulation.users.habits import Habits

MOST_ERRORS = 40  # percent
PATIENCE = range(2, 8)


class SlotFilling:
    scratch_fitter: Fitter = StructuredFitter()
    paper, gentle = AdaptationSettings(), GENTLE
    dialogues, tests = 100, 0

    def __init__(self, domain: str, root: Path | None = None) -> None:
        self._place = domain, root
        _stages(*self._place)

    @property
    def fitter(self) -> Fitter:
        return generic_fitter()

    def source(self, user: str) -> Source:
        return train_source(self.fitter, self.player(user, user), 3, 100, Fit(*shipped_prior()))

    def player(self, user: str, luck: str) -> Player:
        (friendly, unfriendly, settings), rng = _stages(*self._place), Random(user)
        cooperation, patience, errors = (
            rng.random(),
            rng.choice(PATIENCE),
            rng.uniform(0, MOST_ERRORS),
        )

        def between(worst: Habits, best: Habits) -> Habits:
            return Habits._make(low + cooperation * (high - low) for low, high in zip(worst, best))

        lowest = between(unfriendly.user.lowest, friendly.user.lowest)
        highest = between(unfriendly.user.highest, friendly.user.highest)
        own = replace(
            friendly.user, lowest=lowest, highest=highest, patience=(patience, patience + 1)
        )
        stages = {friendly.domain.name: friendly._replace(user=own)}
        simulator, indices = Simulator(stages, settings, Random(luck).getrandbits(48)), count()
        policy, untrained = friendly.policy, Fit(*shipped_prior())
        assert isinstance(policy, SetPolicy)

        def play(behaviour: Behaviour) -> tuple[Played, float]:
            policy.use(behaviour.fit or untrained, behaviour.epsilon if behaviour.fit else 1.0)
            (outcome,) = simulator.play(Phase(True, errors), next(indices))
            return policy.played.pop(), outcome.reward

        return play


@lru_cache(1)
def _stages(domain: str, root: Path | None) -> tuple[Stage, Stage, SimulationSettings]:
    """The benchmark's standard and unfriendly users: the two ends of cooperation."""
    simulators = [
        Experiment(task_config(f"{env}-{domain}", "hdc", root), 0).simulator()
        for env in ("env3", "env5")
    ]
    friendly, unfriendly = (next(iter(simulator.stages.values())) for simulator in simulators)
    return friendly._replace(policy=SetPolicy(friendly.domain)), unfriendly, simulators[0].settings
