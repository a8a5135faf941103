"""Simulated dialogues as data: a JSON line for each, or for each of its domains."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from gpdial.simulation.simulator import Exchange, Outcome
from gpdial.support.errors import InputError
from gpdial.support.files import read_json_lines, replacing
from gpdial.support.formats import SIMULATED_DIALOGUE

Record = dict[str, Any]
Keep = Callable[[Record], None]
_NEEDED = {"version", "trained_dialogues", "goal", "final_goal", "transcript", *Outcome._fields}


def records_of(
    index: int, transcript: Sequence[Exchange], outcomes: Sequence[Outcome]
) -> list[Record]:
    return [
        _record(index, [turn for turn in transcript if turn.domain == outcome.domain], outcome)
        for outcome in outcomes
    ]


def _record(index: int, exchanges: Sequence[Exchange], outcome: Outcome) -> Record:
    turns, to_come = [], outcome.reward
    for turn in exchanges:
        action = turn.decision.action if turn.decision else None
        estimate = turn.decision.estimates().get(action or "") if turn.decision else None
        turns.append(
            {
                "user_act": str(turn.user_act),
                "nbest": [[str(act), confidence] for act, confidence in turn.nbest],
                "reply": turn.reply and str(turn.reply),
                "action": action,
                "estimate": estimate and estimate._asdict(),
                "return": to_come if turn.reply else None,
            }
            | ({"text": turn.text} if turn.text else {})
        )
        to_come -= turn.reward
    return {
        "dialogue": index,
        **outcome._asdict(),
        "reason": outcome.reason or None,
        "goal": _plain(exchanges[0].goal),
        "final_goal": _plain(exchanges[-1].goal),
        "transcript": turns,
        "version": SIMULATED_DIALOGUE.version,
    }


def _plain(goal: Any) -> Any:
    """As JSON would give it back. A user of one's own may have any object for a goal."""
    fields = asdict(goal) if is_dataclass(goal) and not isinstance(goal, type) else goal
    return json.loads(json.dumps(fields, default=str, skipkeys=True))


def as_line(record: Record) -> bytes:
    return f"{json.dumps(record)}\n".encode()


@contextmanager
def recording_to(path: Path | None) -> Iterator[Keep | None]:
    if path is None:
        yield None
        return
    with replacing(path) as file:

        def keep(record: Record) -> None:
            file.write(as_line(record))

        yield keep


def read_records(path: Path, wanted: Mapping[str, str]) -> Iterator[tuple[int, Record]]:
    """Those whose fields read as in `wanted`, with their lines' numbers."""
    for number, record in read_json_lines(path, any_size=True):
        if not _is_whole(record):
            raise InputError(f"{path}, line {number} is not a dialogue that --dialogues-out wrote.")
        SIMULATED_DIALOGUE.check(record["version"], path)
        for field in wanted.keys() - record.keys():
            raise InputError(f"{path} has no field {field}. It has: {', '.join(record)}.")
        if all(_reads_as(record[field], text) for field, text in wanted.items()):
            yield number, record


def _is_whole(record: Any) -> bool:
    try:
        numbers = [record["trained_dialogues"], record["success"]]
        for turn in record["transcript"]:
            numbers += [confidence for _, confidence in turn["nbest"]]
            if estimate := turn["estimate"]:
                numbers += [estimate["mean"], estimate["deviation"], turn["return"]]
        spoken = all(turn.keys() >= {"user_act", "reply"} for turn in record["transcript"])
        return spoken and record.keys() >= _NEEDED and all(map(math.isfinite, numbers))
    except (LookupError, TypeError, ValueError):
        return False


def _reads_as(value: Any, text: str) -> bool:
    return text.lower() in (str(value).lower(), str(value).removesuffix(".0"))
