"""`pydial serve`."""

from pathlib import Path
from typing import Any

import click

from gpdial.support.errors import needs_extra

from .arguments import (
    FILE,
    deploy,
    deployment_flags,
    message_flags,
    option_flags,
    overrides_flag,
    port_flag,
    root_flag,
)


@click.command()
@deployment_flags
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token."
)
@port_flag
@click.option(
    "--token", envvar="PYDIAL_TOKEN", show_envvar=True, help="The secret that clients must send."
)
@click.option(
    "--store",
    type=FILE,
    help="The SQLite file. By default, beside the logs.",
)
@click.option(
    "--idle",
    type=click.FloatRange(0.1),
    default=3600,
    show_default=True,
    help="Seconds until a silent dialogue is dropped.",
)
@click.option(
    "--max-dialogues",
    type=click.IntRange(1),
    default=10_000,
    show_default=True,
    help="Open at once.",
)
@click.option(
    "--starters",
    type=FILE,
    help="For new users, from `pydial adapt fit`.",
)
@option_flags("trainerrorrate", "trainsourceiteration")
@root_flag
@overrides_flag
@message_flags
def serve(
    learn: bool,
    host: str,
    port: int,
    token: str | None,
    store: Path | None,
    starters: Path | None,
    idle: float,
    max_dialogues: int,
    **source: Any,
) -> None:
    """Serve a policy over HTTP, with a page to talk to it."""
    with needs_extra("serve"):
        from gpdial.server import running
        from gpdial.server.service import Limits

    running.serve(
        deploy(learn=learn, store=store, **source),
        host,
        port,
        token,
        store,
        starters,
        Limits(idle, max_dialogues),
        learn,
    )
