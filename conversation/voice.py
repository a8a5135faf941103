"""A bot's words: a template's if one fits, and else our own."""

from typing import TYPE_CHECKING

from gpdial.dialogue.acts import HELLO, Act
from gpdial.dialogue.belief import Belief
from gpdial.dialogue.tracking.evidence import asked_slot
from gpdial.language.generation.english import joined, with_article

if TYPE_CHECKING:
    from .bot import Bot

TOPIC_MANAGER = "topicmanager"  # PyDial's name for the part of a dialogue before any domain


class Voice:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot

    def words(self, domain: str | None, act: Act, belief: Belief | None, heard: Act) -> str:
        settings = self._bot.settings
        if domain in settings.passthrough:
            return str(act)
        templates = settings.templates.get(domain or TOPIC_MANAGER)
        if domain is None:
            ours = "Goodbye!" if act.type == "bye" else f"Hello! {self._which_domain()}"
            return (templates and templates.words(act)) or ours
        replies, names = self._bot.desks[domain].replies, self._bot.desks[domain].domain.named
        theirs = templates and templates.words(
            act, lambda value: replies.written(value, value in names)
        )
        return theirs or replies.words(act, belief, heard)

    def aside(self, domain: str | None, act: Act, belief: Belief | None, heard: Act) -> str:
        """The words of a turn that the policy had no part in."""
        if act.type == "bye" or domain in self._bot.settings.passthrough:
            return self.words(domain, act, belief, heard)
        lost = heard.type in ("null", "silence")
        if domain is None:
            return "Sorry, I didn't catch that. " * lost + self._which_domain()
        desk = self._bot.desks[domain]
        if heard.type == "help" or (lost and act.type in ("hello", "inform", "reqmore")):
            options = desk.replies.options(asked_slot(act), belief or desk.tracker.start())
            return "Sorry, I didn't catch that. " * lost + options
        if act == HELLO:
            leads = {"restart": "Let's start again. ", "hello": "Hello! "}
            return leads.get(heard.type, "") + "What are you looking for?"
        lead = (
            "Sorry, I didn't catch that. "
            if lost
            else "You're welcome. " * (heard.type == "thankyou")
        )
        return lead + self.words(domain, act, belief, heard)

    def _which_domain(self) -> str:
        desks = self._bot.desks
        if self._bot.settings.topic_tracker == "switch":
            commands = [f'switch("{name}")' for name in desks]
            return f"Choose a domain with {joined(commands, 'or')}."
        nouns = [with_article(desk.replies.noun) for desk in desks.values()]
        choices = nouns if len(set(nouns)) == len(nouns) else list(desks)
        return f"Are you looking for {joined(choices, 'or')}?"
