"""A bot from a config, and saving what it learns from people."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

from gpdial.conversation.bot import Bot
from gpdial.conversation.settings import BotSettings
from gpdial.language.generation.english import WORDINGS
from gpdial.language.generation.templates import Templates
from gpdial.policy.saving import save_policy
from gpdial.simulation.simulator import SimulationSettings
from gpdial.support.archive import SUFFIX, read_about
from gpdial.support.errors import InputError
from gpdial.support.files import find_file
from gpdial.support.formats import POLICY
from gpdial.support.settings import rules_of

from .configuration.config import Config, Presets, make_config
from .configuration.experiment import Experiment
from .configuration.policies import form_committees
from .configuration.settings import ParameterFiles, Parts, PolicyChoice, RunSettings
from .runs.loading import find_run, load_configured, load_saved
from .runs.naming import RunFiles

TOPIC_MANAGER = "topicmanager"  # PyDial's name for the part of a dialogue before any domain
STOCK_TEMPLATES = "semo/templates/"

log = logging.getLogger(__name__)


def domains_config(
    domains: Sequence[str], root: Path | None = None, overrides: Sequence[str] = ()
) -> Config:
    """What `--domain` stands for."""
    names = tuple(dict.fromkeys(domains))
    presets: Presets = {
        RunSettings: {"domains": names, "root": str(root or "")},
        SimulationSettings: {"single_domain": len(names) == 1},
        PolicyChoice: {"type": "generic"},
        Parts: {"tracker": "corrective"},
    }
    return make_config("+".join(names), overrides, presets)


class Deployment:
    """A config's newest policies, or those of `trainsourceiteration`, ready to talk."""

    def __init__(self, config: Config, seed: int | None = None) -> None:
        self.experiment = experiment = Experiment(config, seed, own_test_scale=True)
        self.files = RunFiles(experiment, seed)
        if experiment.learners:
            self.files = find_run(self.files)
        if config.run.source_iteration:
            self.trained = load_saved(self.files, config.run.source_iteration)
        else:
            self.trained = load_configured(self.files, untrained=True)
        self.bot = _make_bot(experiment)
        self._iteration = 0
        self._outcomes: dict[str, int] = {}
        for path in experiment.loaded:
            if path.suffix == SUFFIX:
                self._outcomes |= read_about(path, POLICY).get("outcomes", {})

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
        experiment, files = self.experiment, self.files
        if not self._iteration:
            saved = [
                iteration for key in experiment.learners for iteration in files.iterations(key)
            ]
            self._iteration = max(saved, default=0) + 1
        self._outcomes |= outcomes or {}
        paths = [files.policy(key, self._iteration) for key in experiment.learners]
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


def _make_bot(experiment: Experiment) -> Bot:
    config, names = experiment.config, experiment.config.run.domains
    deciders = form_committees(config, experiment.policies)
    # A bot has its own defaults for the options that it shares with a simulation.
    shared = config.given(SimulationSettings).items()
    settings = config.settings(
        BotSettings,
        topic_templates=_templates(config, TOPIC_MANAGER),
        **{field: value for field, value in shared if field in rules_of(BotSettings)},
    )
    return Bot(
        [deciders[name] for name in names],
        settings,
        parser={x: experiment.parser(x) for x in names},
        tracker={x: experiment.tracker(x) for x in names},
        wording={
            x: experiment.make(
                WORDINGS, experiment.parts(x).wording, x, templates=_templates(config, x)
            )
            for x in names
        },
        judge={x: experiment.judge(x) for x in names},
    )


def _templates(config: Config, domain: str) -> Templates | None:
    file = config.settings(ParameterFiles, domain).templates
    if file.startswith(STOCK_TEMPLATES) and not find_file(file, config.root):
        log.warning(
            "PyDial's templates are not here (%s): using gpdial's own wording.", STOCK_TEMPLATES
        )
        return None
    return Templates(config.nested_file(file, "templatefile")) if file else None
