"""The MCP server on standard input and output, or as a route of the HTTP server."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

from fastapi import FastAPI
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings

from gpdial.server.chores import doing_chores
from gpdial.server.forgetting import Forgetter
from gpdial.server.guard import MCP_PATH
from gpdial.server.service import Service

from .protocol import make_server


async def talk_on_stdio(service: Service) -> None:
    """Until the client closes its end."""
    server = make_server(service, lambda request: None)
    async with doing_chores(service, Forgetter(service)), stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def add_route(
    app: FastAPI, service: Service, visitor_of: Callable[[Any], str | None]
) -> AbstractAsyncContextManager[None]:
    """Gives what must be entered while the app runs. With no sessions, any worker can answer."""
    server = make_server(service, visitor_of)
    guarded_already = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    own = server.streamable_http_app(
        streamable_http_path=MCP_PATH,
        json_response=True,
        stateless_http=True,
        transport_security=guarded_already,
    )
    app.router.routes += own.routes
    return server.session_manager.run()
