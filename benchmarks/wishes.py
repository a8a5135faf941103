"""People's turns understood exactly, in tables whose whole subject was held out of training.

    python -m gpdial.experiment.understanding SHARED --folds FOLDS
    python benchmarks/wishes.py SHARED/wishes FOLDS

The marks are those of `wishes/score`, which runs `pydial parse`. Each table is parsed with the
weights of its fold. The time is that of `parse` itself, on turns that it has not met before.
"""

import argparse
import gzip
import json
import os
import runpy
import statistics
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from gpdial import load_domain
from gpdial.dialogue.acts import HELLO
from gpdial.experiment.understanding.corpus import fold_of
from gpdial.language.understanding.rules import RuleParser
from gpdial.support.encoder import OFF, VARIABLE, find_encoder

LAUNCHER = """#!{python} -P
from pathlib import Path
from gpdial.cli.main import main
from gpdial.language.understanding.linking import model
model.SHIPPED = Path({weights!r})
main()
"""


def measure(folder, folds):
    scorer, shares, marks, times = runpy.run_path(str(folder / "score")), {}, [], []
    with tempfile.TemporaryDirectory() as work:
        for name, columns in json.loads((folder / "tables.json").read_text()).items():
            weights, launcher = folds / f"{fold_of(name)}.npz", Path(work, "pydial")
            launcher.write_text(LAUNCHER.format(python=sys.executable, weights=str(weights)))
            launcher.chmod(0o700)
            given = SimpleNamespace(pydial=launcher, errors=False)
            own = scorer["score"](folder, name, columns, given, work)
            shares[name] = statistics.mean(right for right, _ in own)
            marks += own
            times += seconds(folder, name, work)
    woz = {name for name in shares if name.startswith("Multiwoz")}
    return {
        "Schema-Guided": statistics.mean(shares[name] for name in shares.keys() - woz),
        "MultiWOZ": statistics.mean(shares[name] for name in woz),
        "sure and wrong": statistics.mean(p >= 0.9 and not right for right, p in marks),
        "calibration error": scorer["calibration_error"](marks),
        "median ms": 1000 * statistics.median(times),
    } | shares


def seconds(folder, name, work):
    parser = RuleParser(load_domain(name, Path(work)))
    with gzip.open(folder / f"{name}.jsonl.gz", "rt") as lines:
        for text in [json.loads(line)["text"] for line in lines][:50]:
            if encoder := find_encoder():
                encoder.recent.clear()
            start = time.perf_counter()
            parser.parse(text, HELLO)
            yield time.perf_counter() - start


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("wishes", type=Path)
    arguments.add_argument("folds", type=Path)
    given, results = arguments.parse_args(), []
    for encoder in (OFF, os.environ.get(VARIABLE, "")):
        os.environ[VARIABLE] = encoder
        results.append(measure(given.wishes.resolve(), given.folds.resolve()))
    print(f"{'':20} {'core':>8} {'semantic':>8}")
    for name in results[0]:
        print(f"{name:20}", *(f"{own[name]:8.3f}" for own in results))
