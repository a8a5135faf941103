"""What the server does, apart from HTTP. Every change is stored before it is acknowledged."""

import asyncio
import json
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from weakref import WeakValueDictionary

from cachetools import LRUCache

from gpdial.adaptation.users import Users
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply
from gpdial.experiment.deployment import Deployment
from gpdial.support.errors import InputError
from gpdial.support.settings import Count, Settings, real

from .store import Store

LIVE_DIALOGUES = 2000  # the rest are rebuilt from the store when they next speak

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits(Settings):
    idle_seconds: Annotated[float, real(0.1, math.inf)] = 3600
    open_dialogues: Count = 10_000


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Service:
    def __init__(
        self, deployment: Deployment, store: Store, users: Users, limits: Limits, learning: bool
    ) -> None:
        self.bot, self.store, self.limits, self.learning = deployment.bot, store, limits, learning
        self._deployment = deployment
        self.users = self.bot.users = users
        self._speaking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._live: LRUCache[str, Dialogue] = LRUCache(LIVE_DIALOGUES)
        self._unsaved = 0
        self.bot.warm_up(estimates=True)
        # A policy file notes the last outcome in it, so a crash neither loses one nor repeats it.
        self._learnt_to = deployment.outcomes_learnt(store.id)
        if learning:
            for number, success, state in store.outcomes_after(self._learnt_to):
                if json.loads(state)["learning"]:
                    self._learn(self.bot.resume(state), bool(success), number)
            self.save()

    def start(self, user: str | None) -> tuple[str, Reply]:
        if self.store.open_count() >= self.limits.open_dialogues:
            raise Refusal(429, f"{self.limits.open_dialogues} dialogues are open. Try again later.")
        dialogue = self.bot.open(learning=self.learning, user=user)
        name = self.store.add(dialogue.to_json())
        self._live[name] = dialogue
        return name, dialogue.greeting

    async def turn(self, name: str, speak: Callable[[Dialogue], Reply]) -> Reply:
        async with self._speaking.setdefault(name, asyncio.Lock()):  # a turn may have to wait
            return await self._turn(name, speak)

    async def _turn(self, name: str, speak: Callable[[Dialogue], Reply]) -> Reply:
        # Out of the cache until it is stored, so that a failed turn leaves no trace.
        dialogue = self._take(name)
        if dialogue.over:
            raise Refusal(409, "This dialogue is over. Send its outcome, or start another.")
        if dialogue.may_wait:  # others need not wait for it
            reply = await asyncio.to_thread(speak, dialogue)
        else:
            reply = speak(dialogue)
        self.store.update(name, dialogue.to_json())
        self._live[name] = dialogue
        return reply

    def end(self, name: str, success: bool) -> float:
        """The total reward."""
        dialogue = self._take(name)
        if dialogue.user is None:
            return self._learn(dialogue, success, self.store.end(name, success))
        reward = dialogue.end(success)  # stored with the user first; doing it twice is harmless
        self.store.end(name, success)
        return reward

    def forget(self, user: str) -> int:
        """Delete all of a user's dialogues and what was learnt from them."""
        self.users.forget(user)
        names = self.store.forget(user)
        for name in names:
            self._live.pop(name, None)
        return len(names)

    def look_up(self, name: str) -> Dialogue:
        if ended := self.store.ended(name):
            dialogue = self.bot.resume(ended[0])
            dialogue.over, dialogue.success = True, ended[1]
            return dialogue
        return self._take(name)

    def save(self) -> None:
        if self._unsaved:
            unsaved, self._unsaved = self._unsaved, 0
            try:
                self._deployment.save(unsaved, {self.store.id: self._learnt_to})
            except InputError as error:
                self._unsaved = unsaved
                log.error(
                    "%s The outcomes are in the store, and saving will be tried again.", error
                )

    def expire(self) -> None:
        for name in self.store.expire(time.time() - self.limits.idle_seconds):
            self._live.pop(name, None)

    def _learn(self, dialogue: Dialogue, success: bool, number: int) -> float:
        dialogue.learning &= self.learning
        reward = dialogue.end(success)
        self._learnt_to = number
        self._unsaved += dialogue.learning
        return reward

    def _take(self, name: str) -> Dialogue:
        if dialogue := self._live.pop(name, None):
            return dialogue
        if state := self.store.state(name):
            return self.bot.resume(state)
        if self.store.ended(name):
            raise Refusal(409, "This dialogue already has its outcome.")
        raise Refusal(404, "There is no such dialogue. It may have been idle for too long.")
