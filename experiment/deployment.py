"""A bot from a config, and saving what it learns from people."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gpdial.conversation.bot import Bot, BotSettings
from gpdial.conversation.voice import TOPIC_MANAGER
from gpdial.language.generation.templates import Templates
from gpdial.policy.saving import save_policy
from gpdial.simulation.judge import RewardSettings
from gpdial.support.archive import SUFFIX, read_about
from gpdial.support.errors import InputError
from gpdial.support.files import find_file

from .configuration.config import Config, make_config
from .configuration.experiment import Experiment
from .configuration.policies import seat_committees
from .configuration.settings import Speech
from .runs.loading import find_run, load_configured, load_saved
from .runs.naming import Names

STOCK_TEMPLATES = "semo/templates/"

log = logging.getLogger(__name__)


def domains_config(
    domains: Sequence[str], root: Path | None = None, overrides: Iterable[str] = ()
) -> Config:
    """What `--domain` stands for."""
    settings = [
        f"GENERAL.domains={','.join(domains)}",
        f"GENERAL.singledomain={len(set(domains)) == 1}",
        f"GENERAL.root={root or ''}",
        "policy.policytype=generic",
        "policy.belieftype=corrective",
    ]
    return make_config("+".join(dict.fromkeys(domains)), [*settings, *overrides])


class Deployment:
    """A config's newest policies, or those of `trainsourceiteration`, ready to talk."""

    def __init__(self, config: Config, seed: int | None = None) -> None:
        self.experiment = experiment = Experiment(config, seed, own_test_scale=True)
        self.names = Names(experiment, seed)
        if experiment.learners:
            self.names = find_run(self.names)
        if config.run.source_iteration:
            self.trained = load_saved(self.names, config.run.source_iteration)
        else:
            self.trained = load_configured(self.names, untrained=True)
        deciders = seat_committees(config, experiment.policies)
        self.bot = Bot([deciders[name] for name in config.run.domains], _bot_settings(experiment))
        self._iteration = 0
        self._outcomes: dict[str, int] = {}
        for path in experiment.loaded:
            if path.suffix == SUFFIX:
                self._outcomes |= read_about(path, "policy").get("outcomes", {})

    def check_can_learn(self) -> None:
        if not self.experiment.learners:
            raise InputError(
                "Rules cannot learn. Leave out --learn, or add --set policy.policytype=generic."
            )

    def outcomes_learnt(self, store: str) -> int:
        """How many of a server's stored outcomes the loaded policies already hold."""
        return self._outcomes.get(store, 0)

    def save(self, dialogues: int, outcomes: Mapping[str, int] | None = None) -> list[Path]:
        """Count more dialogues learnt from, and save as one new iteration for this whole run."""
        experiment, names = self.experiment, self.names
        if not self._iteration:
            saved = [
                iteration for key in experiment.learners for iteration in names.iterations(key)
            ]
            self._iteration = max(saved, default=0) + 1
        self._outcomes |= outcomes or {}
        paths = [names.policy(key, self._iteration) for key in experiment.learners]
        for path, policy in zip(paths, experiment.learners.values()):
            depth = experiment.choice(policy.domain.name).priors
            save_policy(
                policy,
                path,
                dialogues=self.trained + dialogues,
                priors=depth,
                outcomes=self._outcomes,
            )
        self.trained += dialogues
        return paths


def _bot_settings(experiment: Experiment) -> BotSettings:
    config, simulated = experiment.config, experiment.settings
    wordings = {
        name: config.settings(Speech, name) for name in (*config.run.domains, TOPIC_MANAGER)
    }
    templates, absent = {}, []
    for name, wording in wordings.items():
        file = wording.template_file
        if file.startswith(STOCK_TEMPLATES) and not find_file(file, config.root):
            absent.append(file)
        elif file:
            templates[name] = Templates(config.nested_file(file, "templatefile"))
    if absent:
        log.warning(
            "PyDial's templates are not here (%s): using gpdial's own wording.", STOCK_TEMPLATES
        )
    settings = BotSettings(
        topic_tracker=wordings[TOPIC_MANAGER].topic_tracker,
        conditional_beliefs=simulated.conditional_beliefs,
        trackers={name: experiment.choice(name).tracker for name in config.run.domains},
        rewards={name: config.settings(RewardSettings, name) for name in config.run.domains},
        templates=templates,
        passthrough=frozenset(
            name for name, x in wordings.items() if x.generator == "PassthroughSemO"
        ),
    )
    if config.states("agent", "maxturns"):
        settings = replace(settings, max_turns=simulated.max_turns)
    return (
        replace(settings, manners=simulated.manners)
        if config.states("agent", "manners")
        else settings
    )
