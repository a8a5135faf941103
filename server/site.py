"""What every app here has: the guard, one form for problems, and a page."""

import json
import sqlite3
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles

from gpdial import __version__
from gpdial.support.errors import InputError

from .guard import Guard
from .schemas import Problem
from .service import Refusal

PAGE = Path(__file__).with_name("page")
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (400, 401, 403, 404, 409, 413, 422, 429, 503)
}


def make_site(page: str, token: str | None = None, lifespan: Any = None) -> FastAPI:
    # FastAPI's own documentation pages would load scripts from another site.
    app = FastAPI(
        title="gpdial",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        responses=_PROBLEMS,
    )
    app.add_middleware(Guard, token=token)
    for kind in (Refusal, InputError, RequestValidationError, sqlite3.Error):
        app.add_exception_handler(kind, _problem)

    @app.get("/", include_in_schema=False)
    async def front_page() -> Response:
        policy = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"
        return FileResponse(PAGE / page, headers={"Content-Security-Policy": policy})

    app.mount("/page", StaticFiles(directory=PAGE))
    return app


async def _problem(request: Request, error: Exception) -> Response:
    status, message = 422, str(error)
    if isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, sqlite3.Error):
        status, message = 503, f"Nothing was changed, as the store cannot be written: {error}."
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    return Response(json.dumps({"detail": message}), status, media_type="application/json")
