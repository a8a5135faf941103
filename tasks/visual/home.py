"""The folder under `--out` that holds one photo folder's questions, logs and runs."""

import json
import os
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from gpdial.support.errors import InputError
from gpdial.support.files import read_json, write_text
from gpdial.support.formats import PHOTO_FOLDER

SAMPLE = 32  # digests, by which a folder is known after it has moved


def home_of(folder: Path, out: Path, digests: Sequence[str]) -> Path:
    """It has the folder's name, with a number if another folder has had that name."""
    folder, root = folder.resolve(), out.resolve()
    homes = (out / (folder.name if n == 1 else f"{folder.name}-{n}") for n in count(1))
    notes = {path.parent: _read(path) for path in sorted(out.glob("*/folder.json"))}
    owners = {home: Path(os.path.normpath(root / path)) for home, (path, _) in notes.items()}
    unused = (home for home in homes if home not in notes)
    own = [home for home, owner in owners.items() if owner == folder]
    moved = [
        home
        for home, (_, sample) in notes.items()
        if not owners[home].exists() and 2 * len(set(sample).intersection(digests)) > len(sample)
    ]
    home = next(x for x in chain(own, moved, unused) if not x.is_file())
    # One inside `out`, such as the drawn shapes, stays itself when `out` is copied.
    place = str(folder.relative_to(root) if folder.is_relative_to(root) else folder)
    sample = list(digests[:SAMPLE])
    if notes.get(home) != (place, sample):
        content = {"version": PHOTO_FOLDER.version, "folder": place, "photos": sample}
        write_text(home / "folder.json", json.dumps(content, indent=1))
    return home


def _read(path: Path) -> tuple[str, list[str]]:
    try:
        note = read_json(path)
        PHOTO_FOLDER.check(note["version"], path)
        return str(note["folder"]), list(map(str, note["photos"]))
    except (LookupError, TypeError):
        raise InputError(f"{path} is damaged. Remove it, and it will be written again.") from None
