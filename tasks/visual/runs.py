"""Where an index's trained models are kept, and that they still fit it."""

import hashlib
from typing import Any

from torch import Tensor

from gpdial.support.errors import InputError
from gpdial.tasks.neural.run_folder import RunFolder

from .index import Index
from .revisions import PINNED


def begin_run(index: Index, system: str, seed: int, photos: Tensor, **settings: Any) -> RunFolder:
    seen = "".join(index.digests[photo] for photo in photos.tolist())
    about = {
        "seed": seed,
        "questions": index.fingerprint,
        "photos": hashlib.sha256(seen.encode()).hexdigest()[:16],
    }
    if index.encoder.revision != PINNED.get(index.encoder.name):
        about["encoder"] = index.encoder.revision
    return RunFolder.begin(index.home / system / f"seed{seed}", about | settings, index.progress)


def trained_runs(index: Index, system: str, needed: bool = True) -> list[RunFolder]:
    """One for each seed."""
    run_folders = RunFolder.every_seed(index.home / system)
    command = f"`pydial visual train --system {system}`"
    if needed and not run_folders:
        raise InputError(f"Nothing is trained in {index.home / system}. Run {command} first.")
    for run_folder in run_folders:
        settings, revision = run_folder.settings, index.encoder.revision
        if (
            settings["questions"] != index.fingerprint
            or settings.get("encoder", revision) != revision
        ):
            raise InputError(
                f"{run_folder.folder} was trained with other questions, another --table or another "
                f"encoder. Run {command} again with its seed, or remove that folder."
            )
    return run_folders
