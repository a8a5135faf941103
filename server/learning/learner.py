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

from .gate import Ruling, Scores, interests_seen, judge, simulate, turn_for_the_worse
from .quota import Quota, is_lopsided

LEASE_SECONDS, REST_SECONDS = 6, 0.3
FEWEST, MOST = 50, 1000  # outcomes in a version; it also waits for a tenth of all so far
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
        self._quota = Quota()
        self._tried_under: Any = None  # the conditions of the start's last simulation
        self._start_scores: Scores = {}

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
        self._make_version(batch, last, start)
        if self._setup.gated:
            self._check_live()
        versions.prune()
        return True

    def _make_version(self, batch: Sequence[Any], last: Any, start: Any) -> None:
        versions = self._versions
        self._editions.update()
        deployment, serving = self._editions.latest.deployment, versions.serving()
        deployment.bot.bookings, gated = PretendBookings(), self._setup.gated
        # One that fell only a little short has kept its files, and may yet come good.
        deployment.restore(versions.snapshot(last.number) or versions.snapshot(serving.number))
        verdicts = _learn(deployment, [x for x in batch if not gated or self._quota.admits(x)])
        about = {"dialogues": deployment.trained, "learnt_to": batch[-1].outcome}
        snapshot = deployment.snapshot({self._store.id: batch[-1].outcome})
        ruling = Ruling(None, "None of its outcomes could be used, or all were over a quota.")
        visitors = [x.visitor for x in batch if x.id in verdicts]
        if gated and is_lopsided(versions.visitors_after(serving.learnt_to) + visitors):
            ruling = Ruling(None, "Too much of what it has learnt is from one visitor.")
        elif verdicts:
            ruling = self._gate(deployment, start) if gated else Ruling(None)
        lead, fault, hopeless = ruling
        about |= {"kind": HELD if fault else LEARNT, "reason": fault, "parent": serving.number}
        versions.add(last, {} if hopeless else snapshot, verdicts, simulated=lead, **about)
        if fault:
            log.warning("Version %d is held back. %s", last.number + 1, fault)

    def _gate(self, deployment: Deployment, start: Any) -> Ruling:
        """It may leave the start's policy in the deployment."""
        scores = simulate(deployment, interests := interests_seen(deployment))
        conditions = start.number, self._editions.latest.tables, interests
        if conditions != self._tried_under:
            deployment.restore(self._versions.snapshot(start.number))
            self._start_scores, self._tried_under = simulate(deployment, interests), conditions
        best_lead = max(version.simulated or 0 for version in self._versions.line())
        return judge(scores, self._start_scores, best_lead)

    def _check_live(self) -> None:
        versions = self._versions
        live, kept = versions.live(), versions.with_files()
        line = [version.number for version in versions.line()]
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
        if (verdict := deployment.learn(dialogue, outcome.success)) is not None:
            verdicts[outcome.id] = verdict
    deployment.catch_up()  # or what it had put off would escape the gate
    return verdicts
