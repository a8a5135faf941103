"""gpdial's policies inside an unpatched PyDial.

    [policy] policytype = gpdial.adapters.pydial.Policy        (or .GenericPolicy)
    [agent] policymanager = gpdial.adapters.pydial.PolicyManager   (for committees)

PyDial builds these anew for every batch and test, so files are their only memory.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from gpdial.dialogue.acts import HELLO, Act, Move
from gpdial.dialogue.belief import Belief
from gpdial.experiment.configuration.config import make_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.options import OPTIONS
from gpdial.experiment.configuration.policies import form_committees
from gpdial.experiment.configuration.settings import Parts
from gpdial.policy import base
from gpdial.policy.saving import existing_policy, restore_policy, save_policy, saved_settings
from gpdial.support.archive import SUFFIX
from gpdial.support.errors import InputError
from gpdial.support.parts import is_class_path

from .pydial_belief import BeliefReader

_SECTIONS = ("policy", "gppolicy", "gpsarsa", "summaryacts", "goalgenerator", "policycommittee")
_TYPES = {f"{__name__}.Policy": "gp", f"{__name__}.GenericPolicy": "generic"}


class _Policies:
    """The policies that PyDial's live config asks for, loaded from its `inpolicyfile`s."""

    def __init__(self, domains: Sequence[str], *overrides: str) -> None:
        host = import_module("utils.Settings")
        self._config = host.config
        self._several = "," in host.config.get("GENERAL", "domains")
        self.rng = Random(int(host.random.randint(2**31)))
        settings = [f"GENERAL.domains={','.join(domains)}", f"GENERAL.root={host.root or ''}"]
        settings.append(
            f"exec_config.dbprefix={host.config.get('exec_config', 'dbprefix', fallback='')}"
        )
        for domain in domains:
            if not self.option("gppolicy", domain, "kernel"):
                saved = existing_policy(self._path(domain, "inpolicyfile"))
                kernel = saved_settings(saved).kernel if saved else "structured"
                settings.append(f"gppolicy_{domain}.kernel={kernel}")
        for section in sorted(host.config.sections()):  # a plain section before its domains'
            if (plain := section.partition("_")[0]) in _SECTIONS:
                settings += [
                    f"{section}.{name}={_TYPES.get(value, value)}"
                    for name, value in host.config.items(section)
                    if name in OPTIONS[plain]
                    and OPTIONS[plain][name].settings is not Parts
                    and value
                ]
            elif is_class_path(section):
                settings += [f"{section}.{k}={value}" for k, value in host.config.items(section)]
        config = make_config("PyDial's config", [*settings, *overrides])
        self.experiment = Experiment(config, seed=0, own_test_scale=True)
        for key, policy in self.experiment.learners.items():
            self._load(policy, self.experiment.file_keys[key])

    def option(self, section: str, domain: str, name: str) -> str:
        plain = self._config.get(section, name, fallback="")
        return str(self._config.get(f"{section}_{domain}", name, fallback=plain))

    def flag(self, domain: str, name: str) -> bool:
        return bool(self._config.BOOLEAN_STATES.get(self.option("policy", domain, name).lower()))

    def save(self) -> None:
        for policy in self.experiment.learners.values():
            if self.option("policy", policy.domain.name, "outpolicyfile"):
                save_policy(policy, self._path(policy.domain.name, "outpolicyfile"))

    def _load(self, policy: base.Policy, domain: str) -> None:
        path = self._path(domain, "inpolicyfile")
        named = self.option("policy", domain, "inpolicyfile")
        # Training starts from iteration 0, or under Simulate.py from any name that is not there.
        iteration = named.rpartition(".")[2]
        starting = self.flag(domain, "learning") and not (iteration.isdigit() and int(iteration))
        unnamed = named in ("", "auto") or iteration == "0"
        if saved := existing_policy(path):
            restore_policy(policy, saved)
        elif not (starting or (unnamed and self.experiment.choice(domain).type == "generic")):
            raise InputError(f"There is no policy {path}. Train one, or name it in inpolicyfile.")

    def _path(self, domain: str, option: str) -> Path:
        path = Path(self.option("policy", domain, option).removesuffix(SUFFIX) + SUFFIX)
        # With one [policy] section, PyDial gives every domain the same name.
        if self._several and domain not in path.name:
            return path.with_name(domain + path.name)
        return path


