"""What every app here has: the guard, one form for problems, and a page."""

import json
import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse, Response

from gpdial import __version__
from gpdial.support.errors import InputError, Unavailable

from .access import Access
from .guard import Guard
from .pages import page_file
from .refusal import STORE_IS_DOWN, Refusal
from .schemas import Problem

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem} for status in (400, 401, 403, 404, 409, 413, 422, 429, 503)
}

log = logging.getLogger(__name__)


def make_site(page: str, access: Access, lifespan: Any = None) -> FastAPI:
    # With an `openapi_url`, FastAPI would add pages that load scripts from another site.
    app = FastAPI(
        title="gpdial",
        version=__version__,
        lifespan=lifespan,
        openapi_url=None,
        responses=_PROBLEMS,
    )
    app.add_middleware(Guard, access=access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Idempotency-Key"],
        )
    for kind in (Refusal, InputError, RequestValidationError):
        app.add_exception_handler(kind, _problem)

    @app.get("/openapi.json", include_in_schema=False)
    async def schema() -> Response:
        return JSONResponse(app.openapi())

    @app.get("/", include_in_schema=False)
    async def front_page() -> Response:
        return page_file(page, access.origins)

    @app.get("/page/{name}", include_in_schema=False)
    async def part_of_a_page(name: str) -> Response:
        return page_file(name)

    return app


async def _problem(request: Request, error: Exception) -> Response:
    status, message = 422, str(error)
    if isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, Unavailable):
        log.error("%s", error)
        status, message = 503, f"{STORE_IS_DOWN}, with the same Idempotency-Key."
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
    return Response(json.dumps({"detail": message}), status, media_type="application/json")
