"""Per-user dialogue logs: JSON Lines, a dialogue to a line.

    {"user": "u1", "score": 14, "success": true,
     "turns": [{"state": [...], "action": 2, "reward": -1}]}

Our own slot-filling records also hold the `dialogue`, whose acts are what happened, and the
`domain` that the record is about. Their turns hold the features as they were then, with `taken`,
`options` and `allowed` as in `Turns`, so that `adapt fit` needs no domain. `features` names them.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpdial.policy.structured.layout import KINDS, LAYOUT, FeatureLayout
from gpdial.policy.structured.turns import Turns
from gpdial.support.errors import InputError
from gpdial.support.files import as_text, read_json_lines
from gpdial.support.formats import USER_RECORD

from .fitted_q import LinearFittedQ
from .fitting import Fitter
from .slot_filling import generic_fitter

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
        "version": USER_RECORD.version,
        "user": user,
        "score": float(turns.rewards.sum()),
        "success": success,
        "starter": starter,
        "features": LAYOUT._asdict(),
        "turns": [dict(zip(columns, turn)) for turn in zip(*columns.values())],
    }


def record_turns(record: Mapping[str, Any]) -> Turns:
    """The inverse of `as_record`. Features that were added since are 0."""
    turns, layout = record["turns"], record_layout(record)
    kinds, dialogue_names, slot_names = layout
    count, options = len(turns), sum(len(turn["options"]) for turn in turns)

    def column(name: str, *shape: int) -> Any:
        return _finite([turn[name] for turn in turns]).reshape(shape)

    def by_option(name: str, width: int) -> Any:
        return _finite([row for turn in turns for row in turn[name]]).reshape(options, width)

    stored = Turns(
        shared=column("state", count, len(dialogue_names)),
        taken=column("taken", count, len(slot_names)),
        groups=np.array([kinds.index(turn["action"]) for turn in turns], np.int32),
        rewards=column("reward", count),
        remaining=np.arange(count - 1, -1, -1, dtype=np.int32),
        option_counts=np.array([len(turn["options"]) for turn in turns], np.int32),
        options=by_option("options", len(slot_names)),
        allowed=by_option("allowed", len(kinds)) > 0,
    )
    return layout.turns(stored)


def record_layout(record: Mapping[str, Any]) -> FeatureLayout:
    USER_RECORD.check(record.get("version", 1), "A user's record")
    return FeatureLayout.of(record.get("features", {}))


def read_logs(path: Path) -> Logs:
    """Slot-filling logs get the structured GP, and any others linear Fitted-Q."""
    users: dict[str, list[Any]] = {}
    shapes = set()
    for number, record in read_json_lines(path):
        try:
            USER_RECORD.check(record.get("version", 1), f"{path}, line {number}")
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
