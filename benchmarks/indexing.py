"""Indexing beside the plain way: float32, eight photos at a time, each batch decoded first.

    python benchmarks/indexing.py FOLDER

The two take turns on the same photos, with the model already loaded.
"""

import argparse
import time
from pathlib import Path
from random import Random

import torch

from gpdial.tasks.neural.fitting import DEVICE
from gpdial.tasks.visual.encoding import encode_photos
from gpdial.tasks.visual.photos import list_photos, open_photo
from gpdial.tasks.visual.pretrained import Encoder
from gpdial.tasks.visual.revisions import ENCODER, PINNED

ROUNDS = 4

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("folder", type=Path)
arguments.add_argument("--photos", type=int, default=16, help="in each of four rounds")
arguments.add_argument("--encoder", default=ENCODER)
given = arguments.parse_args()
plain, fast = (Encoder(given.encoder, PINNED.get(given.encoder, "main")) for _ in range(2))
plain.precision = "float32"


def plainly(paths):
    batches = (paths[start : start + 8] for start in range(0, len(paths), 8))
    return torch.cat([plain.photos([open_photo(path) for path in batch]) for batch in batches])


def quickly(paths):
    return torch.stack([x for batch in encode_photos(fast, paths) for x in batch.values()])


seconds, cosines = {plainly: 0.0, quickly: 0.0}, []
for turn in range(1 + ROUNDS):  # the first only warms up
    paths = Random(turn).sample(list_photos(given.folder), given.photos if turn else 4)
    vectors = []
    for way in seconds:
        start = time.perf_counter()
        vectors.append(way(paths))
        seconds[way] += (time.perf_counter() - start) * bool(turn)
    cosines += torch.cosine_similarity(*vectors).tolist()
slow, quick = (1000 * x / (ROUNDS * given.photos) for x in seconds.values())
print(f"{DEVICE}, {torch.get_num_threads()} cores, {fast.precision}: {quick:.1f} ms a photo")
print(f"Plainly {slow:.1f} ms, which is {slow / quick:.2f} times as long")
print(f"Cosine: mean {sum(cosines) / len(cosines):.4f}, least {min(cosines):.4f}")
