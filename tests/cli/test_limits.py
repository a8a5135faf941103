"""Past a limit of size or nesting: one quick refusal, under a cap on memory and on time."""

import json
import resource
import zipfile
from pathlib import Path

import pytest

IMPORT = "domain", "import", "--name=Big"
CONFIG = "config/Tut-gp-Restaurants.cfg"


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def huge(path):
    with path.open("wb") as file:
        file.truncate(2 * 10**9)


def claims_to_be_huge(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("about.json", "{}")
        archive.infolist()[0].file_size = 3 * 10**9


def text(make):
    return lambda path: path.write_text(make())


@pytest.mark.parametrize(
    ("name", "write", "command", "message"),
    [
        ("t.csv", huge, IMPORT, "limit of 200 MB"),
        (
            "t.csv",
            text(lambda: "name,a\n" + "x,y\n" * 1_100_000),
            IMPORT,
            "limit of 1,000,000 rows",
        ),
        (
            "t.csv",
            text(lambda: (",".join(f"c{k}" for k in range(600)) + "\n") * 3),
            IMPORT,
            "500 columns",
        ),
        ("t.json", text(lambda: "[" * 10**6), IMPORT, "not valid JSON"),
        (
            "t.json",
            text(lambda: json.dumps([{f"c{k}": 1} for k in range(10**5)])),
            IMPORT,
            "500 columns",
        ),
        ("t.xlsx", claims_to_be_huge, IMPORT, "limit of 1 GB"),
        ("c.cfg", huge, ["train"], "limit of 100 MB"),
        ("p.npz", claims_to_be_huge, ["test", CONFIG], "limit of 2 GB"),
        ("log.jsonl", text(lambda: '{"user":' * 10**5), ["adapt", "fit"], "line 1"),
    ],
)
def test_a_quick_refusal(name, write, command, message, pydial):
    write(Path(name))
    assert message in pydial.refusal(*command, name, preexec_fn=capped)
