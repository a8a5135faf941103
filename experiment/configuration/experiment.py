"""An experiment: a config's domains, policies and simulator, put together."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from gpdial.conversation.shopping import ShopSimulator
from gpdial.dialogue.tracking.base import Tracker
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.experiment.reporting.results import Result, Tally
from gpdial.language.understanding.base import Parser
from gpdial.language.understanding.built_in import PARSERS
from gpdial.language.understanding.llm.parser import LanguageModelSettings
from gpdial.ontology.domain import Domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.policy.base import Policy
from gpdial.policy.committee.policy import CommitteeSettings
from gpdial.simulation.itinerary import ItinerarySettings
from gpdial.simulation.judge import JUDGES, Judge, RewardSettings
from gpdial.simulation.noise.channel import ChannelSettings, ErrorChannel
from gpdial.simulation.simulator import DomainSimulation, SimulationSettings, Simulator
from gpdial.simulation.users.built_in import USERS
from gpdial.simulation.users.goals import GoalSettings
from gpdial.simulation.users.habits import UserSettings
from gpdial.simulation.users.shopper import Shopper, ShopperSettings
from gpdial.support.archive import Arrays, nested, under
from gpdial.support.errors import InputError
from gpdial.support.parts import Choice, Context, Seam

from .config import Config
from .ini import PYDIAL
from .parameter_files import read_error_tables, read_habits
from .policies import build_policies, committees, form_committees
from .settings import ParameterFiles, Parts, PolicyChoice

P = TypeVar("P")
SINGLE_MODEL = "singlemodel"


class Experiment:
    """Without `own_test_scale`, tests explore as training does. PyDial has it for one domain only.

    The config's domains are read from their files, unless they are among `domains`.
    """

    def __init__(
        self,
        config: Config,
        seed: int | None = None,
        own_test_scale: bool | None = None,
        domains: Iterable[Domain] = (),
    ) -> None:
        self.config = config
        run = config.run
        self.seed = next(s for s in (seed, run.seed, secrets.randbelow(10**9)) if s is not None)
        self.settings = _simulation_settings(config)
        names = dict.fromkeys(
            [*run.domains, *(name for group in committees(config) for name in group)]
        )
        given = {domain.name: domain for domain in domains}
        self.domains = {
            n: given.get(n) or load_domain(n, config.root, config.databases) for n in names
        }
        config.check_domain_sections(self.domains)
        self.own_test_scale = (
            self.settings.single_domain if own_test_scale is None else own_test_scale
        )
        self.loaded: list[Path] = []  # the policy files that have been read
        self.policies = build_policies(config, self.domains, self.own_test_scale, self.seed)

    def choice(self, domain: str) -> PolicyChoice:
        return self.config.settings(PolicyChoice, domain)

    def parts(self, domain: str) -> Parts:
        return self.config.settings(Parts, domain)

    def make(self, seam: Seam[P], choice: Choice[P], domain: str, **offered: Any) -> P:
        """A part for one domain, with the options of its section and a seeded generator."""
        context = Context(self.seed, self.config.part_options(domain))
        return seam.make(choice, self.domains[domain], context=context, **offered)

    def tracker(self, domain: str) -> Tracker:
        return self.make(TRACKERS, self.parts(domain).tracker, domain)

    def parser(self, domain: str) -> Parser:
        llm = self.config.settings(LanguageModelSettings, domain)
        return self.make(PARSERS, self.parts(domain).parser, domain, llm=llm)

    def judge(self, domain: str) -> Judge:
        rewards = self.config.settings(RewardSettings, domain)
        return self.make(JUDGES, self.parts(domain).judge, domain, rewards=rewards)

    @cached_property
    def file_keys(self) -> dict[str, str]:
        """What the name of each policy file starts with, and the domain whose policy it holds."""
        first = next(iter(self.domains))
        if self.config.settings(CommitteeSettings).single_model:
            return {SINGLE_MODEL: first}
        if self.settings.single_domain and len(self.domains) == 1:
            return {"": first}
        return {name: name for name in self.domains}

    @property
    def learners(self) -> dict[str, Policy]:
        """The policies that have a file, by its key."""
        policies = {key: self.policies[domain] for key, domain in self.file_keys.items()}
        return {key: policy for key, policy in policies.items() if policy.learns}

    @property
    def measures(self) -> dict[str, str]:
        return {name: str(self.parts(name).judge) for name in self.domains}

    def error_rates(self, error_percent: float) -> dict[str, float]:
        """A domain's own `errorrate` beats the run's."""
        own = {name: x.channel.settings.error_percent for name, x in self.simulations.items()}
        return {name: error_percent if rate is None else rate for name, rate in own.items()}

    def results(self, tally: Tally, phase: str, trained: int, error_percent: float) -> list[Result]:
        return tally.results(phase, trained, self.error_rates(error_percent), self.seed)

    def arrays(self) -> Arrays:
        learnt = (nested(f"of-{key}", policy.arrays()) for key, policy in self.learners.items())
        return {name: array for arrays in learnt for name, array in arrays.items()}

    def restore(self, arrays: Arrays) -> None:
        for key, policy in self.learners.items():
            policy.restore(under(f"of-{key}", arrays))

    def simulator(self, testing: bool = False) -> Simulator:
        run = self.config.run
        limits = (run.test_domains, run.train_domains) if testing else (run.train_domains,)
        names = next(listed for listed in (*limits, run.domains) if listed)
        deciders = form_committees(self.config, self.policies)
        domains = {name: self.simulations[name]._replace(policy=deciders[name]) for name in names}
        shoppers = [isinstance(x.user, Shopper) for x in domains.values()]
        if any(shoppers) != all(shoppers):
            raise InputError(f"{self.config.source}: shoppers must be in every domain, or in none.")
        if all(shoppers):
            return ShopSimulator(domains, self.settings, self.seed, self.parser)
        return Simulator(domains, self.settings, self.seed)

    @cached_property
    def simulations(self) -> Mapping[str, DomainSimulation]:
        return {name: self._simulation(self.domains[name]) for name in self.config.run.domains}

    def _simulation(self, domain: Domain) -> DomainSimulation:
        config, name = self.config, domain.name
        goals, behaviour = config.settings(GoalSettings, name), user_settings(config, name)
        return DomainSimulation(
            domain,
            self.make(
                USERS,
                self.parts(name).user,
                name,
                goals=goals,
                behaviour=behaviour,
                shopper=config.settings(ShopperSettings, name),
            ),
            ErrorChannel(domain, _channel_settings(config, name)),
            self.judge(name),
            self.tracker(name),
            self.policies[name],
        )


def _simulation_settings(config: Config) -> SimulationSettings:
    settings, domains = config.settings(SimulationSettings), config.run.domains
    if settings.single_domain and len(domains) > 1:
        raise InputError(
            f"{config.source}: singledomain is True, but there are {len(domains)} domains. "
            "Set it to False."
        )
    partners: dict[str, list[list[str]]] = {}
    if settings.conditional_goals:
        for outing in PYDIAL["domains"]["outings"]:
            present = [name for name in outing if name in domains]
            for name in present:
                if len(present) > 1 or name not in partners:
                    partners[name] = [g for g in partners.get(name, []) if len(g) > 1] + [present]
    return replace(settings, itinerary=config.settings(ItinerarySettings, partners=partners))


def user_settings(config: Config, domain: str) -> UserSettings:
    files, settings = config.settings(ParameterFiles, domain), config.settings(UserSettings, domain)
    low, high = settings.lowest, settings.highest
    if files.user:
        low, high = read_habits(config.nested_file(files.user, "[usermodel] configfile"))
    stated = {
        habit: value
        for habit in ("inform_combination", "affirm_combination", "req_alts_after_ven_rec1")
        if (value := getattr(files, habit)) is not None
    }
    low, high = low._replace(**stated), high._replace(**stated)
    if files.old_style_sampling:
        low = low._replace(inform_combination=0, affirm_combination=0)
        high = high._replace(inform_combination=1, affirm_combination=1)
    return replace(settings, lowest=low, highest=high)


def _channel_settings(config: Config, domain: str) -> ChannelSettings:
    fields = config.given(ChannelSettings, domain)
    if name := config.settings(ParameterFiles, domain).errors:
        fields["tables"] = read_error_tables(config.nested_file(name, "[errormodel] configfile"))
    return config.checked(ChannelSettings, fields)
