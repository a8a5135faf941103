"""What a worker does for visitors. A change is stored before it is acknowledged."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache
from pydantic_core import to_json

from gpdial.adaptation.users import Users
from gpdial.conversation.booking.ledger import Bookings
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.reply import Reply
from gpdial.support.places import beside
from gpdial.support.sql import Conflict

from . import cards
from .batching import Batched
from .editions import Edition, Editions
from .records import turn_rows
from .refusal import Refusal
from .settings import Setup
from .store import tables
from .store.dialogues import Change, Store, new_name

LIVE_DIALOGUES = 2000  # the rest are rebuilt from the store when they next speak
TRIES = 50  # each that fails means that another request on the dialogue has succeeded
RATING_SECONDS = {True: 60, False: 2}  # the learner's wait for a rating, if it was asked for or not
NO_SUCH_DIALOGUE = "There is no such dialogue. It may have been idle for too long."


class Once(NamedTuple):
    """From a request with an Idempotency-Key."""

    id: str
    request: str  # a digest of what it asks


class Found(NamedTuple):
    """What the store has for a request."""

    head: Any = None  # as in `Store.heads`
    dialogue: Dialogue | str | None = None  # its state, unless it is live and up to date
    earlier: Any = None  # the reply to the same key


class Made(NamedTuple):
    """What a request comes to, before it is stored."""

    change: Change
    sent: dict[str, Any]  # the reply to the client
    counted: list[str]  # for the metrics
    dialogue: Dialogue | None = None  # if it goes on


class Service:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.store = setup, Store(setup.store)
        self.bookings = Bookings(setup.ledger, setup.backend)
        self.counts = Counter[str]()  # not yet added to the store's
        self._editions, self._refreshing = Editions(setup, self.store), asyncio.Lock()
        self._speaking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._find, self._write = Batched(self._find_all), Batched(self._write_all)
        self._count_open = Batched[None, int](self._count_for_all)
        self._adopt(self._prepared(self._editions.latest))

    async def refresh(self) -> None:
        async with self._refreshing:
            await asyncio.to_thread(self._editions.update)
            if (latest := self._editions.latest) is not self.edition:
                self._adopt(await asyncio.to_thread(self._prepared, latest))

    async def start(
        self, user: str | None, visitor: str | None, once: Once | None, page: bool
    ) -> bytes:
        async def make(found: Found) -> Made:
            if await self._count_open(None) >= (most := self.setup.limits.open_dialogues):
                raise Refusal(429, f"{most} dialogues are open. Try again later.")
            dialogue, now = self.bot.open(learning=self.setup.learning, user=user), time.time()
            made = self._turn(new_name(), None, dialogue, None, dialogue.greeting, page)
            made.change.values = {
                "started": now, "day": int(now // tables.DAY), "touched": now, "words_from": now,
                "user": user, "visitor": visitor, "learning": dialogue.learning,
                "version": self.edition.version,
            }  # fmt: skip
            return made

        return await self._change(None, once, make)

    async def turn(
        self,
        name: str,
        said: str | None,
        speak: Callable[[Dialogue], Reply],
        once: Once | None,
        page: bool,
    ) -> bytes:
        """Without `said`, the transcript has the act that was heard."""

        async def make(found: Found) -> Made:
            dialogue = self._open_dialogue(found)
            if dialogue.over:
                raise Refusal(409, "This dialogue is over. Send its outcome, or start another.")
            before = dialogue.turns
            # Others need not wait for a back end or a language model.
            reply = (
                await asyncio.to_thread(speak, dialogue) if dialogue.may_wait else speak(dialogue)
            )
            words = str(reply.heard[0][0]) if said is None else said
            return self._turn(name, before, dialogue, words, reply, page)

        async with self._speaking.setdefault(name, asyncio.Lock()):
            return await self._change(name, once, make)

    async def end(self, name: str, rating: bool | None, once: Once | None) -> bytes:
        async def make(found: Found) -> Made:
            dialogue, now = self._open_dialogue(found), time.time()
            due = now if dialogue.learning and dialogue.turns else None
            dialogue.learning = False  # that is for the learner to do
            reward = dialogue.end(rating)  # a user's record is added now; twice is harmless
            values = {"touched": now, "closed": now, "success": rating, "due": due}
            counted = {True: "success", False: "failure", None: "none"}[rating]
            sent = {"id": name, "success": rating, "reward": reward}
            return Made(Change(name, dialogue.turns, values), sent, [counted])

        async with self._speaking.setdefault(name, asyncio.Lock()):
            return await self._change(name, once, make)

    async def _change(
        self, name: str | None, once: Once | None, make: Callable[[Found], Awaitable[Made]]
    ) -> bytes:
        """Read, `make` and write. If another worker wrote meanwhile, begin again."""
        for _ in range(TRIES):
            live = self._live  # a new edition may come meanwhile, and must not get this dialogue
            found = await self._find((name, once)) if name or once else Found()
            if once and found.earlier:
                if found.earlier.request != once.request:
                    raise Refusal(422, "This Idempotency-Key was used for another request.")
                return bytes(found.earlier.reply)
            change, sent, counted, dialogue = await make(found)
            body = to_json(sent)
            if once:
                kept = {"turn": sent.get("turn"), "made": time.time(), "reply": body}
                change.rows.append((tables.replies, once._asdict() | kept))
            with suppress(Conflict):
                await self._write(change)
                self.counts.update(counted)
                if dialogue:
                    live[change.name] = dialogue
                return body
        raise Refusal(409, "Too many requests are changing this dialogue at once.")

    def _turn(
        self,
        name: str,
        before: int | None,
        dialogue: Dialogue,
        said: str | None,
        reply: Reply,
        page: bool,
    ) -> Made:
        now, asking = time.time(), dialogue.over and dialogue.wants_rating
        sent = {"id": name, "turn": dialogue.turns, "ended": reply.ended, "ask_rating": asking}
        sent |= reply.as_dict(details=True) | (cards.for_the_page(reply) if page else {})
        due = now + RATING_SECONDS[asking] if dialogue.over and dialogue.learning else None
        values = {"turns": dialogue.turns, "touched": now, "due": due}
        rows = turn_rows(said, reply, sent, self.edition.version, now)
        booked = bool(reply.booking)
        counted = ["dialogues" if before is None else "turns"]
        if booked:
            counted.append("bookings")
        state = to_json(dialogue.state).decode()
        return Made(Change(name, before, values, state, booked, rows), sent, counted, dialogue)

    def _open_dialogue(self, found: Found) -> Dialogue:
        if found.head and found.head.closed and not found.head.expired:
            raise Refusal(409, "This dialogue already has its outcome.")
        if not found.head or found.head.expired or not found.dialogue:
            raise Refusal(404, NO_SUCH_DIALOGUE)
        own = found.dialogue
        return self.bot.resume(own) if isinstance(own, str) else own

    def _find_all(self, asked: list[tuple[str | None, Once | None]]) -> list[Found]:
        """A dialogue leaves the cache until it is stored, so a failed turn leaves no trace."""
        heads = self.store.heads([name for name, _ in asked if name])
        live = {name: self._live.pop(name, None) for name in heads}
        fresh = {name: x for name, x in live.items() if x and x.turns == heads[name].turns}
        dialogues: dict[str, Dialogue | str] = dict(fresh)
        dialogues |= self.store.states(heads.keys() - fresh.keys())
        # Last, so that a state which holds a keyed turn never comes without that turn's reply.
        earlier = self.store.replies([once.id for _, once in asked if once])
        return [
            Found(heads.get(name or ""), dialogues.get(name or ""), once and earlier.get(once.id))
            for name, once in asked
        ]

    def _count_for_all(self, starting: list[None]) -> range:
        """How many are open, counting those before it in the batch."""
        count = self.store.open_count()
        return range(count, count + len(starting))

    def _write_all(self, changes: list[Change]) -> list[Exception | None]:
        try:
            self.store.apply(changes)
        except Conflict as conflict:
            if len(changes) == 1:
                return [conflict]
            return [result for change in changes for result in self._write_all([change])]
        return [None] * len(changes)

    def _prepared(self, edition: Edition) -> Edition:
        bot = edition.deployment.bot
        bot.bookings = self.bookings
        bot.users = Users(beside(self.setup.store, "users"), self.setup.starters)
        bot.warm_up(estimates=True)
        return edition

    def _adopt(self, edition: Edition) -> None:
        self.edition, self.bot = edition, edition.deployment.bot
        assert self.bot.users
        self.users = self.bot.users
        self._live: LRUCache[str, Dialogue] = LRUCache(LIVE_DIALOGUES)
