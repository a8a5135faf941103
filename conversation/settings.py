"""The settings of a bot."""

from dataclasses import dataclass
from typing import Annotated

from gpdial.language.generation.templates import Templates
from gpdial.language.understanding.topics import TOPIC_TRACKERS
from gpdial.support.settings import Settings, one_of, whole


@dataclass(frozen=True)
class BotSettings(Settings):
    max_turns: Annotated[int, whole(1, 1000)] = 100  # per domain in the dialogue
    manners: bool = True  # mask what a person would find rude, and answer small talk by rule
    topic_tracker: Annotated[str, one_of(TOPIC_TRACKERS)] = "keyword"
    conditional_beliefs: bool = False
    topic_templates: Templates | None = None  # for what is said before a domain is chosen
