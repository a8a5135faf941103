"""A custom action: `GPDIAL_DOMAIN=D python -m rasa_sdk --actions gpdial.adapters.rasa`."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.pipeline import Pipeline
from gpdial.conversation.reply import Reply
from gpdial.dialogue.acts import HELLO, USER_ACT_TYPES, Act, Item
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.deployment import Deployment, domains_config
from gpdial.ontology.columns.words import normalise
from gpdial.ontology.domain import Constraint
from gpdial.support.errors import InputError

STATE_SLOT, ACT_SLOT = "gpdial_state", "gpdial_act"
NEGATED_ROLES = ("negated", "not", "excluded")


class ActionGpdial(Action):  # type: ignore[misc]
    """Takes one turn. All of a dialogue's state is in a slot, so the server holds none."""

    def name(self) -> str:
        return "action_gpdial"

    @cached_property
    def bot(self) -> Bot:
        """From `GPDIAL_CONFIG` or `GPDIAL_DOMAIN`, under `GPDIAL_ROOT`. Override it if you like."""
        root = Path(folder) if (folder := os.environ.get("GPDIAL_ROOT")) else None
        if config := os.environ.get("GPDIAL_CONFIG"):
            return Deployment(load_config(config, root=root)).bot
        if domains := os.environ.get("GPDIAL_DOMAIN"):
            return Deployment(domains_config(domains.split(","), root)).bot
        raise InputError("Set GPDIAL_DOMAIN or GPDIAL_CONFIG for the action server.")

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any
    ) -> list[dict[str, Any]]:
        bot, state = self.bot, tracker.slots.get(STATE_SLOT)
        dialogue = bot.resume(state) if state else bot.open()
        if dialogue.over:
            dialogue = bot.open()
        try:
            reply = _reply(bot, dialogue, tracker.latest_message)
        except InputError as error:
            dispatcher.utter_message(text=str(error))
            return []
        dispatcher.utter_message(text=reply.text)
        return [SlotSet(STATE_SLOT, dialogue.to_json()), SlotSet(ACT_SLOT, str(reply.act))]


def _reply(bot: Bot, dialogue: Dialogue, message: Mapping[str, Any]) -> Reply:
    """Rasa's own reading counts if its intent is an act type and its entities are slots."""
    pipelines = sorted(bot.pipelines.values(), key=lambda x: x.domain.name == dialogue.domain)
    owners = {slot: pipeline for pipeline in pipelines for slot in pipeline.domain.requestable}
    intent, text = message.get("intent") or {}, message.get("text") or ""
    items: list[Item] = []
    excluded: list[Constraint] = []
    for entity in message.get("entities") or ():
        slot, value = entity.get("entity"), normalise(str(entity.get("value")))
        if slot in owners:
            item = slot, _as_spelt(owners[slot], slot, value)
            # Rasa finds the entity in "not Italian" as readily as in "Italian".
            ruled_out = owners[slot].understand(text, HELLO)[0][0].excluded
            negated = entity.get("role") in NEGATED_ROLES or item in ruled_out
            (excluded if negated else items).append(item)
        elif slot == "slot" and value in owners:  # what a request asks for
            items.append((value, None))
    if intent.get("name") in USER_ACT_TYPES and (items or excluded):
        confidence = min(1.0, intent.get("confidence") or 1.0)
        return dialogue.hear([(Act(intent["name"], tuple(items), tuple(excluded)), confidence)])
    return dialogue.say(text)


def _as_spelt(pipeline: Pipeline, slot: str, value: str) -> str:
    """A value that the domain lacks may be a synonym or a misspelling of one that it has."""
    if value in pipeline.domain.position.get(slot, ()):
        return value
    understood = pipeline.understand(value, Act("request", ((slot, None),)))[0][0]
    return dict(understood.items).get(slot) or value
