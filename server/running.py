"""Running a server: its workers, and its learner."""

import asyncio
import gc
import logging
import socket
import sys
from collections.abc import Callable
from functools import partial

import uvicorn
from fastapi import FastAPI

from gpdial.support.errors import InputError
from gpdial.support.interrupts import interrupt_deferred
from gpdial.support.notes import show_notes
from gpdial.support.threads import one_thread

from .access import Access, is_loopback
from .app import make_app
from .children import Job, kept_alive
from .learning.learner import Learner
from .service import Service
from .settings import Setup

log = logging.getLogger(__name__)


def serve(setup: Setup, access: Access, listeners: list[socket.socket], content: str) -> None:
    """With a worker for each listener. A lone worker is this process itself."""
    app = make_app(Service(setup), access) if len(listeners) == 1 else None
    jobs: list[Job] = [] if app else [partial(_work, setup, access, own) for own in listeners]
    jobs += [partial(_learn, setup)] if setup.learning else []
    # Uvicorn raises a signal again once it has stopped, which must not cut short the others' stop.
    with interrupt_deferred() as stop, kept_alive(jobs):
        announce(listeners[0], content)
        if app and not stop.is_set():
            run(app, listeners[0])
        else:
            stop.wait()
    if stop.by_keyboard:
        raise KeyboardInterrupt


def serve_on_stdio(setup: Setup) -> None:
    from .mcp.transports import talk_on_stdio

    service = Service(setup)
    with kept_alive([partial(_learn, setup)] if setup.learning else []):
        asyncio.run(talk_on_stdio(service))


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if not token and not is_loopback(host):
        raise InputError(
            f"{host} is not loopback, so it needs a secret: set PYDIAL_TOKEN, or pass --token."
        )
    return _bind(host, port)


def one_for_each(listener: socket.socket, workers: int) -> list[socket.socket]:
    """Linux deals connections evenly among sockets. From a shared one, a worker may take most."""
    if workers == 1 or sys.platform != "linux":
        return [listener] * workers
    host, port, *_ = listener.getsockname()
    listener.close()  # it has shown that the port was free
    return [_bind(host, port, shared=True) for _ in range(workers)]


def _bind(host: str, port: int, shared: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=1024, reuse_port=shared
        )
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def announce(listener: socket.socket, content: str) -> None:
    host, port, *_ = listener.getsockname()
    log.warning(
        "Serving at http://%s:%d/ with %s.", f"[{host}]" if ":" in host else host, port, content
    )


def run(app: FastAPI, listener: socket.socket) -> None:
    gc.freeze()  # or every full collection would stall all clients
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=60,
    )
    uvicorn.Server(config).run([listener])


def _work(setup: Setup, access: Access, listener: socket.socket, ready: Callable[[], None]) -> None:
    _settle_in()
    app = make_app(Service(setup), access)
    ready()
    run(app, listener)


def _learn(setup: Setup, ready: Callable[[], None]) -> None:
    _settle_in()
    with interrupt_deferred(patient=True) as stop:
        learner = Learner(setup)
        ready()
        show_notes(logging.WARNING)
        learner.run(stop)


def _settle_in() -> None:
    show_notes(logging.ERROR)  # the parent has said the rest
    one_thread()
    gc.set_threshold(50_000)
