"""A bot: policies, and the language around them, shared by any number of dialogues."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias, TypeVar

from gpdial.adaptation.rating.reward_model import RewardModel
from gpdial.adaptation.users import Users
from gpdial.dialogue.tracking.base import Tracker
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.language.generation.base import Wording
from gpdial.language.generation.english import WORDINGS
from gpdial.language.understanding.base import Parser
from gpdial.language.understanding.built_in import PARSERS
from gpdial.ontology.domain import Domain
from gpdial.policy.base import Policy
from gpdial.policy.straying import Straying
from gpdial.simulation.judge import JUDGES, Judge
from gpdial.support.errors import InputError, nearest
from gpdial.support.parts import Choice, Seam
from gpdial.support.settings import instance

from .booking.ledger import Bookings
from .dialogue import Dialogue, Shared
from .pipeline import Pipeline
from .settings import BotSettings

P = TypeVar("P")
ByDomain: TypeAlias = Choice[P] | Mapping[str, Choice[P]]


class Bot:
    """Takes one policy, or one for each of several domains.

    Each other part is a short name, `module.Class`, a class or an object, or else a mapping from
    some of the domains' names to those.
    """

    def __init__(
        self,
        policies: Policy | Iterable[Policy],
        settings: BotSettings | None = None,
        users: Users | None = None,
        *,
        parser: ByDomain[Parser] | None = None,
        tracker: ByDomain[Tracker] | None = None,
        wording: ByDomain[Wording] | None = None,
        judge: ByDomain[Judge] | None = None,
        bookings: Bookings | None = None,
        reward_model: RewardModel | None = None,
    ) -> None:
        self.settings = instance(BotSettings).require("settings", settings or BotSettings())
        self.users = users and instance(Users).require("users", users)
        self.bookings = instance(Bookings).require("bookings", bookings or Bookings())
        self.reward_model = instance(RewardModel).require(
            "reward_model", reward_model or RewardModel()
        )
        listed = list(policies) if isinstance(policies, Iterable) else [policies]
        domains = {instance(Policy).require("policy", x).domain.name: x.domain for x in listed}
        if not listed or len(domains) < len(listed):
            raise InputError("A bot needs exactly one policy for each of its domains.")
        if rate := self.settings.random_actions:
            if any(policy.learns for policy in listed):
                raise InputError("Random actions are for rules. A GP explores when it learns.")
            listed = [Straying(policy, rate) for policy in listed]
        parsers = _by_domain(PARSERS, parser, "rules", domains)
        trackers = _by_domain(TRACKERS, tracker, "corrective", domains)
        wordings = _by_domain(WORDINGS, wording, "BasicSemO", domains)
        judges = _by_domain(JUDGES, judge, "objective", domains)
        self.pipelines = {
            name: Pipeline(
                domain,
                partial(PARSERS.make, parsers[name], domain),
                TRACKERS.make(trackers[name], domain).for_people(self.settings.manners),
                policy.masked_by(policy.mask_for_people) if self.settings.manners else policy,
                WORDINGS.make(wordings[name], domain),
                JUDGES.make(judges[name], domain),
            )
            for (name, domain), policy in zip(domains.items(), listed)
        }

    def open(
        self, seed: int | None = None, learning: bool = False, user: str | None = None
    ) -> Dialogue:
        """A new dialogue. With `learning` the policy explores, and learns from the outcome.

        With `user`, it is that user's own policy that decides and learns.
        """
        return Dialogue(self._shared(), seed, learning, user)

    def resume(self, state: str | Mapping[str, Any]) -> Dialogue:
        """The dialogue that `to_json`, or `state`, was taken from."""
        return Dialogue.restored(self._shared(), state)

    def warm_up(self, estimates: bool = False) -> None:
        """Build the parsers and tables now, so that the first reply is as quick as the rest."""
        for name, pipeline in self.pipelines.items():
            pipeline.lexicon.spot("")
            for slot in pipeline.domain.values:
                pipeline.domain.codes(slot)
            for column in pipeline.domain.table.columns.values():
                column.prepare()
            self.open(0).hear([("inform()", 1.0)], name).as_dict(details=estimates)

    def _shared(self) -> Shared:
        return Shared(self.pipelines, self.settings, self.bookings, self.users, self.reward_model)


def _by_domain(
    seam: Seam[P], given: ByDomain[P] | None, default: str, domains: Mapping[str, Domain]
) -> dict[str, Choice[P]]:
    noun = seam.base.__name__.lower()
    if not isinstance(given, Mapping):
        given = dict.fromkeys(domains, default if given is None else given)
    for name in given:
        if name not in domains:
            raise InputError(f"The bot has no domain {name} for a {noun}. {nearest(name, domains)}")
    return {name: seam.rule.require(noun, given.get(name, default)) for name in domains}
