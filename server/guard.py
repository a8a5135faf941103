"""What is checked before a request reaches the API: who sent it, and its size."""

import hmac
import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64_000


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """Dialogues and users need the token. Without one, no other site's page may reach them."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._expected = token and f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        refusal = self._check_sender(scope["path"], dict(scope["headers"]))
        body, more = b"", True
        while more and not refusal:
            message = await receive()
            body, more = body + message.get("body", b""), message.get("more_body", False)
            if len(body) > MAX_BODY_BYTES:
                refusal = 413, f"A request may have at most {MAX_BODY_BYTES} bytes."
        if refusal:
            return await JSONResponse({"detail": refusal[1]}, refusal[0])(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)

    def _check_sender(self, path: str, headers: dict[bytes, bytes]) -> tuple[int, str] | None:
        if self._expected:
            trusted = hmac.compare_digest(headers.get(b"authorization", b""), self._expected)
            if path.startswith(("/dialogues", "/users", "/export")) and not trusted:
                return 401, "Send the header Authorization: Bearer TOKEN."
            return None
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        if not _names_loopback(host) or (origin and origin.partition(b"://")[2] != host):
            return 403, "Without a token, this server answers only its own page on loopback."
        return None


@lru_cache(16)
def _names_loopback(host: bytes) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host.decode('latin-1')}").hostname or "")
    except ValueError:
        return False
