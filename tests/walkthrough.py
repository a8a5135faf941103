"""Running a tutorial as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from needs import need_program

TUTORIALS = Path(__file__).resolve().parents[1] / "tutorials"


def walk_through(name):
    """Run its blocks here, and check the output and pictures that it shows. Gives the output."""
    page = (TUTORIALS / name).read_text()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    settings = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S)
    shell, python, shown = (
        "".join(x for kind, x in blocks if kind == wanted) for wanted in ("sh", "python", "text")
    )
    if "curl " in shell:
        need_program("curl")
    said = ""
    for command in (["bash", "-euo", "pipefail", "-c", shell], [sys.executable, "-c", python]):
        done = subprocess.run(command, capture_output=True, text=True, env=settings)
        assert done.returncode == 0, done.stderr
        said += done.stdout
    for line in shown.splitlines():
        assert line in said
    for picture in re.findall(r"\(pictures/(.*?)\)", page):
        assert list(Path().rglob(picture)), picture
    return said
