"""The file that holds one benchmark run."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from gpdial import __version__
from gpdial.experiment.reporting.results import MEASURES, Result
from gpdial.support.errors import InputError
from gpdial.support.files import read_json, write_text
from gpdial.support.formats import BENCHMARK_RUN

from .tasks import Performed, Run


class StoredRun(NamedTuple):
    """Version 1 had only the first three."""

    task: str
    policy: str
    results: list[Result]
    overrides: tuple[str, ...]
    code: str | None
    dialogues: dict[str, list[float]]  # each measure of every test dialogue, in order


def write_run(path: Path, run: Run, performed: Performed) -> None:
    content: dict[str, Any] = {
        "format": "gpdial benchmark run", "version": BENCHMARK_RUN.version,
        "task": run.task, "policy": run.policy, "seed": run.seed, "overrides": run.overrides,
        "checkpoints": run.checkpoints, "test_size": run.test_size,
        "gpdial": __version__, "code": performed.code,
        "results": [result._asdict() for result in performed.results],
        "dialogues": {x: [getattr(own, x) + 0 for own in performed.outcomes] for x in MEASURES},
    }  # fmt: skip
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def read_run(path: Path) -> StoredRun:
    content = read_json(path)
    try:
        BENCHMARK_RUN.check(content["version"], path)
        results = [Result(**result) for result in content["results"]]
        later = tuple(content.get("overrides", ())), content.get("code")
        return StoredRun(
            content["task"], content["policy"], results, *later, content.get("dialogues", {})
        )
    except (KeyError, TypeError):
        raise InputError(f"{path} is not a benchmark result. Remove it to run it again.") from None
