"""The action, which keeps a dialogue in one of Rasa's slots."""

import asyncio
import logging
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher

from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.deployment import Deployment, domains_config
from gpdial.support.errors import InputError

from .messages import reply_to

STATE_SLOT, ACT_SLOT = "gpdial_state", "gpdial_act"
Events = Sequence[Mapping[str, Any]]

log = logging.getLogger(__name__)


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
        dialogue, message = self._dialogue(tracker), tracker.latest_message or {}

        def answer() -> Reply:
            if message.get("text") in _last_buttons(tracker.events):
                return dialogue.say(message["text"])  # whatever Rasa makes of our own words
            return reply_to(message, dialogue, self.bot)

        try:
            reply = await asyncio.to_thread(answer) if dialogue.may_wait else answer()
        except InputError as error:
            dispatcher.utter_message(text=str(error))
            return []
        # Rasa would take a payload that starts with a slash for an intent.
        buttons = [{"title": x, "payload": x.lstrip("/")} for x in reply.choices]
        dispatcher.utter_message(text=reply.text, buttons=buttons)
        return [SlotSet(STATE_SLOT, dialogue.to_json()), SlotSet(ACT_SLOT, str(reply.act))]

    def _dialogue(self, tracker: Tracker) -> Dialogue:
        bot, state = self.bot, tracker.slots.get(STATE_SLOT)
        if state and not _is_new_session(tracker.events):
            try:
                if not (dialogue := bot.resume(state)).over:
                    return dialogue
            except InputError as error:
                log.warning("The dialogue of %s starts anew. %s", tracker.sender_id, error)
        return bot.open()


def _is_new_session(events: Events) -> bool:
    """Whether the state was set only before the user spoke in this session, so carried over."""
    carried_over, spoken = False, False
    for event in events:
        if event.get("event") == "session_started":
            carried_over, spoken = True, False
        spoken = spoken or event.get("event") == "user"
        if spoken and (event.get("event"), event.get("name")) == ("slot", STATE_SLOT):
            carried_over = False
    return carried_over


def _last_buttons(events: Events) -> list[str]:
    said = next((x for x in reversed(events) if x.get("event") == "bot"), {})
    return [button.get("payload") for button in (said.get("data") or {}).get("buttons") or ()]
