"""A small sentence encoder on ONNX Runtime, which the extra `semantic` installs."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from .archive import read_about, read_arrays, write_archive
from .errors import InputError
from .formats import VECTORS

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model.onnx", "tokenizer.json")
VARIABLE, OFF = "GPDIAL_ENCODER", "none"
WIDTH, BATCH = 384, 64

Vectors = NDArray[np.float32]

log = logging.getLogger(__name__)


class Encoder:
    """Texts become unit vectors, whose dot product says how alike their meanings are."""

    def __init__(self, model: Path, vocabulary: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a turn has too few words to share out
        try:
            self._session = onnxruntime.InferenceSession(model, options)
            self._tokenizer = _unpadded_tokenizer(vocabulary)
        except Exception as error:  # neither library has a class for its errors
            raise InputError(f"Cannot load the encoder in {vocabulary.parent}: {error}") from None
        self.recent: LRUCache[str, Vectors] = LRUCache(2**14)
        self._lock = Lock()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """The mean of each text's token vectors (Reimers and Gurevych 2019). Shape (texts, 384)."""
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        by_length = sorted(range(len(texts)), key=lambda at: len(texts[at]))  # for less padding
        for start in range(0, len(texts), BATCH):
            places = by_length[start : start + BATCH]
            batch = [self._tokenizer.encode(texts[at]).ids for at in places]
            ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
            for row, own in zip(ids, batch):
                row[: len(own)] = own
            mask = np.sign(ids)
            given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            sums = (self._session.run(None, given)[0] * mask[..., None]).sum(1)
            vectors[places] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def of_phrases(self, phrases: Sequence[str]) -> Vectors:
        """For what people say, which repeats."""
        with self._lock:
            found = {x: self.recent[x] for x in phrases if x in self.recent}
        new = [x for x in dict.fromkeys(phrases) if x not in found]
        found |= zip(new, self.encode(new))
        with self._lock:
            self.recent.update(found)
        return np.array([found[x] for x in phrases], np.float32).reshape(-1, WIDTH)

    def of_cells(self, texts: Sequence[str]) -> Vectors:
        """For a table's texts, which are kept on disk until one of them changes."""
        from huggingface_hub import cached_assets_path

        name = hashlib.sha256(json.dumps([REVISION, *texts]).encode()).hexdigest()[:32]
        # A cache that is damaged, or cannot be written, costs only time.
        with suppress(InputError, OSError):
            read_about(path := cached_assets_path("gpdial") / f"{name}.npz", VECTORS)
            return read_arrays(path)["vectors"].astype(np.float32)
        if len(texts) > 1000:
            log.info("Encoding %s texts of the table. This is done once.", f"{len(texts):,}")
        vectors = self.encode(texts).astype(np.float16)
        with suppress(InputError, OSError):
            path = cached_assets_path("gpdial") / f"{name}.npz"
            write_archive(path, VECTORS, {}, {"vectors": vectors})
        return vectors.astype(np.float32)


def _unpadded_tokenizer(vocabulary: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(vocabulary))
    if hasattr(tokenizer, "compile"):  # from version 1, which transformers does not yet allow
        tokenizer.padding = None
        return tokenizer.compile()
    tokenizer.no_padding()
    return tokenizer


def find_encoder() -> Encoder | None:
    """If its libraries are installed. `VARIABLE` may name a folder that has it, or turn it off."""
    return _load(os.environ.get(VARIABLE, ""))


@cache
def _load(choice: str) -> Encoder | None:
    installed = all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))
    if choice.lower() == OFF or not (choice or installed):
        return None
    if not installed:
        raise InputError("A sentence encoder needs the extra semantic: pip install '.[semantic]'")
    paths = [Path(choice, name) for name in FILES] if choice else _download()
    if lacking := [path for path in paths if not path.is_file()]:
        raise InputError(
            f"There is no {lacking[0]}. Fill the folder with: hf download {MODEL} "
            f"{' '.join(FILES)} --revision {REVISION} --local-dir {choice}"
        )
    if paths:
        log.info("Understanding by meaning too, with %s.", choice or MODEL)
    return Encoder(*paths) if paths else None


def _download() -> list[Path]:
    """Other programs install the same libraries, so having no network must not stop a bot."""
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES]
    except OSError as error:
        log.warning(
            "Going without the sentence encoder, as %s could not be downloaded (%s). "
            "Set %s to a folder that has it, or to %s.",
            MODEL, type(error).__name__, VARIABLE, OFF,
        )  # fmt: skip
        return []
