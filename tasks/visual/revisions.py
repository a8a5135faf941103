"""Which weights a model's name stands for."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

from gpdial.support.errors import InputError, needs_extra

ENCODER, VQA_MODEL = "google/siglip-base-patch16-224", "Salesforce/blip-vqa-base"
PINNED = {
    ENCODER: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    VQA_MODEL: "787b3d35d57e49572baabd22884b3d5a05acf072",
}


def revision_of(name: str, digests: Callable[[list[Path]], Iterable[str]]) -> str:
    """A commit on Hugging Face, or for a folder a digest of its files."""
    if Path(name).is_dir():
        files = sorted(path for path in Path(name).iterdir() if path.is_file())
        return hashlib.sha256("".join(digests(files)).encode()).hexdigest()[:40]
    if name in PINNED:
        return PINNED[name]
    with needs_extra("visual"):
        from huggingface_hub import hf_hub_download
    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except (OSError, ValueError) as error:
        raise cannot_load(name, error) from None


def cannot_load(name: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(f"Cannot load the model {name}: {reason}")
