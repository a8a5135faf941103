"""Reading lines of text or JSON from standard input."""

import json
from collections.abc import Iterator
from typing import Any

import click

from gpdial.support.errors import InputError


def input_lines() -> Iterator[str]:
    lines = click.open_file("-", encoding="utf-8-sig", errors="replace")
    return filter(None, map(str.strip, lines))


def json_object(line: str) -> dict[str, Any]:
    try:
        message: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This line starts like JSON but is not ({error}): {line[:80]}") from None
    return message
