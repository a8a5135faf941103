"""One pass over recorded dialogues: why they failed, one to show, and the GP's calibration."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpdial.support.errors import InputError

from .records import Record, read_records


class Inspection(NamedTuple):
    reasons: list[dict[str, Any]]  # for each policy and checkpoint, the commonest first
    line: int
    shown: Record
    bins: list[dict[str, float]]


def inspected(
    path: Path, wanted: Mapping[str, str], line: int | None, picture: Path | None
) -> Inspection:
    """Without a `line`, the first failure is shown, or else the first dialogue."""
    counts: dict[tuple[str | None, int], Counter[str | None]] = {}
    first_lines: dict[tuple[Any, ...], int] = {}
    shown: tuple[int, Record] | None = None
    estimates: list[tuple[float, float, float]] = []
    for number, record in read_records(path, wanted):
        group = record.get("policy"), record["trained_dialogues"]
        counts.setdefault(group, Counter())[record["reason"]] += 1
        first_lines.setdefault((*group, record["reason"]), number)
        more_telling = not shown or shown[1]["success"] > record["success"]
        if number == line or (line is None and more_telling):
            shown = number, record
        if picture:
            turns = ((turn["estimate"], turn["return"]) for turn in record["transcript"])
            estimates += [(x["mean"], x["deviation"], real) for x, real in turns if x]
    if not shown:
        where = (" that fits --where" if wanted else "") + (f" on line {line}" if line else "")
        raise InputError(f"{path} has no dialogue{where}.")
    reasons = [
        {
            "policy": policy, "trained_dialogues": trained, "reason": reason, "dialogues": count,
            "share": count / own.total(), "first_line": first_lines[policy, trained, reason],
        }
        for (policy, trained), own in counts.items()
        for reason, count in own.most_common()
    ]  # fmt: skip
    return Inspection(reasons, *shown, _calibrate(estimates, picture) if picture else [])


def _calibrate(
    estimates: list[tuple[float, float, float]], picture: Path
) -> list[dict[str, float]]:
    from .calibration import by_deviation, draw_calibration

    if not estimates:
        raise InputError("These dialogues have no estimates. Only a GP policy gives them.")
    draw_calibration(np.array(estimates), picture)
    return [own._asdict() for own in by_deviation(np.array(estimates))]
