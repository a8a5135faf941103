"""The learner takes outcomes from the store in batches, and makes a version of each."""

import logging
import math
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.experiment.deployment import Deployment
from gpdial.server.editions import Editions
from gpdial.server.settings import Setup
from gpdial.server.store.dialogues import Store
from gpdial.server.store.versions import HELD, LEARNT, START, Versions
from gpdial.support.errors import InputError, Unavailable
from gpdial.support.sql import Conflict

from .gate import Scores, shortfall, simulate, turn_for_the_worse

LEASE_SECONDS, REST_SECONDS = 6, 0.3
FEWEST, MOST = 25, 1000  # outcomes in a version; it also waits for a tenth of all so far
PATIENCE_SECONDS = 600  # after which fewer will do

log = logging.getLogger(__name__)


class Learner:
    """Every server that learns has one, and the one that holds the store's lease works."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._store = setup, Store(setup.store)
        self._versions, self._holder = Versions(self._store.database), secrets.token_hex(8)
        self._editions = Editions(setup, self._store)
        self._files = self._editions.latest.deployment  # which saves under one iteration
        self._saved = setup.origin  # the digest of the policy's files on this machine
        self._holding = threading.Event()
        self._floors: tuple[Any, Scores, dict[str, float]] = None, {}, {}

    def run(self, stop: threading.Event) -> None:
        """At the stop it learns from all that is waiting."""
        done = threading.Event()
        (keeper := threading.Thread(target=self._keep_lease, args=(done,), daemon=True)).start()
        while not stop.wait(REST_SECONDS):
            self._catch_up(stopping=False)
        self._renew()
        self._catch_up(stopping=True)
        done.set()
        keeper.join()
        with suppress(Unavailable):
            self._versions.take_lease(self._holder, 0)

    def _keep_lease(self, done: threading.Event) -> None:
        self._renew()
        while not done.wait(LEASE_SECONDS / 6):
            self._renew()

    def _renew(self) -> None:
        try:
            held = self._versions.take_lease(self._holder, LEASE_SECONDS)
        except Unavailable:
            held = False
        (self._holding.set if held else self._holding.clear)()

    def _catch_up(self, stopping: bool) -> None:
        try:
            with suppress(Conflict):  # a rollback came first, or the lease was lost
                while self._holding.is_set() and self._step(stopping):
                    self._save()
            if self._holding.is_set():
                self._save()
        except InputError as error:
            log.error("%s The outcomes are in the store, and will be tried again.", error)

    def _step(self, stopping: bool) -> bool:
        """Gives whether there was anything to do."""
        versions, now = self._versions, time.time()
        versions.number_outcomes(self._holder, math.inf if stopping else now)
        last, start = versions.last(), versions.start()
        size = min(max(FEWEST, (last.learnt_to - start.learnt_to) // 10), MOST)
        batch = versions.outcomes_after(last.learnt_to, MOST)
        if not batch:
            return False
        if len(batch) < size and not stopping and batch[0].touched > now - PATIENCE_SECONDS:
            return False
        self._editions.newer()
        deployment, serving = self._editions.latest.deployment, versions.serving()
        deployment.bot.bookings = PretendBookings()
        if self._setup.gated:
            self._set_floors(deployment, start, serving)
        deployment.restore(versions.snapshot(serving.number))
        verdicts = _learn(deployment, batch)
        _, first, best = self._floors
        scores = simulate(deployment) if self._setup.gated else {}
        fault, learnt_to = shortfall(scores, first, best), batch[-1].outcome
        versions.add(
            last,
            {} if fault else deployment.snapshot({self._store.id: learnt_to}),
            verdicts,
            kind=HELD if fault else LEARNT,
            parent=serving.number,
            reason=fault or "",
            dialogues=deployment.trained,
            learnt_to=learnt_to,
            simulated=next(iter(scores.values()), None),
        )
        if fault:
            log.warning("Version %d is held back. %s", last.number + 1, fault)
        else:
            best.update({users: max(x, best.get(users, x)) for users, x in scores.items()})
        if self._setup.gated:
            self._check_live()
        versions.prune()
        return True

    def _set_floors(self, deployment: Deployment, start: Any, serving: Any) -> None:
        """They are measured again on a new table, and after a new start or a rollback."""
        begun = self._versions.last_begun().number, self._editions.latest.tables
        if self._floors[0] != begun:
            scores = {}
            for number in {start.number, serving.number}:
                deployment.restore(self._versions.snapshot(number))
                scores[number] = simulate(deployment)
            self._floors = begun, scores[start.number], dict(scores[serving.number])

    def _check_live(self) -> None:
        versions = self._versions
        begun, live, kept = versions.last_begun(), versions.live(), versions.with_files()
        line = [x.number for x in versions.all() if x.number >= begun.number and x.kind != HELD]
        if found := turn_for_the_worse([live.get(number, (0, 0.0)) for number in line]):
            good = [number for number in line[: found[0] + 1] if number in kept]
            version = versions.roll_back(max(good, default=versions.start().number), None, found[1])
            log.warning("%s", version.reason)

    def _save(self) -> None:
        """So that `chat` and `test` find the version that serves."""
        serving = self._versions.serving()
        if serving.kind != START and serving.digest != self._saved:
            self._files.save(self._versions.snapshot(serving.number))
            self._saved = serving.digest


def _learn(deployment: Deployment, batch: Sequence[Any]) -> dict[str, float]:
    """Gives the verdict on each dialogue."""
    verdicts = {}
    for outcome in batch:
        try:
            dialogue = deployment.bot.resume(outcome.state)
        except InputError as error:
            log.warning("Outcome %d is not learnt from. %s", outcome.outcome, error)
            continue
        dialogue.success = outcome.success
        if outcome.success is not None or dialogue.is_judged:
            verdicts[outcome.id] = dialogue.verdict.success
            dialogue.end(outcome.success)
    deployment.trained += len(verdicts)
    deployment.catch_up()  # or what it had put off would escape the gate
    return verdicts
