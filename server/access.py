"""Who may do what: the visitors' token, the operator's secret, and other sites."""

import hmac
import ipaddress
import os
import re
import secrets
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gpdial.support.errors import InputError
from gpdial.support.files import read_text

_ORIGIN = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]+)?/?")


@dataclass(frozen=True)
class Access:
    token: str | None = None
    secret: str | None = None
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.token and self.token == self.secret:
            raise InputError(
                "The operator's secret must differ from the token, which visitors see."
            )

    def has_signed(self, user: str, signature: str) -> bool:
        if not self.secret:
            return False
        expected = hmac.digest(self.secret.encode(), user.encode(), "sha256").hex()
        return hmac.compare_digest(expected.encode(), signature.encode())

    def visitor(self, peer: str, forwarded_for: str) -> str | None:
        """A daily pseudonym for a public address. A private one may be a proxy, so it has none.

        A private peer is trusted to have added the last address in X-Forwarded-For.
        """
        for text in (peer, forwarded_for.rpartition(",")[2].strip()):
            with suppress(ValueError):
                address = ipaddress.ip_address(text)
                address = getattr(address, "ipv4_mapped", None) or address
                if address.is_global and self.secret:
                    own = b"\0%d " % (time.time() // 86_400) + address.packed[:8]  # IPv6 by its /64
                    return hmac.digest(self.secret.encode(), own, "sha256").hex()[:16]
        return None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def origin_of(given: str) -> str:
    """A site, as a browser writes it in the header Origin."""
    if not (found := _ORIGIN.fullmatch(given.strip().lower())):
        raise InputError(f"--allow-origin takes a site such as https://shop.example, not {given}.")
    scheme, host, port = found.groups("")
    return f"{scheme}://{host}{'' if port == {'http': ':80', 'https': ':443'}[scheme] else port}"


def kept_secret(path: Path) -> str:
    """It is made the first time, for its owner alone to read. Servers that start together agree."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                print(secrets.token_urlsafe(24), file=draft, flush=True)
                with suppress(FileExistsError):
                    os.link(draft.name, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Pass --admin-token.") from None
    if not (secret := read_text(path).strip()):
        raise InputError(f"{path} is empty. Remove it, and a new secret is made.")
    return secret
