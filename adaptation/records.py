"""Per-user dialogue logs: JSON Lines, a dialogue to a line.

    {"user": "u1", "score": 14, "success": true,
     "turns": [{"state": [...], "action": 2, "reward": -1}]}

In our own slot-filling logs a turn also has `taken`, `options` and `allowed`, as in `Turns`.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpdial.ontology.pydial_format.reader import as_text
from gpdial.policy.structured.features import DIALOGUE_FEATURES, SLOT_FEATURES
from gpdial.policy.structured.posterior import KINDS
from gpdial.policy.structured.turns import Turns
from gpdial.support.errors import InputError
from gpdial.support.files import read_json_lines

from .fitted_q import LinearFittedQ
from .fitting import Fitter
from .slot_filling import generic_fitter

VERSION = 1
MAX_ACTIONS, MAX_STATE = 100, 100


class Logs(NamedTuple):
    fitter: Fitter
    users: dict[str, Turns]
    about: dict[str, Any]  # what is needed to apply the weights


def as_record(user: str, turns: Turns, success: bool, starter: int | None) -> dict[str, Any]:
    def rounded(numbers: Any) -> Any:
        return numbers.astype(float).round(4).tolist()

    cuts = np.cumsum(turns.option_counts)[:-1]
    columns = {
        "state": rounded(turns.shared),
        "action": [KINDS[group] for group in turns.groups],
        "reward": rounded(turns.rewards),
        "taken": rounded(turns.taken),
        "options": [rounded(options) for options in np.split(turns.options, cuts)],
        "allowed": [flags.astype(int).tolist() for flags in np.split(turns.allowed, cuts)],
    }
    return {
        "version": VERSION,
        "user": user,
        "score": float(turns.rewards.sum()),
        "success": success,
        "starter": starter,
        "turns": [dict(zip(columns, turn)) for turn in zip(*columns.values())],
    }


def record_turns(record: Mapping[str, Any]) -> Turns:
    """The inverse of `as_record`."""
    turns = record["turns"]
    count, options = len(turns), sum(len(turn["options"]) for turn in turns)

    def column(name: str, *shape: int) -> Any:
        return _finite(np.concatenate([np.ravel(turn[name]) for turn in turns])).reshape(shape)

    return Turns(
        shared=column("state", count, DIALOGUE_FEATURES),
        taken=column("taken", count, SLOT_FEATURES),
        groups=np.array([KINDS.index(turn["action"]) for turn in turns], np.int32),
        rewards=column("reward", count),
        remaining=np.arange(count - 1, -1, -1, dtype=np.int32),
        option_counts=np.array([len(turn["options"]) for turn in turns], np.int32),
        options=column("options", options, SLOT_FEATURES),
        allowed=column("allowed", options, len(KINDS)) > 0,
    )


def read_logs(path: Path) -> Logs:
    """Slot-filling logs get the structured GP, and any others linear Fitted-Q."""
    users: dict[str, list[Any]] = {}
    shapes = set()
    for number, record in read_json_lines(path):
        try:
            if record.get("version", VERSION) > VERSION:
                raise InputError(f"{path} is from a later gpdial. Upgrade gpdial.")
            ours = "options" in record["turns"][0]
            dialogue: Any = (
                record_turns(record) if ours else list(map(_plain_step, record["turns"]))
            )
            users.setdefault(_label(record["user"]), []).append(dialogue)
            shapes |= {0} if ours else {len(state) for state, _, _ in dialogue}
            if len(shapes) > 1:
                raise ValueError("its states differ in length from the others")
        except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f'{path}, line {number}: a dialogue needs "user" and "turns", each with a "state" '
                f'of numbers, an "action" and a "reward" ({error}).'
            ) from None
    if shapes == {0}:
        turns = {user: Turns.joined(dialogues) for user, dialogues in users.items()}
        return Logs(generic_fitter(), turns, {"kind": "slot filling"})
    return _plain_logs(users, path)


def _plain_step(turn: Mapping[str, Any]) -> tuple[Any, str, float]:
    state = _finite(turn["state"])
    if state.ndim != 1 or not 0 < len(state) <= MAX_STATE:
        raise ValueError(f"a state has from 1 to {MAX_STATE} numbers")
    return state, _label(turn["action"]), float(_finite(turn["reward"]))


def _plain_logs(users: dict[str, list[Any]], path: Path) -> Logs:
    steps = [step for dialogues in users.values() for dialogue in dialogues for step in dialogue]
    actions = sorted({action for _, action, _ in steps})
    if len(actions) > MAX_ACTIONS:
        raise InputError(f"{path} is over the limit of {MAX_ACTIONS} different actions.")
    states = np.array([state for state, _, _ in steps], float)
    centre, scale = states.mean(axis=0), np.where(states.std(axis=0) > 0, states.std(axis=0), 1)
    fitter = LinearFittedQ(len(actions), 1 + len(centre), len(centre))

    def standardised(dialogue: list[Any]) -> list[Any]:
        return [((1, *(x - centre) / scale), actions.index(a), reward) for x, a, reward in dialogue]

    turns = {user: fitter.pack(list(map(standardised, own))) for user, own in users.items()}
    about = {
        "kind": "linear",
        "actions": actions,
        "centre": centre.tolist(),
        "scale": scale.tolist(),
    }
    return Logs(fitter, turns, about)


def _label(given: Any) -> str:
    """Programs write the same number as 2 or as 2.0."""
    if not (label := as_text(given)):
        raise ValueError("a user or an action is empty")
    return label


def _finite(numbers: Any) -> Any:
    array = np.array(numbers, float)
    if not (abs(array) < 1e15).all():
        raise ValueError("a number is missing or not finite")
    return array.astype(np.float32)
