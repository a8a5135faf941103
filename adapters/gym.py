"""The simulator as a Gymnasium environment. Importing this registers `gpdial/Dialogue-v0`."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv
from numpy.typing import NDArray

from gpdial.dialogue.belief import Belief
from gpdial.experiment.benchmark.environments import Environment
from gpdial.experiment.benchmark.tasks import BENCHMARK, environment_config
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.settings import PolicyChoice
from gpdial.ontology.domain import Domain
from gpdial.policy.catalogue.features import CatalogueFeatures
from gpdial.policy.committee.policy import CommitteeSettings
from gpdial.policy.gp.regression import Floats
from gpdial.policy.sorted.features import SortedFeatures, layout_of
from gpdial.simulation.simulator import Outcome, Phase, Visit
from gpdial.support.errors import InputError

Observation = NDArray[np.float32]


def _experiment(
    domain: str | None = None,
    environment: str | Environment | None = None,
    config: str | Path | None = None,
    root: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> Experiment:
    folder = Path(root) if root else None
    if config and (domain or environment):
        raise InputError("Give a config, or a domain and an environment, but not both.")
    if config:
        settings = load_config(config, overrides, folder)
    else:
        name = domain or BENCHMARK["demo"][0]
        name = BENCHMARK["pydial"].get(name, name)
        settings = environment_config(environment or "env3", name, {}, folder, overrides)
    if len(settings.run.domains) > 1:
        raise InputError("The Gymnasium environment takes a config with one domain.")
    return Experiment(settings.without(PolicyChoice, CommitteeSettings), seed=0)


def _observer(domain: Domain, shopping: bool) -> tuple[Callable[[Belief], Floats], int]:
    """What makes an observation, and its length."""
    if not shopping:
        layout = layout_of(domain, {})
        return SortedFeatures(domain, {}, layout), sum(layout.values())
    features = CatalogueFeatures(domain, own=False)
    slots = range(len(features.slots))

    def observe(belief: Belief) -> Floats:
        dialogue, rows = features(belief, slots)
        return np.concatenate([dialogue, rows[:-1].ravel()]) / 4  # which brings them within 1

    return observe, len(features.layout.dialogue_names) + len(slots) * len(
        features.layout.slot_names
    )


class DialogueEnv(gymnasium.Env[Observation, np.int64]):
    """Observations are PyDial's belief vectors, and actions its summary actions.

    With shoppers, both are those of a catalogue.

    Takes a `domain` and an `environment`, by name or as an `Environment`, or else a `config`; and
    `root` and `overrides`. The turn limit *terminates* an episode, as the judge then decides.
    """

    def __init__(
        self, experiment: Experiment | None = None, render_mode: None = None, **source: Any
    ) -> None:
        experiment = experiment or _experiment(**source)
        self._simulator = experiment.simulator()
        self._phase = Phase(False, experiment.config.run.train_error)
        ((domain, *_, self._policy),) = self._simulator.domains.values()
        self._features, size = _observer(domain, self._policy.actions.mask.lists)
        self.action_names = self._policy.actions.names
        self.observation_space = gymnasium.spaces.Box(0, 1, (size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self._turns: Generator[Visit, None, list[Outcome]] | None = None
        self._mask = np.zeros(len(self.action_names), dtype=np.int8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._turns = self._simulator.turns(self._phase, int(self.np_random.integers(2**40)))
        self._visit, self._paid = next(self._turns), 0.0
        return self._observe()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action is carried out like any other."""
        if self._turns is None:
            raise gymnasium.error.ResetNeeded("The dialogue is over, or has not begun. Call reset.")
        if not 0 <= action < len(self.action_names) or action != int(action):
            raise gymnasium.error.InvalidAction(f"There is no action {action}.")
        agent, ending = self._visit.agent, {}
        agent.commit(self._policy.take(int(action), agent.belief, agent.rng))
        try:
            next(self._turns)
        except StopIteration as stop:
            self._turns, ending = None, {"is_success": stop.value[0].success}
        earned = sum(self._visit.score.rewards)
        reward, self._paid = float(earned - self._paid), earned
        observation, info = self._observe()
        return observation, reward, self._turns is None, False, info | ending

    def action_masks(self) -> NDArray[np.bool_]:
        """As sb3-contrib's MaskablePPO asks for it. `info["action_mask"]` is Gymnasium's way."""
        return self._mask.astype(bool)

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        belief = self._visit.agent.belief
        self._mask = np.zeros(len(self.action_names), dtype=np.int8)
        self._mask[self._policy.actions.allowed(belief)] = 1
        return self._features(belief).clip(0, 1).astype(np.float32), {"action_mask": self._mask}


class DialogueVectorEnv(SyncVectorEnv):
    """Many dialogues over one loaded domain. A finished one is reset by the next step."""

    def __init__(self, num_envs: int = 1, **source: Any) -> None:
        super().__init__([partial(DialogueEnv, _experiment(**source))] * num_envs)

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self.call("action_masks"))


gymnasium.register(
    "gpdial/Dialogue-v0",
    entry_point=f"{__name__}:DialogueEnv",
    vector_entry_point=f"{__name__}:DialogueVectorEnv",
)
