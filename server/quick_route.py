"""A route that reads its own arguments. FastAPI's general way took a tenth of a turn's time."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_type_hints

from fastapi import Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError

from .refusal import Refusal

LONGEST_KEY = 255
Key = Annotated[str | None, Header(alias="Idempotency-Key", max_length=LONGEST_KEY)]
_FLAG = TypeAdapter(bool)


class QuickRoute(APIRoute):
    """Its function takes `body` and `key`, and may take `request`, `page` and those in its path.

    The OpenAPI schema still comes from the function's signature.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        hints = get_type_hints(endpoint := self.endpoint)
        model = TypeAdapter[Any](hints["body"])

        async def handle(request: Request) -> Response:
            scope = request.scope
            key = request.headers.get("idempotency-key")
            if key and len(key) > LONGEST_KEY:
                raise Refusal(422, f"An Idempotency-Key has at most {LONGEST_KEY} characters.")
            given = {**scope["path_params"], "key": key}
            given["body"] = _read("body", model.validate_json, scope["body"] or b"null")
            if "request" in hints:
                given["request"] = request
            if scope["query_string"] and "page" in hints:
                page = request.query_params.get("page", False)
                given["page"] = _read("page", _FLAG.validate_python, page)
            response: Response = await endpoint(**given)
            return response

        return handle


def _read(name: str, validate: Callable[[Any], Any], given: Any) -> Any:
    try:
        return validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise RequestValidationError([first | {"loc": (name, *first["loc"])}]) from None
