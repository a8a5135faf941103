"""Learning off-policy from dialogues that any policy held, with no simulator.

The solver's targets look ahead to the best allowed action, whatever was then done (Peng and
Williams 1996), so it needs only what was heard, what was done and how it ended.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Any

from gpdial.conversation.booking.ledger import PretendBookings
from gpdial.conversation.bot import Bot
from gpdial.conversation.dialogue import Dialogue
from gpdial.conversation.hypotheses import check_slots, read_nbest
from gpdial.dialogue.acts import ACT_TYPES, Move, parse_act
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import read_json_lines, read_text
from gpdial.support.formats import DIALOGUE_LOG

from .deployment import Deployment

Logged = tuple[Dialogue | None, bool | None]  # None if it cannot be used; and its rating


@dataclass
class Lessons:
    learnt: int = 0
    rated: int = 0
    skipped: int = 0


def learn_from_logs(deployment: Deployment, logged: Iterable[Logged]) -> Lessons:
    lessons = Lessons()
    for dialogue, rating in logged:
        if dialogue and deployment.learn(dialogue, rating) is not None:
            lessons.learnt += 1
            lessons.rated += rating is not None
        else:
            lessons.skipped += 1
    deployment.catch_up()
    return lessons


def from_states(
    deployment: Deployment, stored: Iterator[tuple[str, bool | None]]
) -> Iterator[Logged]:
    """One about a domain that the bot lacks cannot be used."""
    first = list(islice(stored, 500))
    bot = _bot_for(deployment, "".join(state for state, _ in first))
    for state, rating in chain(first, stored):
        try:
            yield bot.resume(json.loads(state) | {"learning": True}), rating
        except InputError:
            yield None, rating


def from_file(deployment: Deployment, path: Path) -> Iterator[Logged]:
    """JSON Lines, as `docs/learning.md` describes them."""
    bot = _bot_for(deployment, read_text(path))
    for number, record in read_json_lines(path):
        place = f"{path}, line {number}"
        try:
            DIALOGUE_LOG.check(record.get("version", 1), "It")
            if not isinstance(rating := record.get("success"), bool | None):
                raise InputError('"success" must be true, false or null.')
            yield _follow(bot, record), rating
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except (LookupError, TypeError, AttributeError):
            raise InputError(
                f'{place}: a dialogue needs "turns", each with "user" or "nbest", and "system".'
            ) from None


def _bot_for(deployment: Deployment, logs: str) -> Bot:
    if '"narrow_' in logs:  # an action that only a catalogue has
        deployment.add_catalogues()
    deployment.bot.bookings = PretendBookings()
    return deployment.bot


def _follow(bot: Bot, record: Mapping[str, Any]) -> Dialogue | None:
    """The bot hears each turn, and where its policy would decide, does what the log did."""
    dialogue = bot.open(0, learning=True)
    for turn in record["turns"]:
        name = turn.get("domain") or record.get("domain") or dialogue.domain
        if name not in bot.pipelines:
            raise InputError(f'"domain" must be the bot\'s. {nearest(str(name), bot.pipelines)}')
        act = parse_act(turn["system"])
        if act.type not in ACT_TYPES or not turn["system"].lower().lstrip().startswith(act.type):
            raise InputError(f"{turn['system']!r:.80} is not an act such as request(area).")
        if dialogue.over:
            break
        nbest = read_nbest(turn["nbest"]) if "nbest" in turn else dialogue.read(turn["user"], name)
        check_slots(nbest, bot.pipelines[name].domain)
        for agent in dialogue.steps(nbest, name):
            policy, belief = agent.policy, agent.belief
            if not (action := policy.actions.nearest_to(Move(act, turn.get("action")))):
                return None
            own = policy.take(action, belief, Random(0)).act
            agent.commit(policy.recall(belief, Move(own, action)))
    return dialogue
