"""Adapting to each user of a bot, with their dialogues kept in a database."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from gpdial.policy.base import Episode, Policy
from gpdial.policy.structured.layout import LAYOUT
from gpdial.policy.structured.posterior import StructuredPosterior
from gpdial.policy.structured.turns import Turns
from gpdial.support.errors import InputError, Unavailable
from gpdial.support.places import place_of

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

MAX_ID_LENGTH = 200
BATCH = 5  # dialogues between a user's fits
LIVE_USERS = 50  # the rest are rebuilt from their dialogues when they come back

# A stored dialogue's turns in one domain, with the given rewards. None if that cannot be done.
Replay = Callable[[Mapping[str, Any], str, list[float]], Episode | None]


class Users:
    """A user starts from the `starters` of `pydial adapt fit`, or else from the bot's own policy.

    Their dialogues teach their own policy and no other, so forgetting them is complete.
    """

    def __init__(self, path: str | Path, starters: str | Path | None = None) -> None:
        from .user_table import UserTable

        self._starters = load_starters(Path(starters)) if starters else []
        self.table = UserTable(place_of(path))
        # With each, the digests of the records that it has taken in.
        self._live: LRUCache[str, tuple[Adaptation, list[str]]] = LRUCache(LIVE_USERS)
        self._posteriors: LRUCache[int, StructuredPosterior] = LRUCache(LIVE_USERS)

    def policy(
        self, user: str, shared: Policy, starter: int | None, replay: Replay
    ) -> tuple[Policy, int | None]:
        """The user's own version of `shared`, and the starter on trial if there is one."""
        base, learner = structured_part(shared)
        fit, _, on_trial = self._adaptation(user, learner.posterior, replay).behaviour()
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
        """Store a dialogue's part in one domain, unless it is already stored."""
        record = as_record(user, episode_turns(episode), success, dialogue["starter"])
        self.table.add(record | {"domain": domain, "dialogue": dialogue})

    def forget(self, user: str) -> int:
        """Delete all that is kept of a user, and say how many dialogues that was."""
        count = self.delete(user)
        if self.table.database.is_file and (reason := self.table.database.scrub()):
            raise Unavailable(f"The user is deleted, but not yet wiped. {reason} Try again.")
        return count

    def delete(self, user: str, seed: int | None = None) -> int:
        """The user's records, or those of the dialogue with this seed. It wipes no file."""
        self._live.pop(check_user_id(user), None)
        self._posteriors.clear()
        if seed is None:
            return self.table.delete(user)
        records = self.table.records(user).items()
        own = [digest for digest, x in records if x.get("dialogue", {}).get("seed") == seed]
        return self.table.delete(user, own)

    def export(self) -> Iterator[str]:
        """Every user's dialogues, as the lines that `pydial adapt fit` reads."""
        return self.table.lines()

    def _adaptation(self, user: str, shared: StructuredPosterior, replay: Replay) -> Adaptation:
        """Another process may have added to the user's records, or deleted them."""
        adaptation, taken = self._live.get(user) or (None, [])
        if not adaptation or self.table.digests(user)[: len(taken)] != taken:
            adaptation, taken = self._begin(shared), []
        for digest, record in self.table.records(user, len(taken)).items():
            adaptation.record(_turns(record, replay), record["score"], record["starter"])
            taken.append(digest)
        self._live[user] = adaptation, taken
        return adaptation

    def _begin(self, shared: StructuredPosterior) -> Adaptation:
        prior = Fit(shared.weights, shared.gram)
        trial = GENTLE.trial if len(self._starters) > 1 else BATCH
        settings = replace(GENTLE, trial=trial, batch=BATCH, spread=0.0)
        return Adaptation(
            self._starters or [UserPolicy(prior, NO_TURNS)], StructuredFitter(prior), settings
        )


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
