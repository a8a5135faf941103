"""Writing logs with PyDial's lines, so that what reads its logs reads these."""

import re
import time
from collections.abc import Iterable
from pathlib import Path

from gpdial.experiment.reporting.results import Result
from gpdial.simulation.simulator import Exchange, Outcome
from gpdial.support.errors import InputError
from gpdial.support.formats import LOG

_HEADER = re.compile(r"gpdial log \d+, run (\S+)")


class Log:
    """Lines are held until `flush`. A resumed log is first cut back to `keep` bytes."""

    def __init__(self, path: Path | None, level: str, run: str, keep: int = 0) -> None:
        self.path = path
        self.wants_turns = path is not None and level in ("debug", "info", "dial")
        self.size = keep if path and path.is_file() and path.stat().st_size >= keep else 0
        self._lines: list[str] = []
        if not self.size:
            self._add("INFO", [f"gpdial log {LOG.version}, run {run}"])
        self.flush()

    def note(self, message: str) -> None:
        self._add("RESULTS", [message])

    def evaluating(self, policy: str, error_percent: int, dialogues: int) -> None:
        self.note(
            f"*** Evaluating {policy}: error-rate={error_percent} num-dialogs={dialogues} ***"
        )

    def results(self, results: Iterable[Result], measures: dict[str, str]) -> None:
        for x in results:
            lines = [
                f"Results for domain: {x.domain} "
                f"--evaluated by: {measures[x.domain]} success evaluator",
                f"# of dialogues  = {x.dialogues}",
                f"Average reward  = {x.reward:.2f} +- {x.reward_margin:.2f}",
                f"Average success = {100 * x.success:.2f} +- {100 * x.success_margin:.2f}",
                f"Average turns   = {x.turns:.2f} +- {x.turns_margin:.2f}",
            ]
            self._add("RESULTS", lines)
        self.flush()

    def turns(self, lines: Iterable[str]) -> None:
        self._add("DIAL", lines)
        if len(self._lines) > 10_000:
            self.flush()

    def flush(self) -> None:
        content, self._lines = "".join(self._lines).encode(), []
        if self.path is None:
            return
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self.size)
                file.write(content)
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {error.strerror}.") from None
        self.size += len(content)

    def _add(self, level: str, messages: Iterable[str]) -> None:
        start = f"{level:7}:: {time.strftime('%H:%M:%S')}: root {'gpdial':>20} :  "
        self._lines += [f"{start}{message}\n" for message in messages]


def dialogue_lines(transcript: list[Exchange], outcomes: list[Outcome]) -> list[str]:
    lines = ["** Turn 0 **", "| Sys > hello()"]
    for turn, exchange in enumerate(transcript, 1):
        lines.append(f"| User > {exchange.user_act}")
        if exchange.reply:
            lines += [f"** Turn {turn} **", f"| Sys > {exchange.reply}"]
    return lines + [f"rew = {x.reward:g}, suc = {x.success:d}, turn = {x.turns}" for x in outcomes]


def run_of_log(path: Path) -> str | None:
    with path.open(encoding="utf-8", errors="replace") as file:
        header = _HEADER.search(file.readline(200))
    return header[1] if header else None
