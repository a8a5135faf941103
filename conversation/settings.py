"""The settings of a bot."""

from dataclasses import dataclass
from typing import Annotated

from gpdial.language.generation.templates import Templates
from gpdial.language.understanding.topics import TOPIC_TRACKERS
from gpdial.support.settings import Probability, Settings, one_of, whole


@dataclass(frozen=True)
class BotSettings(Settings):
    max_turns: Annotated[int, whole(1, 1000)] = 100  # per domain in the dialogue
    manners: bool = True  # mask what a person would find rude, and answer small talk by rule
    reward_model: bool = True  # False takes every rating as true, and learns from no other dialogue
    random_actions: Probability = 0.0  # the share of turns in which rules take any allowed action
    topic_tracker: Annotated[str, one_of(TOPIC_TRACKERS)] = "keyword"
    conditional_beliefs: bool = False
    topic_templates: Templates | None = None  # for what is said before a domain is chosen
