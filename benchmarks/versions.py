"""Time the long commands beside those of another commit, in turn and in one run.

    python benchmarks/versions.py COMMIT --root PYDIAL_FILES

Commands are timed whole, and each version's best round counts. Both run on this Python.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import chdir
from io import BytesIO
from pathlib import Path

from large import MEMBERS, config, member_imports

HERE = Path(__file__).resolve().parents[1]
FIRST_DIALOGUES = """
import sys, time, gpdial, scipy.linalg
domain, train = gpdial.load_domain("Laptops11", sys.argv[1]), gpdial.train
start = time.perf_counter()
train(domain, 1000, seed=0)
print(time.perf_counter() - start)
"""


def python(tree, folder, *arguments):
    """The seconds that it took, and what it printed."""
    environment = os.environ | {"PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}
    command, start = [sys.executable, "-P", *map(str, arguments)], time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, done.stdout


def benchmark(tree, folder, root):
    return python(tree, folder, "-m", "gpdial", "benchmark", "--root", root, "--workers", 2)[0]


def first_dialogues(tree, folder, root):
    return float(python(tree, folder, "-c", FIRST_DIALOGUES, root)[1])


def committee(tree, folder, root):
    with chdir(folder):
        imports, path = member_imports(), config(MEMBERS)
    for command in imports:
        python(tree, folder, "-m", "gpdial", *command)
    return python(tree, folder, "-m", "gpdial", "train", path)[0]


JOBS = {"benchmark": benchmark, "first-dialogues": first_dialogues, "committee": committee}


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("commit")
    arguments.add_argument("--root", type=Path, required=True)
    arguments.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    arguments.add_argument("--rounds", type=int, default=1)
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trees = then, now = Path(scratch, "then"), Path(scratch, "now")
        archive = subprocess.check_output(["git", "archive", given.commit], cwd=HERE)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(then / "gpdial", filter="data")
        now.mkdir()
        (now / "gpdial").symlink_to(HERE)
        for tree in trees:
            python(tree, scratch, "-m", "compileall", "-q", "-x", r"\.venv", tree / "gpdial")
        print(f"{'seconds':16} {given.commit:>8} {'here':>8} {'ratio':>7}")
        for job in given.jobs:
            rounds = [
                [
                    JOBS[job](x, Path(tempfile.mkdtemp(dir=scratch)), given.root.resolve())
                    for x in trees
                ]
                for _ in range(given.rounds)
            ]
            before, after = map(min, zip(*rounds))
            print(f"{job:16} {before:8.1f} {after:8.1f} {before / after:6.2f}x", flush=True)


if __name__ == "__main__":
    main()
