"""A bot from a config, and saving what it learns from people."""

import logging
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from gpdial.adaptation.rating.reward_model import RewardModel
from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.settings import BotSettings
from gpdial.language.generation.english import WORDINGS
from gpdial.language.generation.templates import Templates
from gpdial.ontology.domain import Domain
from gpdial.policy.catalogue.learner import CatalogueLearner
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.saving import restore_policy, save_policy
from gpdial.simulation.simulator import SimulationSettings
from gpdial.support.archive import SUFFIX, read_about
from gpdial.support.errors import InputError
from gpdial.support.files import find_file, replacing
from gpdial.support.formats import POLICY
from gpdial.support.settings import rules_of

from .configuration.config import Config, Presets, make_config
from .configuration.experiment import SINGLE_MODEL, Experiment
from .configuration.policies import form_committees
from .configuration.settings import ParameterFiles, Parts, PolicyChoice, RunSettings
from .runs.loading import find_run, load_configured, load_saved
from .runs.naming import RunFiles

TOPIC_MANAGER = "topicmanager"  # PyDial's name for the part of a dialogue before any domain
STOCK_TEMPLATES = "semo/templates/"
REWARDS = "reward model"

Snapshot = Mapping[str, bytes]  # the content of each policy's file by its key, and of REWARDS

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

    def __init__(
        self,
        config: Config,
        seed: int | None = None,
        domains: Iterable[Domain] = (),
        training: bool = False,
    ) -> None:
        self.experiment = experiment = Experiment(config, seed, True, domains)
        self.files = RunFiles(experiment, seed)
        if experiment.learners:
            self.files = find_run(self.files)
        if config.run.source_iteration:
            self.trained = load_saved(self.files, config.run.source_iteration)
        else:
            self.trained = load_configured(self.files, untrained=True, warn=not training)
        self.bot = _make_bot(experiment)
        self._iteration = 0
        self._outcomes: dict[str, int] = {}  # by a store's id, the last outcome that was learnt
        for path in experiment.loaded:
            if path.suffix == SUFFIX:
                self._outcomes |= read_about(path, POLICY).get("outcomes", {})
            numbered = re.search(r"\.(\d+)$", path.stem)
            if numbered and (model := self.files.reward_model(int(numbered[1]))).is_file():
                self.bot.reward_model = RewardModel.load(model)

    def check_can_learn(self) -> None:
        if not self.experiment.learners:
            raise InputError(
                "Rules cannot learn. Leave out --learn, or add --set policy.policytype=generic."
            )

    def outcomes_learnt(self, store: str) -> int:
        """How many of a server's stored outcomes the loaded policies already hold."""
        return self._outcomes.get(store, 0)

    def learn(self, dialogue: Dialogue, rating: bool | None) -> float | None:
        """End a past dialogue and learn from it. Gives its chance of success, if it has one."""
        if not dialogue.turns or (rating is None and not dialogue.is_judged):
            return None
        dialogue.success = rating
        verdict = dialogue.verdict.success  # before the reward model learns from this rating
        dialogue.end(rating)
        self.trained += 1
        return verdict

    def add_catalogues(self) -> None:
        """Let each structured policy that has learnt nothing yet learn a catalogue's actions."""
        for policy in self.experiment.learners.values():
            if self.trained or not isinstance(policy, GPPolicy) or policy.catalogue:
                continue
            if policy.settings.kernel == "structured":
                policy.take_catalogue(CatalogueLearner(policy.domain, policy.settings))
        model, self.bot = self.bot.reward_model, _make_bot(self.experiment)
        self.bot.reward_model = model

    def catch_up(self) -> None:
        """Fit now to the dialogues that are waiting for a refit."""
        for pipeline in self.bot.pipelines.values():
            if isinstance(pipeline.policy, GPPolicy):
                pipeline.policy.catch_up()

    def snapshot(self, outcomes: Mapping[str, int] | None = None) -> Snapshot:
        """All that has been learnt."""
        experiment, noted = self.experiment, self._outcomes | dict(outcomes or {})
        with _scratch_file() as path:
            self.bot.reward_model.save(path)
            contents = {REWARDS: path.read_bytes()}
            for key, policy in experiment.learners.items():
                depth = experiment.choice(policy.domain.name).priors
                save_policy(policy, path, dialogues=self.trained, priors=depth, outcomes=noted)
                contents[key] = path.read_bytes()
        return contents

    def restore(self, snapshot: Snapshot) -> None:
        with _scratch_file() as path:
            for key, policy in self.experiment.learners.items():
                path.write_bytes(snapshot[key])
                self.trained = restore_policy(policy, path, any_domain=key == SINGLE_MODEL)
            path.write_bytes(snapshot[REWARDS])
            self.bot.reward_model = RewardModel.load(path)

    def save(self, snapshot: Snapshot) -> list[Path]:
        """As a new iteration, which later calls replace while it is the newest."""
        keys, files = self.experiment.learners, self.files
        newest = max((x for key in keys for x in files.iterations(key)), default=0)
        if not self._iteration or newest > self._iteration:
            self._iteration = newest + 1
        paths = {key: files.policy(key, self._iteration) for key in keys}
        for key, path in ({REWARDS: files.reward_model(self._iteration)} | paths).items():
            with replacing(path) as file:
                file.write(snapshot[key])
        return list(paths.values())


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder) / "the stored version"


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
