"""A back end that is reached over HTTP."""

import json
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit

from gpdial.support.errors import InputError
from gpdial.support.settings import real

from .entries import Booking, Refused

REFUSALS = (400, 403, 404, 409, 410, 422)  # after any other error, it may have booked
MOST_BYTES = 2**16


class Webhook:
    """Posts a booking as JSON. The answer is `{"reference": ...}` or `{"reason": ...}`."""

    def __init__(self, url: str, timeout: float = 10) -> None:
        if not isinstance(url, str) or urlsplit(url).scheme not in ("http", "https"):
            raise InputError(f"A webhook must start with http:// or https://, unlike {url!r:.80}.")
        self.url, self.timeout = url, real(0.01, 50).require("timeout", timeout)

    def __call__(self, booking: Booking) -> Any:
        from urllib.request import Request, urlopen  # slow to import, and seldom needed

        headers = {"Content-Type": "application/json", "Idempotency-Key": booking.key}
        request = Request(self.url, json.dumps(booking._asdict()).encode(), headers)
        try:
            response = urlopen(request, timeout=self.timeout)
        except HTTPError as error:
            if error.code not in REFUSALS:
                raise
            response = error
        with response:
            answer = json.loads(response.read(MOST_BYTES))
        if "reason" in answer and not answer.get("reference"):
            raise Refused(str(answer["reason"])[:300])
        return answer["reference"]
