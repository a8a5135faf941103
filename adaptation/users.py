"""Adapting to each user of a bot, with their dialogues kept in SQLite."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from gpdial.policy.base import Episode, Policy
from gpdial.policy.structured.layout import LAYOUT
from gpdial.policy.structured.posterior import StructuredPosterior
from gpdial.policy.structured.turns import Turns
from gpdial.support.errors import InputError
from gpdial.support.formats import USERS_STORE
from gpdial.support.sqlite import open_database, purge_journal

from .fitting import Fit, UserPolicy
from .online import Adaptation
from .records import as_record, record_layout, record_turns
from .slot_filling import (
    GENTLE,
    NO_TURNS,
    StructuredFitter,
    episode_turns,
    structured_part,
    with_posterior,
)
from .starters import load_starters

APPLICATION = 0x67706475  # "gpdu"
MAX_ID_LENGTH = 200
BATCH = 5  # dialogues between a user's fits
LIVE_USERS = 50  # the rest are rebuilt from their dialogues when they come back
_SCHEMA = """
CREATE TABLE dialogues (
    number INTEGER PRIMARY KEY, user TEXT NOT NULL, digest TEXT NOT NULL, record TEXT NOT NULL,
    UNIQUE (user, digest)
);
"""

# A stored dialogue's turns in one domain, with the given rewards. None if that cannot be done.
Replay = Callable[[Mapping[str, Any], str, list[float]], Episode | None]


class Users:
    """A user starts from the `starters` of `pydial adapt fit`, or else from the bot's own policy.

    Their dialogues teach their own policy and no other, so forgetting them is complete.
    """

    def __init__(self, path: str | Path, starters: str | Path | None = None) -> None:
        self._starters = load_starters(Path(starters)) if starters else []
        self._database = open_database(Path(path), APPLICATION, USERS_STORE, _SCHEMA)
        self._live: LRUCache[str, Adaptation] = LRUCache(LIVE_USERS)
        self._posteriors: LRUCache[int, StructuredPosterior] = LRUCache(LIVE_USERS)

    def policy(
        self, user: str, shared: Policy, starter: int | None, replay: Replay
    ) -> tuple[Policy, int | None]:
        """The user's own version of `shared`, and the starter on trial if there is one."""
        base, learner = structured_part(shared)
        if user not in self._live:
            self._live[user] = self._rebuild(user, learner.posterior, replay)
        fit, _, on_trial = self._live[user].behaviour()
        # A resumed dialogue keeps its own starter.
        if starter is not None and starter < len(self._starters):
            fit, on_trial = self._starters[starter].fit, starter
        assert fit
        if fit.gram is learner.posterior.gram:
            return base, on_trial
        # A posterior's deviations are slow to work out, so they are kept.
        if (key := id(fit.gram)) not in self._posteriors:
            self._posteriors[key] = StructuredPosterior(fit.gram, fit.weights, base.settings, 0)
        return with_posterior(base, self._posteriors[key]), on_trial

    def record(
        self, user: str, domain: str, dialogue: Mapping[str, Any], episode: Episode, success: bool
    ) -> None:
        """Store a dialogue's part in one domain and learn from it, unless it is already stored."""
        starter = dialogue["starter"]
        record = as_record(user, episode_turns(episode), success, starter)
        record |= {"domain": domain, "dialogue": dialogue}
        digest = hashlib.sha256(f"{domain} {json.dumps(dialogue)}".encode()).hexdigest()[:32]
        with self._database as database:
            added = database.execute(
                "INSERT OR IGNORE INTO dialogues (user, digest, record) VALUES (?, ?, ?)",
                (user, digest, json.dumps(record, separators=(",", ":"))),
            )
        if added.rowcount and user in self._live:
            self._live[user].record(record_turns(record), record["score"], starter)

    def forget(self, user: str) -> int:
        """Delete all that is kept of a user, and say how many dialogues that was."""
        self._live.pop(check_user_id(user), None)
        self._posteriors.clear()
        with self._database as database:
            count = database.execute("DELETE FROM dialogues WHERE user = ?", (user,)).rowcount
        purge_journal(database)
        return count

    def export(self) -> Iterator[str]:
        """Every user's dialogues, as the lines that `pydial adapt fit` reads."""
        for (record,) in self._database.execute("SELECT record FROM dialogues ORDER BY number"):
            yield record + "\n"

    def _rebuild(self, user: str, shared: StructuredPosterior, replay: Replay) -> Adaptation:
        prior = Fit(shared.weights, shared.gram)
        trial = GENTLE.trial if len(self._starters) > 1 else BATCH
        settings = replace(GENTLE, trial=trial, batch=BATCH, spread=0.0)
        adaptation = Adaptation(
            self._starters or [UserPolicy(prior, NO_TURNS)], StructuredFitter(prior), settings
        )
        query = "SELECT record FROM dialogues WHERE user = ? ORDER BY number"
        for (text,) in self._database.execute(query, (user,)).fetchall():
            record = json.loads(text)
            adaptation.record(_turns(record, replay), record["score"], record["starter"])
        return adaptation


def _turns(record: Mapping[str, Any], replay: Replay) -> Turns:
    """Features that were added since a record was stored are worked out from its acts."""
    if "dialogue" in record and record_layout(record) != LAYOUT:
        rewards = [turn["reward"] for turn in record["turns"]]
        if episode := replay(record["dialogue"], record["domain"], rewards):
            return episode_turns(episode)
    return record_turns(record)


def check_user_id(user: str) -> str:
    if not (isinstance(user, str) and 0 < len(user) <= MAX_ID_LENGTH and user.isprintable()):
        raise InputError(f"A user's id must be text of 1 to {MAX_ID_LENGTH} printable characters.")
    return user
