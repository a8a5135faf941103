"""A bot: policies, and the language around them, shared by any number of dialogues."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gpdial.adaptation.slot_filling import structured_part
from gpdial.adaptation.users import Users
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.language.generation.english import Replies
from gpdial.language.generation.templates import Templates
from gpdial.language.understanding.parser import Parser
from gpdial.policy.base import Policy
from gpdial.simulation.judge import RewardSettings
from gpdial.support.errors import InputError, nearest

from .dialogue import Dialogue


@dataclass(frozen=True)
class BotSettings:
    max_turns: int = 100  # per domain in the dialogue
    manners: bool = True
    topic_tracker: str = "keyword"
    conditional_beliefs: bool = False
    trackers: Mapping[str, str] = field(default_factory=dict)  # by domain; else `corrective`
    rewards: Mapping[str, RewardSettings] = field(default_factory=dict)
    templates: Mapping[str, Templates] = field(default_factory=dict)
    passthrough: frozenset[str] = frozenset()  # domains that reply with the act itself


class Desk:
    """All that a bot has for one domain."""

    def __init__(self, policy: Policy, settings: BotSettings) -> None:
        self.policy, self.domain = policy, policy.domain
        tracker = settings.trackers.get(self.domain.name, "corrective")
        if tracker not in TRACKERS:
            raise InputError(f"There is no tracker {tracker}. {nearest(tracker, TRACKERS)}")
        self.tracker = TRACKERS[tracker](self.domain)
        self.rewards = settings.rewards.get(self.domain.name, RewardSettings())
        self.replies = Replies(self.domain)

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.domain)


class Bot:
    """Takes one policy, or one for each of several domains."""

    def __init__(
        self,
        policies: Policy | Iterable[Policy],
        settings: BotSettings | None = None,
        users: Users | None = None,
    ) -> None:
        self.users = users
        self.settings = settings or BotSettings()
        listed = [policies] if isinstance(policies, Policy) else list(policies)
        self.desks = {policy.domain.name: Desk(policy, self.settings) for policy in listed}
        if not listed or len(self.desks) < len(listed):
            raise InputError("A bot needs exactly one policy for each of its domains.")

    def open(
        self, seed: int | None = None, learning: bool = False, user: str | None = None
    ) -> Dialogue:
        """A new dialogue. With `learning` the policy explores, and learns from the outcome.

        With `user`, it is that user's own policy that decides and learns.
        """
        return Dialogue(self, seed, learning, user)

    def check_can_adapt(self) -> None:
        if self.users is None:
            raise InputError("To adapt to users, make the bot with users=gpdial.Users(path).")
        for desk in self.desks.values():
            structured_part(desk.policy)

    def resume(self, state: str | Mapping[str, Any]) -> Dialogue:
        """The dialogue that `to_json`, or `state`, was taken from."""
        return Dialogue.restored(self, state)

    def warm_up(self, estimates: bool = False) -> None:
        """Build the parsers and tables now, so that the first reply is as quick as the rest."""
        for name, desk in self.desks.items():
            desk.parser.lexicon.spot("")
            for slot in desk.domain.values:
                desk.domain.codes(slot)
            Dialogue(self, 0).hear([("inform()", 1.0)], name).as_dict(details=estimates)
