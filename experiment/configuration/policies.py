"""From a config to each domain's policy, and to the committees that they sit on."""

import importlib
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from gpdial.dialogue.actions.summary import SummaryActions, SummarySettings
from gpdial.ontology.abstraction import derive_aliases, read_aliases
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy, RandomPolicy
from gpdial.policy.committee.policy import CommitteeSettings, PolicyCommittee
from gpdial.policy.generic import EXPLORATION, generic_policy
from gpdial.policy.gp_policy import GPPolicy
from gpdial.policy.gp_settings import GPSettings
from gpdial.policy.hdc import HDCPolicy, HDCSettings
from gpdial.policy.sorted.action_kernels import words_of
from gpdial.simulation.judge import RewardSettings
from gpdial.simulation.users.goals import GoalSettings
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import find_file

from .config import PYDIAL, Config, log
from .parameter_files import read_theta, read_word_vectors
from .settings import PolicyChoice

WORD_VECTORS = "resources/vectors-50.txt"


def build_policies(
    config: Config, domains: Mapping[str, Domain], own_test_scale: bool
) -> dict[str, Policy]:
    """Untrained policies. Without `own_test_scale` they explore in tests as in training."""
    policies = {name: _build(config, domain, own_test_scale) for name, domain in domains.items()}
    if config.settings(CommitteeSettings).single_model:
        learners = [policy for policy in policies.values() if isinstance(policy, GPPolicy)]
        if len(learners) < len(policies) or len({p.settings.kernel for p in learners}) > 1:
            raise InputError(
                f"{config.source}: singlemodel needs a GP of one kernel in every domain."
            )
        widest = max(learners, key=lambda policy: len(policy.actions))
        for policy in learners:
            policy.learner = widest.learner
    return policies


def committees(config: Config) -> list[tuple[str, ...]]:
    """The committees on which one of the config's domains sits."""
    settings = config.settings(CommitteeSettings)
    if not settings.enabled or settings.single_model:
        return []
    if settings.type is None or (settings.type == "configset" and not settings.members):
        raise InputError(
            f"{config.source}: bcm needs [policycommittee] pctype = configset with its members "
            "in configsetcommittee, or pctype = hdc."
        )
    groups = [settings.members] if settings.type == "configset" else PYDIAL["domains"]["committees"]
    return [tuple(group) for group in groups if set(group) & set(config.run.domains)]


def seat_committees(config: Config, policies: Mapping[str, Policy]) -> dict[str, Policy]:
    """What decides in each domain: its committee, or else its own policy."""
    deciders = dict(policies)
    for group in committees(config):
        members = {name: p for name in group if isinstance(p := policies[name], GPPolicy)}
        for name in group:
            if name in members:
                settings = config.settings(CommitteeSettings)
                deciders[name] = PolicyCommittee(members[name], list(members.values()), settings)
            elif name in config.run.domains:
                raise InputError(
                    f"{config.source}: {name} sits on a committee, so its policytype must be gp."
                )
            else:
                log.warning("%s is left off its committee, as its policy is not a GP.", name)
    return deciders


def _build(config: Config, domain: Domain, own_test_scale: bool) -> Policy:
    name = domain.name
    choice = config.settings(PolicyChoice, name)
    enough = config.settings(GoalSettings, name).max_constraints + 1
    summary = config.settings(SummarySettings, name, inform_count_accepted=enough)
    if choice.type == "hdc":
        return HDCPolicy(domain, summary, config.settings(HDCSettings, name))
    if choice.type == "generic":
        return generic_policy(
            domain, summary, config.settings(GPSettings, name, exploration=EXPLORATION)
        )
    if choice.type != "gp":
        return _import_policy(choice.type)(domain, summary)
    if choice.random:
        return RandomPolicy(domain, summary)
    hope = config.settings(RewardSettings, name).success_reward / 2
    settings = config.settings(
        GPSettings, name, aliases=_aliases(config, domain, choice), prior_mean=hope
    )
    if not own_test_scale and not config.states("gpsarsa", "testscale", name):
        settings = replace(settings, test_scale=settings.scale)
    if choice.theta_file and settings.kernel == "gausssort":
        settings = replace(
            settings, theta=read_theta(config.nested_file(choice.theta_file, "thetafile"))
        )
    if settings.kernel == "structured" and settings.action_kernel != "delta":
        raise InputError(
            f"{config.source}: the structured kernel ties actions itself. Remove actionkerneltype."
        )
    if settings.action_kernel == "distributed" and (path := find_file(WORD_VECTORS, config.root)):
        words = {
            word for action in SummaryActions(domain, summary).names for word in words_of(action)
        }
        settings = replace(settings, word_vectors=read_word_vectors(path, words))
    return GPPolicy(domain, summary, settings)


def _aliases(config: Config, domain: Domain, choice: PolicyChoice) -> dict[str, str]:
    shares = config.settings(CommitteeSettings).single_model or any(
        domain.name in group for group in committees(config)
    )
    if not (shares or choice.abstract or choice.unabstract):
        return {}
    if choice.abstraction_file:
        return read_aliases(
            config.nested_file(choice.abstraction_file, "slotabstractionfile"), domain
        )
    stock = find_file(f"policy/slot_abstractions/{domain.name}.json", config.root)
    return read_aliases(stock, domain) if stock else derive_aliases(domain)


def _import_policy(path: str) -> type[Policy]:
    module_name, _, class_name = path.rpartition(".")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # a console script leaves the working folder out
    try:
        module = importlib.import_module(module_name)
    except (ImportError, SyntaxError) as error:
        raise InputError(
            f"policytype = {path}: cannot import {module_name} from the working folder or "
            f"Python's path: {error}."
        ) from None
    classes = {
        k: v for k, v in vars(module).items() if isinstance(v, type) and issubclass(v, Policy)
    }
    if class_name not in classes:
        mend = nearest(class_name, classes) if classes else ""
        raise InputError(f"policytype = {path} is not a subclass of gpdial.Policy. {mend}".strip())
    if classes[class_name].__abstractmethods__:
        raise InputError(f"policytype = {path} needs a method decide(belief, rng, explore).")
    return classes[class_name]
