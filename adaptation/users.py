"""Adapting to each user of a bot, with their dialogues kept in SQLite."""

import hashlib
import json
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gpdial.policy.base import Episode, Policy
from gpdial.policy.structured.posterior import StructuredPosterior
from gpdial.support.errors import InputError
from gpdial.support.sqlite import open_database, purge_journal

from .fitting import Fit, Source
from .online import Adaptation
from .records import as_record, record_turns
from .slot_filling import (
    GENTLE,
    NO_TURNS,
    StructuredFitter,
    episode_turns,
    structured_part,
    with_posterior,
)
from .starters import load_starters

VERSION, APPLICATION = 1, 0x67706475  # "gpdu"
MAX_ID_LENGTH = 200
BATCH = 5  # dialogues between a user's fits
LIVE_USERS = 50  # the rest are rebuilt from their dialogues when they come back
_SCHEMA = """
CREATE TABLE dialogues (
    number INTEGER PRIMARY KEY, user TEXT NOT NULL, digest TEXT NOT NULL, record TEXT NOT NULL,
    UNIQUE (user, digest)
);
"""


class Users:
    """A user starts from the `starters` of `pydial adapt fit`, or else from the bot's own policy.

    Their dialogues teach their own policy and no other, so forgetting them is complete.
    """

    def __init__(self, path: str | Path, starters: str | Path | None = None) -> None:
        self._starters = load_starters(Path(starters)) if starters else []
        self._database = open_database(Path(path), APPLICATION, VERSION, _SCHEMA)
        self._live: OrderedDict[str, Adaptation] = OrderedDict()
        self._posteriors: OrderedDict[int, StructuredPosterior] = OrderedDict()

    def policy(
        self, user: str, shared: Policy, starter: int | None = None
    ) -> tuple[Policy, int | None]:
        """The user's own version of `shared`, and the starter on trial if there is one."""
        base, learner = structured_part(shared)
        fit, _, arm = self._adaptation(user, shared).behaviour()
        # A resumed dialogue keeps its own starter.
        if starter is not None and starter < len(self._starters):
            fit, arm = self._starters[starter].fit, starter
        assert fit
        if fit.gram is learner.posterior.gram:
            return base, arm
        # A posterior's deviations are slow to work out, so they are kept.
        posterior = self._posteriors.pop(id(fit.gram), None)
        posterior = posterior or StructuredPosterior(fit.gram, fit.weights, base.settings, 0)
        _keep(self._posteriors, id(fit.gram), posterior)
        return with_posterior(base, posterior), arm

    def record(
        self, user: str, episode: Episode, success: bool, starter: int | None, key: str
    ) -> None:
        """Store a dialogue and learn from it, unless one with this `key` is already stored."""
        record = as_record(user, episode_turns(episode), success, starter)
        digest = hashlib.sha256(key.encode()).hexdigest()[:32]
        with self._database as database:
            added = database.execute(
                "INSERT OR IGNORE INTO dialogues (user, digest, record) VALUES (?, ?, ?)",
                (user, digest, json.dumps(record, separators=(",", ":"))),
            )
        if added.rowcount and user in self._live:
            self._live[user].record(record_turns(record), record["score"], starter)

    def forget(self, user: str) -> int:
        """Delete all that is kept of a user, and say how many dialogues that was."""
        self._live.pop(check_user(user), None)
        self._posteriors.clear()
        with self._database as database:
            count = database.execute("DELETE FROM dialogues WHERE user = ?", (user,)).rowcount
        purge_journal(database)
        return count

    def export(self) -> Iterator[str]:
        """Every user's dialogues, as the lines that `pydial adapt fit` reads."""
        for (record,) in self._database.execute("SELECT record FROM dialogues ORDER BY number"):
            yield record + "\n"

    def _adaptation(self, user: str, shared: Policy) -> Adaptation:
        adaptation = self._live.pop(user, None)
        if adaptation is None:
            posterior = structured_part(shared)[1].posterior
            prior = Fit(posterior.weights, posterior.gram)
            trial = GENTLE.trial if len(self._starters) > 1 else BATCH
            settings = replace(GENTLE, trial=trial, batch=BATCH, spread=0.0)
            adaptation = Adaptation(
                self._starters or [Source(prior, NO_TURNS)], StructuredFitter(prior), settings
            )
            query = "SELECT record FROM dialogues WHERE user = ? ORDER BY number"
            for (text,) in self._database.execute(query, (user,)):
                record = json.loads(text)
                adaptation.record(record_turns(record), record["score"], record["starter"])
        _keep(self._live, user, adaptation)
        return adaptation


def check_user(user: str) -> str:
    if not (isinstance(user, str) and 0 < len(user) <= MAX_ID_LENGTH and user.isprintable()):
        raise InputError(f"A user's id must be text of 1 to {MAX_ID_LENGTH} printable characters.")
    return user


def _keep(recent: OrderedDict[Any, Any], key: object, value: object) -> None:
    recent[key] = value
    if len(recent) > LIVE_USERS:
        recent.popitem(last=False)
