"""What is checked before a request reaches the API: who sent it, and its size."""

import hmac
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .access import Access, is_loopback
from .pages import page_file

MAX_BODY_BYTES = 64_000
MCP_PATH = "/mcp"
OPERATORS = ("/admin", "/export", "/metrics", "/users")
_NEEDS_SECRET = "Send the header Authorization: Bearer SECRET, with the operator's secret."


class Guard:
    """Without a token, only the server's own page and the allowed sites may reach it.

    It notes in the scope whether the sender is the `operator`, and the request's `body`.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._origins = app, [x.encode() for x in access.origins]
        self._token, self._secret = (
            x and f"Bearer {x}".encode() for x in (access.token, access.secret)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = dict(scope["headers"])
        scope["operator"] = _bears(headers, self._secret)
        refusal = None if scope["operator"] else self._check_visitor(scope["path"], headers)
        if refusal and refusal[0] == 401 and scope["path"] == "/admin":
            # The page holds no data. It asks for the secret, and then for the rest.
            return await page_file("admin.html", status=401)(scope, receive, send)
        body, more = b"", True
        while more and not refusal:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                refusal = 413, f"A request may have at most {MAX_BODY_BYTES} bytes."
        if refusal:
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        scope["body"] = body
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check_visitor(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        if path.startswith(OPERATORS):
            return 401, _NEEDS_SECRET
        if self._token:
            if path.startswith(("/dialogues", MCP_PATH)) and not _bears(headers, self._token):
                return 401, "Send the header Authorization: Bearer TOKEN."
            return None
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        foreign = origin and origin.partition(b"://")[2] != host and origin not in self._origins
        if foreign or not _names_loopback(host):
            return 403, "Without a token, this server answers only its own page on loopback."
        return None


def _bears(headers: dict[bytes, bytes], expected: bytes | str | None) -> bool:
    given = headers.get(b"authorization", b"")
    return isinstance(expected, bytes) and hmac.compare_digest(given, expected)


@lru_cache(16)
def _names_loopback(host: bytes) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host.decode('latin-1')}").hostname or "")
    except ValueError:
        return False
