"""Flags that several commands share."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from gpdial.support.notes import show_notes

F = TypeVar("F", bound=Callable[..., Any])
MAX_LISTED = 1000
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


class Numbers(click.ParamType[list[int]]):
    """`3`, `1,2,5` or `(1,2,5)`. In round brackets, `span` numbers are an inclusive range."""

    name = "numbers"

    def __init__(self, span: int = 0, highest: int = 2**63) -> None:
        self.span, self.highest = span, highest

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[int]:
        parts = [part.strip() for part in str(value).strip("()[] ").split(",")]
        if not all(
            re.fullmatch(r"[0-9]{1,19}", part) and int(part) <= self.highest for part in parts
        ):
            self.fail(
                f"{value} is not a list of whole numbers from 0 to {self.highest}.", param, ctx
            )
        numbers = list(map(int, parts))
        if len(numbers) == self.span and str(value).startswith("("):
            first, last, step = [*numbers, 1][:3]
            if not step or not 0 <= (last - first) // step < MAX_LISTED:
                self.fail(f"{value} must span from 1 to {MAX_LISTED} numbers.", param, ctx)
            return list(range(first, last + 1, step))
        return list(dict.fromkeys(numbers))


def _show_notes(context: click.Context, flag: click.Parameter, quiet: bool) -> None:
    show_notes(logging.WARNING if quiet else logging.INFO)


root_flag = click.option(
    "--root",
    type=click.Path(path_type=Path),
    help="A folder with domains and nested files, such as PyDial's.",
)
json_flag = click.option(
    "--json", "as_json", is_flag=True, help="Print JSON only; messages go to standard error."
)
message_flags: Callable[[Any], Any] = together(
    click.option(
        "-q",
        "--quiet",
        is_flag=True,
        expose_value=False,
        callback=_show_notes,
        help="Show only results and warnings.",
    ),
    click.option("-v", "--verbose", is_flag=True, expose_value=False, hidden=True),
)
overrides_flag = click.option(
    "--set",
    "overrides",
    multiple=True,
    metavar="SECTION.OPTION=VALUE",
    help="Override the config. Repeatable.",
)
config_flags: Callable[[Any], Any] = together(root_flag, overrides_flag, json_flag, message_flags)
workers_flag = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    default=1,
    help="Processes for dialogues without learning. Results are the same.",
)
all_cores_flag = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    default=_CORES,
    help="Processes. By default, one for each core.",
)
dialogues_out_flag = click.option(
    "--dialogues-out", type=FILE, metavar="FILE.jsonl", help="Write every test dialogue as JSON."
)
seed_flag = click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0, show_default=True)
seeds_flag = click.option(
    "-s",
    "--seed",
    "seeds",
    type=Numbers(span=2),
    callback=lambda context, flag, seeds: seeds or [None],
    help="A seed, a list, or '(1,5)' for 1 to 5 in turn.",
)
port_flag = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
dry_run_flag = click.option(
    "-n", "--dry-run", is_flag=True, help="Check everything and run nothing."
)


def listed(names: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (name.strip() for name in names.split(",")))))
