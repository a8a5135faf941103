"""From a command's flags to its config, its bot and its store."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gpdial.support.files import PACKAGE
from gpdial.support.places import Place, beside, place_of

from .arguments import listed, together

if TYPE_CHECKING:
    from gpdial.experiment.configuration.config import Config
    from gpdial.experiment.deployment import Deployment

DEFAULT_CHAT = "config/Tut-generic-CamInfo.cfg"
_GENERAL_FLAGS = ("traindomains", "testdomains")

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


def _as_overrides(flags: dict[str, str | None]) -> list[str]:
    return [
        f"{_section(name)}.{name}={value}" for name, value in flags.items() if value is not None
    ]


def _section(flag: str) -> str:
    return "GENERAL" if flag in _GENERAL_FLAGS else "exec_config"
