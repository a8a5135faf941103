"""Finished games, a line of JSON for each."""

import json
from pathlib import Path
from typing import Any

from gpdial.support.errors import InputError
from gpdial.support.formats import Format


def log_game(path: Path, kind: Format, **game: Any) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(json.dumps({"version": kind.version, **game}) + "\n")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
