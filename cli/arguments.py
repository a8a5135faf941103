"""Flags that several commands share."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gpdial.support.files import PACKAGE
from gpdial.support.notes import show_notes
from gpdial.support.places import Place, beside, place_of

if TYPE_CHECKING:
    from gpdial.experiment.configuration.config import Config
    from gpdial.experiment.deployment import Deployment

F = TypeVar("F", bound=Callable[..., Any])
DEFAULT_CHAT = "config/Tut-generic-CamInfo.cfg"
MAX_LISTED = 1000
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
_GENERAL_FLAGS = ("traindomains", "testdomains")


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
    default=len(os.sched_getaffinity(0))
    if hasattr(os, "sched_getaffinity")
    else os.cpu_count() or 1,
    help="Processes. By default, one for each core.",
)
dialogues_out_flag = click.option(
    "--dialogues-out", type=FILE, metavar="FILE.jsonl", help="Write every test dialogue as JSON."
)
seed_flag = click.option("--seed", type=click.IntRange(0, 2**63 - 1), default=0, show_default=True)
port_flag = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
dry_run_flag = click.option(
    "-n", "--dry-run", is_flag=True, help="Check everything and run nothing."
)


def option_flags(*names: str) -> Callable[[Any], Any]:
    """PyDial's flags that each beat the config option of the same name."""
    return together(
        *(click.option(f"--{name}", help=f"Beats [{_section(name)}] {name}.") for name in names)
    )


def configure(
    path: str, root: Path | None, overrides: Iterable[str], **flags: str | None
) -> "Config":
    from gpdial.experiment.configuration.config import load_config

    return load_config(path, [*overrides, *_as_overrides(flags)], root)


def _as_overrides(flags: dict[str, str | None]) -> list[str]:
    return [
        f"{_section(name)}.{name}={value}" for name, value in flags.items() if value is not None
    ]


def _section(flag: str) -> str:
    return "GENERAL" if flag in _GENERAL_FLAGS else "exec_config"


def listed(names: str) -> list[str]:
    return list(dict.fromkeys(filter(None, (name.strip() for name in names.split(",")))))


source_flags: Callable[[Any], Any] = together(
    click.argument("config", required=False),
    click.option(
        "--domain", "domains", multiple=True, help="A domain, in place of a config. Repeatable."
    ),
)
deployment_flags: Callable[[Any], Any] = together(
    source_flags,
    click.option("-s", "--seed", type=click.IntRange(0, 2**63)),
    click.option(
        "--learn",
        is_flag=True,
        help="Learn from each dialogue, and save a new iteration.",
    ),
    click.option("--webhook", metavar="URL", help="Post each booking here, as JSON."),
    click.option(
        "--webhook-timeout",
        type=click.FloatRange(0.01, 50),
        default=10,
        show_default=True,
        help="Seconds to wait for its answer.",
    ),
)


def store_flag(meaning: str) -> Callable[[Any], Any]:
    return click.option(
        "--store",
        metavar="FILE_OR_URL",
        envvar="PYDIAL_STORE",
        show_envvar=True,
        callback=lambda context, flag, given: (given and place_of(given)) or None,
        help=meaning,
    )


def source_config(
    config: str | None,
    domains: tuple[str, ...],
    root: Path | None = None,
    overrides: tuple[str, ...] = (),
    **flags: str | None,
) -> "Config":
    from gpdial.experiment.deployment import domains_config

    if config and domains:
        raise click.UsageError("Give a config or --domain, not both.")
    if domains:
        return domains_config(listed(",".join(domains)), root, [*overrides, *_as_overrides(flags)])
    return configure(config or str(PACKAGE / DEFAULT_CHAT), root, overrides, **flags)


def deploy(
    seed: int | None,
    learn: bool,
    webhook: str | None,
    webhook_timeout: float,
    store: Place | None,
    **source: Any,
) -> "Deployment":
    from gpdial.conversation.booking.ledger import Bookings
    from gpdial.conversation.booking.webhook import Webhook
    from gpdial.experiment.deployment import Deployment

    config = source_config(**source)
    backend = Webhook(webhook, webhook_timeout) if webhook is not None else None
    deployment = Deployment(config, seed)
    deployment.bot.bookings = Bookings(ledger_place(store), backend)
    if learn:
        deployment.check_can_learn()
    return deployment


def usual_store(config: "Config") -> Path:
    return Path(config.run.log_dir) / f"{config.name}.dialogues.sqlite"


def ledger_place(store: Place | None) -> Place:
    from gpdial.conversation.booking.ledger import DEFAULT_PATH

    return beside(store, "bookings") if store else DEFAULT_PATH


seeds_flag = click.option(
    "-s",
    "--seed",
    "seeds",
    type=Numbers(span=2),
    callback=lambda context, flag, seeds: seeds or [None],
    help="A seed, a list, or '(1,5)' for 1 to 5 in turn.",
)
