"""How long a person waits on the page of `pydial visual find`, with 10,000 photos.

    python benchmarks/find.py FOLDER

The folder's photos are copied until there are enough. Each copy ends in other bytes, so it counts
as another photo, and is given its original's vector so that indexing takes no time.
"""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import httpx
import numpy as np

from gpdial.tasks.visual.cache import Cache
from gpdial.tasks.visual.index import Index, Sources

PHOTOS = 10_000
DESCRIPTIONS = ["it has a cartoon on the front", "shiny, with thin straps", "faded but not torn"]


def multiply(index, folder):
    (folder / "photos").mkdir()
    shutil.copy(index.sources.out / "cache.sqlite", folder)
    cache = Cache(folder / "cache.sqlite")
    for number in range(PHOTOS):
        photo = number % len(index.paths)
        content = index.paths[photo].read_bytes() + str(number).encode()
        (folder / f"photos/{number}{index.paths[photo].suffix}").write_bytes(content)
        vector = index.vectors[photo].numpy().tobytes()
        cache.put(index.encoder.key, {hashlib.sha256(content).hexdigest(): vector})


def measure(client):
    chance, waits = Random(0), {"an option": [], "free text": []}
    for game in range(15):
        view = client.post("/dialogues").json()
        for kind in ["an option"] * 3 + ["free text"]:
            move = {"option": chance.choice(view["options"][1:])[0]}
            move = {"text": DESCRIPTIONS[game % 3]} if kind == "free text" else move
            start = time.perf_counter()
            view = (
                client.post(f"/dialogues/{view['id']}/turns", json=move).raise_for_status().json()
            )
            waits[kind].append(1000 * (time.perf_counter() - start))
    for kind, own in waits.items():
        print(f"{kind}: median {np.median(own):.0f} ms, slowest {max(own):.0f} ms")


with tempfile.TemporaryDirectory() as scratch:
    multiply(Index(Sources(Path(sys.argv[1]))), Path(scratch))
    command = ["visual", "find", f"{scratch}/photos", "--out", scratch, "--port=0"]
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "gpdial", *command], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            found = next(x for line in server.stderr if (x := re.search(r"(http:\S+/) .*", line)))
            print(found[0])
            measure(httpx.Client(base_url=found[1], trust_env=False, timeout=60))
        finally:
            server.terminate()
