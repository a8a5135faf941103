"""Running the app."""

import gc
import logging
import socket
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from gpdial.adaptation.users import Users
from gpdial.experiment.deployment import Deployment
from gpdial.support.errors import InputError

from .app import make_app
from .guard import is_loopback
from .service import Limits, Service
from .store import Store

log = logging.getLogger(__name__)


def serve(
    deployment: Deployment,
    host: str,
    port: int,
    token: str | None,
    store: Path | None,
    starters: Path | None,
    limits: Limits,
    learning: bool,
) -> None:
    listener = listen(host, port, token)
    config = deployment.experiment.config
    store = store or Path(config.run.log_dir) / f"{config.name}.dialogues.sqlite"
    users = Users(store.with_suffix(".users.sqlite"), starters)
    app = make_app(Service(deployment, Store(store), users, limits, learning), token)
    run(app, listener, f"dialogues in {store}")


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not token and not is_loopback(host):
        raise InputError(
            f"{host} is not loopback, so it needs a secret: set PYDIAL_TOKEN, or pass --token."
        )
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket, content: str) -> None:
    host, port, *_ = listener.getsockname()
    log.warning(
        "Serving at http://%s:%d/ with %s.", f"[{host}]" if ":" in host else host, port, content
    )
    gc.freeze()  # or every full collection would stall all clients
    uvicorn.Server(
        uvicorn.Config(app, log_level="warning", access_log=False, proxy_headers=False)
    ).run([listener])
