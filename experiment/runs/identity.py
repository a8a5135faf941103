"""The digest by which a stopped run, or a benchmark's finished one, is known again.

Stored files carry it, so the text that is digested stays the same for the same settings.
"""

import hashlib
import inspect
from dataclasses import replace
from pathlib import Path

from gpdial.experiment.configuration.config import Config
from gpdial.experiment.configuration.experiment import Experiment, user_settings
from gpdial.experiment.configuration.settings import Parts, PolicyChoice
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy
from gpdial.policy.committee.policy import CommitteeSettings
from gpdial.policy.gp_policy import GPSettings
from gpdial.policy.learner import EVEN_LEARNER
from gpdial.simulation.judge import RewardSettings
from gpdial.simulation.users.goals import GoalSettings
from gpdial.simulation.users.shopper import Shopper
from gpdial.support.parts import import_class, is_class_path
from gpdial.support.sources import digest_of, files_behind

RESULTS_SINCE = "0.1.0"  # the last release in which a seed's results changed
MASKS_SINCE = "0.2.0"  # the same under manners, or with few slots to ask and some never asked
_LATER_HABITS = ", leaves_quietly=0.0, settles=0.0, population=''"  # at these, no result changes
# The structured learner's editions. The second had more settings, and the third refits less often.
LEARNERS = 3, 2, 1


def identity(experiment: Experiment, *more: object, learner: int = LEARNERS[0]) -> str:
    """A digest of all but the seed that the results depend on."""
    config, run = experiment.config, experiment.config.run
    settings = RESULTS_SINCE, experiment.settings, config.settings(CommitteeSettings), *more
    texts = [*map(repr, (*settings, run.train_domains, run.test_domains))]
    for name, policy in experiment.policies.items():
        choice = replace(experiment.choice(name), directory="", in_file="", out_file="")
        tracker = f", tracker={experiment.parts(name).tracker!r}, "
        texts += [
            repr(name),
            repr(policy.domain.fingerprint),
            repr(choice).replace(", ", tracker, 1),
        ]
        texts += [repr(policy.actions.settings), _settings_text(policy, learner)]
        texts += _own_parts(config, name)
    for name, simulation in experiment.simulations.items():
        measure = f"(measure={experiment.parts(name).judge!r}, "
        texts += [repr(config.settings(GoalSettings, name)), repr(user_settings(config, name))]
        texts.append(repr(simulation.channel.settings))
        if isinstance(simulation.user, Shopper):
            texts.append(repr(simulation.user.settings).replace(_LATER_HABITS, ""))
        texts.append(repr(config.settings(RewardSettings, name)).replace("(", measure, 1))
    if experiment.settings.manners or any(map(_has_unasked_slots, experiment.domains.values())):
        texts.append(repr(MASKS_SINCE))
    return hashlib.sha256(f"[{', '.join(texts)}]".encode()).hexdigest()[:16]


def _settings_text(policy: Policy, learner: int) -> str:
    settings = getattr(policy, "settings", None)
    if not isinstance(settings, GPSettings):
        return repr(settings)
    if learner == 1 or settings.kernel != "structured":
        later = "".join(f", {name}={getattr(settings, name)!r}" for name in EVEN_LEARNER)
        return repr(settings).replace(later, "")
    return repr(settings if learner == 2 else (settings, learner))


def _has_unasked_slots(domain: Domain) -> bool:
    return len(domain.constraint_slots) < min(4, len(domain.values) - 1)


def _own_parts(config: Config, domain: str) -> list[str]:
    """The source of each part that is not built in, the files behind it, and its options."""
    parts, options = config.settings(Parts, domain), config.part_options(domain)
    policy = config.settings(PolicyChoice, domain).type
    kernel = config.settings(GPSettings, domain).kernel
    texts = [repr(parts.user)] if is_class_path(parts.user) else []
    for path in map(
        str, filter(is_class_path, (policy, kernel, parts.tracker, parts.user, parts.judge))
    ):
        own = Path(inspect.getfile(import_class(path)))
        texts.append(repr(own.read_bytes()))
        behind = files_behind(path.rpartition(".")[0], options.get(path, {}).values())
        texts += [digest_of(file) for file in behind if not file.samefile(own)]
        if options.get(path):
            texts.append(repr(options[path]))
    return texts
