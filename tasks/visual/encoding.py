"""Decoding and encoding photos on every core."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor

from gpdial.tasks.neural.fitting import DEVICE

from .photos import UNREADABLE, open_photo
from .pretrained import Encoder

BATCH = 32 if DEVICE == "cuda" else 2  # a processor is fastest with what fits in its cache


def encode_photos(encoder: Encoder, paths: Sequence[Path]) -> Iterator[dict[Path, Tensor | str]]:
    """Batch by batch, each photo's vector or why it has none.

    Each core takes whole batches, so none waits for another, or for a large file to be decoded.
    """
    encode, cores = encoder.photos, torch.get_num_threads()

    def work(start: int) -> dict[Path, Tensor | str]:
        images, problems = {}, dict[Path, Tensor | str]()
        for path in paths[start : start + BATCH]:
            try:
                images[path] = open_photo(path)
            except UNREADABLE as error:
                problems[path] = str(error)
        return problems | dict(zip(images, encode(list(images.values())) if images else ()))

    pool = ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield from pool.map(work, range(0, len(paths), BATCH))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)
