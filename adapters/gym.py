"""The simulator as a Gymnasium environment. Importing this registers `gpdial/Dialogue-v0`."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import TimeLimit
from numpy.typing import NDArray

from gpdial.dialogue.acts import Act
from gpdial.dialogue.belief import Belief
from gpdial.experiment.benchmark.environments import Environment
from gpdial.experiment.benchmark.tasks import BENCHMARK, environment_config
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.settings import PolicyChoice
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Decision
from gpdial.policy.catalogue.features import CatalogueFeatures
from gpdial.policy.committee.policy import CommitteeSettings
from gpdial.policy.gp.regression import Floats
from gpdial.policy.sorted.features import SortedFeatures, layout_of
from gpdial.simulation.simulator import Exchange, Outcome, Phase, Visit
from gpdial.support.errors import InputError

Observation = NDArray[np.float32]
REPEAT = Act("repeat")


def _experiment(
    domain: str | Sequence[str] | None = None,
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
        given = domain.split(",") if isinstance(domain, str) else domain
        names = [
            BENCHMARK["pydial"].get(x.strip(), x.strip()) for x in given or BENCHMARK["demo"][:1]
        ]
        settings = environment_config(environment or "env3", names, {}, folder, overrides)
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

    names = features.layout
    return observe, len(names.dialogue_names) + len(slots) * len(names.slot_names)


class _Part(NamedTuple):
    """One domain's share of the observations and actions."""

    observe: Callable[[Belief], Floats]
    place: slice  # in an observation
    actions: list[int]  # the environment's number for each of its own


class DialogueEnv(gymnasium.Env[Observation, np.int64]):
    """Observations are PyDial's belief vectors, and actions its summary actions.

    With shoppers, both are those of a catalogue. With several domains, an observation says which
    is being spoken of, and has a block for each; actions of the same name are one action.

    Takes a `domain` and an `environment`, by name or as an `Environment`, or else a `config`; and
    `root` and `overrides`. The turn limit *terminates* an episode, as the judge then decides.
    """

    metadata = {"render_modes": ["ansi", "human"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's)

    def __init__(
        self, experiment: Experiment | None = None, render_mode: str | None = None, **source: Any
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"A dialogue is text: render it as ansi or human, not {render_mode}.")
        experiment = experiment or _experiment(**source)
        self.render_mode, self._simulator = render_mode, experiment.simulator()
        self._phase = Phase(False, experiment.config.run.train_error)
        domains = self._simulator.domains
        self.domain_names = list(domains)
        names = (name for own in domains.values() for name in own.policy.actions.names)
        self.action_names = list(dict.fromkeys(names))
        self._parts, size = {}, len(domains) if len(domains) > 1 else 0
        for name, own in domains.items():
            observe, length = _observer(own.domain, own.policy.actions.mask.lists)
            numbers = list(map(self.action_names.index, own.policy.actions.names))
            self._parts[name] = _Part(observe, slice(size, size + length), numbers)
            size += length
        self._size = size
        self.observation_space = gymnasium.spaces.Box(0, 1, (size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))
        self._turns: Generator[Visit, None, list[Outcome]] | None = None
        self._mask = np.zeros(len(self.action_names), dtype=np.int8)
        self._transcript: list[Exchange] = []

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._transcript, index = [], int(self.np_random.integers(2**40))
        kept = self._transcript if self.render_mode else None
        self._turns = self._simulator.turns(self._phase, index, kept)
        self._visits, self._paid = [next(self._turns)], 0.0
        return self._observe()

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action is carried out. One that the domain lacks asks the user to repeat."""
        if self._turns is None:
            raise gymnasium.error.ResetNeeded("The dialogue is over, or has not begun. Call reset.")
        if not 0 <= action < len(self.action_names) or action != int(action):
            raise gymnasium.error.InvalidAction(f"There is no action {action}.")
        agent, name, ending = self._visits[-1].agent, self.action_names[int(action)], {}
        own = name in agent.policy.actions.names
        agent.commit(agent.policy.take(name, agent.belief, agent.rng) if own else Decision(REPEAT))
        try:
            if (visit := next(self._turns)).score is not self._visits[-1].score:
                self._visits.append(visit)
        except StopIteration as stop:
            self._turns, ending = None, {"is_success": all(x.success for x in stop.value)}
        earned = sum(sum(visit.score.rewards) for visit in self._visits)
        reward, self._paid = float(earned - self._paid), earned
        if self.render_mode == "human":
            print(_written(self._transcript[-1]))
        observation, info = self._observe()
        return observation, reward, self._turns is None, False, info | ending

    def render(self) -> str | None:
        """The turns so far."""
        return "\n".join(map(_written, self._transcript)) if self.render_mode == "ansi" else None

    def action_masks(self) -> NDArray[np.bool_]:
        """As sb3-contrib's MaskablePPO asks for it. `info["action_mask"]` is Gymnasium's way."""
        return self._mask.astype(bool)

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        agent = self._visits[-1].agent
        belief, name = agent.belief, agent.belief.domain.name
        part, observation = self._parts[name], np.zeros(self._size, np.float32)
        observation[self.domain_names.index(name)] = 1  # a lone domain's block covers this
        observation[part.place] = part.observe(belief).clip(0, 1)
        self._mask = np.zeros(len(self.action_names), dtype=np.int8)
        self._mask[[part.actions[x] for x in agent.policy.actions.allowed(belief)]] = 1
        return observation, {"action_mask": self._mask}


def _written(turn: Exchange) -> str:
    return f"User: {turn.user_act}" + (f"\nSystem: {turn.reply}" if turn.reply else "")


class DialogueVectorEnv(SyncVectorEnv):
    """Many dialogues over domains loaded once. A finished one is reset by the next step."""

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **source: Any,
    ) -> None:
        experiment = _experiment(**source)

        def make() -> gymnasium.Env[Observation, np.int64]:
            env = DialogueEnv(experiment, render_mode)
            return TimeLimit(env, max_episode_steps) if max_episode_steps else env

        super().__init__([make] * num_envs)

    def action_masks(self) -> NDArray[np.bool_]:
        return np.array(self.call("action_masks"))


gymnasium.register(
    "gpdial/Dialogue-v0",
    entry_point=f"{__name__}:DialogueEnv",
    vector_entry_point=f"{__name__}:DialogueVectorEnv",
)