class _HostedPolicy:
    """One domain's policy, with the attributes and calls that PyDial expects."""

    def __init__(self, policies: _Policies, policy: base.Policy, learning: bool) -> None:
        self.learning = learning
        self.startwithhello = policies.flag(policy.domain.name, "startwithhello")
        self._policies, self._policy = policies, policy
        self._reader = BeliefReader(policy.domain)
        self.restart()

    def restart(self) -> None:
        self.lastSystemAction: str | None = None
        self._belief: Belief | None = None
        self._move = Move(HELLO)
        self._episode = base.Episode([], [])

    def act_on(self, state: Any) -> Any:
        if self.lastSystemAction is not None or not self.startwithhello:
            theirs = state.getDomainState(self._policy.domain.name)
            self._belief = self._reader.read(theirs, self._belief, self._move)
            decision = self._policy.decide(self._belief, self._policies.rng, self.learning)
            self._episode.decisions.append(decision)
            self._move = Move(decision.act, decision.action)
        self.lastSystemAction = _written(self._move.act)
        return import_module("utils.DiaAct").DiaAct(self.lastSystemAction)

    def record(self, reward: float) -> None:
        decisions, rewards = self._episode
        del decisions[: max(0, len(decisions) - len(rewards) - 1)]  # turn 0 is never rewarded
        rewards.append(reward)

    def finalizeRecord(self, reward: float, domain: str | None = None) -> None:
        if self._episode.rewards:
            self._episode.rewards[-1] += reward

    def train(self) -> None:
        decisions, rewards = self._episode
        if rewards:  # a domain that took no part is told to train too
            self._policy.learn(base.Episode(decisions[: len(rewards)], rewards))
        self._episode = base.Episode([], [])

    def savePolicy(self, force: bool = False) -> None:
        if self.learning:
            self._policies.save()


class Policy(_HostedPolicy):
    """A GP policy. Its kernel is the config's, or else the file's, or else `structured`."""

    _type = "gp"

    def __init__(self, domain: str, learning: bool) -> None:
        policies = _Policies(
            [domain], "policycommittee.bcm=False", f"policy.policytype={self._type}"
        )
        super().__init__(policies, policies.experiment.policies[domain], learning)


class GenericPolicy(Policy):
    _type = "generic"


class PolicyManager:
    """Takes over every domain's policy, so that gpdial's committees can decide."""

    def __init__(self) -> None:
        domains = import_module("utils.Settings").config.get("GENERAL", "domains").split(",")
        self._policies = _Policies([domain.strip() for domain in domains])
        experiment = self._policies.experiment
        self._deciders = form_committees(experiment.config, experiment.policies)
        self.domainPolicies: dict[str, Any] = {}

    def bootup(self, domain: str) -> None:
        if domain in self._deciders:
            learning = self._policies.flag(domain, "learning")
            policy = _HostedPolicy(self._policies, self._deciders[domain], learning)
        else:
            policy = import_module("policy.HDCTopicManager").HDCTopicManagerPolicy()
        self.domainPolicies[domain] = policy
        policy.restart()

    def restart(self) -> None:
        for policy in self.domainPolicies.values():
            policy.restart()

    def act_on(self, dstring: str, state: Any) -> Any:
        if dstring not in self.domainPolicies:
            self.bootup(dstring)
        return self.domainPolicies[dstring].act_on(state=state)

    def record(self, reward: float, domainString: str) -> None:
        if policy := self._hosted().get(domainString):
            policy.record(reward)

    def finalizeRecord(self, domainRewards: Mapping[str, float | None]) -> None:
        for domain, policy in self._hosted().items():
            policy.finalizeRecord(domainRewards.get(domain) or 0)

    def train(self, flags: Mapping[str, bool] | None = None) -> None:
        for domain, policy in self._hosted().items():
            if policy.learning and (flags is None or flags.get(domain)):
                policy.train()

    def savePolicy(self, force: bool = False) -> None:
        if any(policy.learning for policy in self._hosted().values()):
            self._policies.save()

    def getLastSystemAction(self, domain: str) -> str | None:
        policy = self.domainPolicies.get(domain)
        return policy.lastSystemAction if policy else None

    def _hosted(self) -> dict[str, _HostedPolicy]:
        return {
            name: policy
            for name, policy in self.domainPolicies.items()
            if isinstance(policy, _HostedPolicy)
        }


def _written(act: Act) -> str:
    """PyDial's parser knows no escapes, so a value's own double quotes are left out."""
    return str(act).replace('\\"', "").replace("\\\\", "\\")
