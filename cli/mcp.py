"""`pydial mcp`."""

from typing import Any

import click

from gpdial.support.errors import needs_extra

from .serve import run_server, server_flags


@click.command()
@click.option(
    "--http", is_flag=True, help="Serve at /mcp, beside all that `serve` has, and not on stdio."
)
@server_flags
def mcp(http: bool, **flags: Any) -> None:
    """Give a language-model agent tools to search and book, by the Model Context Protocol."""
    with needs_extra("mcp"):
        from gpdial.server.mcp import transports  # noqa: F401 (a worker would fail later)
    run_server(mcp=True, stdio=not http, **flags)
