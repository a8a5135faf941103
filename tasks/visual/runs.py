"""Where an index's trained models are kept, and that they still fit it."""

import hashlib
from typing import Any

from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.tasks.neural.shelf import Shelf

from .index import Index


def begin_run(index: Index, system: str, seed: int, photos: Tensor, **settings: Any) -> Shelf:
    seen = "".join(index.digests[photo] for photo in photos.tolist())
    about = {
        "seed": seed,
        "questions": index.fingerprint,
        "photos": hashlib.sha256(seen.encode()).hexdigest()[:16],
    }
    return Shelf.begin(index.home / system / f"seed{seed}", about | settings, index.progress)


def trained_runs(index: Index, system: str, needed: bool = True) -> list[Shelf]:
    """One for each seed."""
    shelves = Shelf.every_seed(index.home / system)
    command = f"`pydial visual train --system {system}`"
    if needed and not shelves:
        raise InputError(f"Nothing is trained in {index.home / system}. Run {command} first.")
    for shelf in shelves:
        if shelf.settings["questions"] != index.fingerprint:
            raise InputError(
                f"{shelf.folder} was trained with other questions, another --table or another "
                f"encoder. Run {command} again with its seed, or remove that folder."
            )
    return shelves
