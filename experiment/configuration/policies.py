"""From a config to each domain's policy, and to the committees that they sit on."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.ontology.abstraction import derive_aliases, read_aliases
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy, RandomPolicy
from gpdial.policy.built_in import POLICY_TYPES
from gpdial.policy.committee.policy import CommitteeSettings, PolicyCommittee
from gpdial.policy.generic import EXPLORATION
from gpdial.policy.gp_policy import GPPolicy, GPSettings
from gpdial.policy.hdc import HDCSettings
from gpdial.policy.kernels import KERNELS
from gpdial.policy.sorted.action_kernels import words_of
from gpdial.simulation.judge import RewardSettings
from gpdial.simulation.users.goals import GoalSettings
from gpdial.support.errors import InputError
from gpdial.support.files import find_file
from gpdial.support.parts import Context, is_class_path

from .config import Config
from .ini import PYDIAL
from .parameter_files import read_theta, read_word_vectors
from .settings import PolicyChoice

WORD_VECTORS = "resources/vectors-50.txt"

log = logging.getLogger(__name__)


def build_policies(
    config: Config, domains: Mapping[str, Domain], own_test_scale: bool, seed: int
) -> dict[str, Policy]:
    """Untrained policies. Without `own_test_scale` they explore in tests as in training."""
    policies = {
        name: _build(config, domain, own_test_scale, seed) for name, domain in domains.items()
    }
    if config.settings(CommitteeSettings).single_model:
        learners = [policy for policy in policies.values() if isinstance(policy, GPPolicy)]
        if len(learners) < len(policies) or len({repr(p.kernel) for p in learners}) > 1:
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
    return [tuple(dict.fromkeys(group)) for group in groups if set(group) & set(config.run.domains)]


def form_committees(config: Config, policies: Mapping[str, Policy]) -> dict[str, Policy]:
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


def _build(config: Config, domain: Domain, own_test_scale: bool, seed: int) -> Policy:
    name = domain.name
    choice = config.settings(PolicyChoice, name)
    enough = config.settings(GoalSettings, name).max_constraints + 1
    summary = config.settings(SummarySettings, name, inform_count_accepted=enough)
    if choice.type == "gp" and choice.random:
        return RandomPolicy(domain, summary)
    offered: dict[str, Any] = {}
    if choice.type == "hdc":
        offered["settings"] = config.settings(HDCSettings, name)
    elif choice.type == "generic":
        offered["settings"] = config.settings(GPSettings, name, exploration=EXPLORATION)
    elif choice.type == "gp":
        offered["settings"] = _gp_settings(config, domain, summary, own_test_scale)
    context = Context(seed, config.part_options(name))
    return POLICY_TYPES.make(choice.type, domain, summary, context=context, **offered)


def _gp_settings(
    config: Config, domain: Domain, summary: SummarySettings, own_test_scale: bool
) -> GPSettings:
    name, choice = domain.name, config.settings(PolicyChoice, domain.name)
    settings = config.settings(
        GPSettings,
        name,
        aliases=_aliases(config, domain, choice),
        prior_mean=config.settings(RewardSettings, name).success_reward / 2,
    )
    if is_class_path(settings.kernel):
        # Not the run's seed: a kernel must be the same in every run that loads its policy.
        context = Context(0, config.part_options(name))
        settings = replace(settings, kernel=KERNELS.make(settings.kernel, context=context))
    if not own_test_scale and "test_scale" not in config.given(GPSettings, name):
        settings = replace(settings, test_scale=settings.scale)
    if choice.theta_file and settings.kernel == "gausssort":
        settings = replace(
            settings, theta=read_theta(config.nested_file(choice.theta_file, "thetafile"))
        )
    if settings.action_kernel == "distributed" and (path := find_file(WORD_VECTORS, config.root)):
        words = {
            word for action in SummaryActions(domain, summary).names for word in words_of(action)
        }
        settings = replace(settings, word_vectors=read_word_vectors(path, words))
    return settings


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
