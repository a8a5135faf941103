"""`pydial serve`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gpdial.support.errors import needs_extra
from gpdial.support.places import Place, named

from .arguments import FILE, message_flags, overrides_flag, port_flag, root_flag, together
from .sources import deploy, deployment_flags, option_flags, store_flag, usual_store

server_flags: Callable[[Any], Any] = together(
    deployment_flags,
    click.option(
        "--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token."
    ),
    port_flag,
    click.option(
        "--token", envvar="PYDIAL_TOKEN", show_envvar=True, help="What visitors must send."
    ),
    click.option(
        "--admin-token",
        "secret",
        envvar="PYDIAL_ADMIN_TOKEN",
        show_envvar=True,
        help="The operator's secret. By default one is made, and kept beside the store.",
    ),
    click.option(
        "--allow-origin",
        "origins",
        multiple=True,
        metavar="SITE",
        help="A site that may embed the page and call the API. Repeatable.",
    ),
    store_flag("A SQLite file, or postgresql://... By default, a file beside the logs."),
    click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True),
    click.option(
        "--keep",
        type=click.FloatRange(0),
        default=30,
        show_default=True,
        help="Days for which a dialogue's words are kept.",
    ),
    click.option(
        "--no-gate",
        is_flag=True,
        help="With --learn: no test of a version, and no quota on a visitor.",
    ),
    click.option(
        "--idle",
        type=click.FloatRange(0.1),
        default=3600,
        show_default=True,
        help="Seconds until a silent dialogue is closed.",
    ),
    click.option(
        "--max-dialogues",
        type=click.IntRange(1),
        default=10_000,
        show_default=True,
        help="Open at once.",
    ),
    click.option("--starters", type=FILE, help="For new users, from `pydial adapt fit`."),
    option_flags("trainerrorrate", "trainsourceiteration"),
    root_flag,
    overrides_flag,
    message_flags,
)


@click.command()
@server_flags
def serve(**flags: Any) -> None:
    """Serve a policy over HTTP, with a page for customers and one for the operator."""
    run_server(mcp=False, stdio=False, **flags)


def run_server(
    mcp: bool,
    stdio: bool,
    learn: bool,
    host: str,
    port: int,
    token: str | None,
    secret: str | None,
    origins: tuple[str, ...],
    store: Place | None,
    workers: int,
    keep: float,
    no_gate: bool,
    starters: Path | None,
    idle: float,
    max_dialogues: int,
    **source: Any,
) -> None:
    with needs_extra("serve"):
        from gpdial.server import running
    from gpdial.server.access import Access, kept_secret, origin_of
    from gpdial.server.learning.origin import settle_origin
    from gpdial.server.settings import Limits, Setup
    from gpdial.server.store.dialogues import Store

    origins, limits = tuple(map(origin_of, origins)), Limits(idle, max_dialogues, keep)
    deployment = deploy(learn=learn, store=store, **source)
    listeners = [] if stdio else running.one_for_each(running.listen(host, port, token), workers)
    config, bookings = deployment.experiment.config, deployment.bot.bookings
    store = store or usual_store(config)
    origin = settle_origin(deployment, Store(store), learn)
    del deployment  # each worker loads its own
    setup = Setup(
        config, source["seed"], store, bookings.path, bookings.backend, starters, limits,
        learn, not no_gate, origin, mcp,
    )  # fmt: skip
    if stdio:
        return running.serve_on_stdio(setup)
    content = f"{'MCP at /mcp, ' if mcp else ''}dialogues in {named(store)}"
    if not secret:
        file = (store if isinstance(store, Path) else usual_store(config)).with_suffix(".secret")
        secret, content = kept_secret(file), f"{content}, and the secret for /admin in {file}"
    return running.serve(setup, Access(token, secret, origins), listeners, content)
