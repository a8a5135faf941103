"""The shape of the package, and that its manual is true."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from walkthrough import TUTORIALS, walk_through

import gpdial
from gpdial.experiment.option_page import option_page
from gpdial.language.generation.templates import Templates

ROOT = Path(__file__).resolve().parents[1]
FLOORS = {
    "ontology": 1, "dialogue": 2, "policy": 3, "simulation": 3, "language": 3, "conversation": 4,
    "experiment": 5, "tasks": 6, "adapters": 7, "cli": 8,
}  # fmt: skip
SOURCES = [path for folder in FLOORS for path in (ROOT / folder).rglob("*.py")]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *TUTORIALS.glob("*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def test_imports_point_down():
    upward = set()
    for path in SOURCES:
        home, *rest = path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == len(rest) + 1 and node.module:
                target = node.module.partition(".")[0]
                if target != home and FLOORS.get(target, 0) >= FLOORS[home]:
                    upward.add((home, target))
    assert upward == {("simulation", "policy")}  # the loop calls a policy, on the same floor


def test_the_core_needs_no_pytorch():
    importing = re.compile(r"^ *(import|from) (torch|transformers|mujoco)", re.M)
    homes = {
        path.parent.relative_to(ROOT).parts[:2]
        for path in SOURCES
        if importing.search(path.read_text())
    }
    assert homes == {("tasks", "neural"), ("tasks", "visual"), ("tasks", "embodied")}


def test_no_domain_is_named_in_code():
    named = re.compile(r"Demo[A-Z]|(Cam|SF)(?!Info)[A-Z][a-z]|Laptops\d")
    lines = [line for path in SOURCES for line in path.read_text().splitlines()]
    assert [line for line in lines if named.search(line) and "pydial " not in line] == []


def test_a_wheel_trains_from_any_folder():
    shutil.copytree(ROOT, "source", ignore=shutil.ignore_patterns(".*", "_[a-z]*", "*.egg-info"))
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./source"]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path().glob("*.whl"))) as wheel:
        names = wheel.namelist()
        wheel.extractall("site")
    assert not [name for name in names if re.search("tests/|benchmarks/|setup.py", name)]
    assert {"gpdial/py.typed", "gpdial/server/page/chat.js"} <= set(names)
    script = "import gpdial.cli.main as m; print(m.__file__); m.main()"
    for command in (
        "train config/Tut-gp-Restaurants.cfg --numtrainbatches=1 --traindialogsperbatch=5",
        "chat --domain DemoHotels",
    ):
        done = subprocess.run(
            [sys.executable, "-P", "-c", script, *command.split()],
            env=os.environ | {"PYTHONPATH": str(Path("site").resolve())},
            input="somewhere cheap\n",
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        assert done.stdout.startswith(str(Path("site").resolve()))


def test_the_page_of_options_is_up_to_date():
    assert (ROOT / "docs/options.md").read_text() == option_page()


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
                assert anchor in [x.replace("'", "").replace(" ", "-") for x in headings], anchor


@pytest.mark.parametrize(
    "page", ["README.md", "docs/integration.md", "docs/adaptation.md", "docs/embodied.md"]
)
def test_python_examples_run(page):
    examples = blocks(page, "python")
    assert examples
    for example in examples:
        exec(example, {})


def test_the_template_example():
    Path("templates").write_text(blocks("docs/chat.md", "text")[0])
    act = gpdial.parse_act('inform(name="Ox", area=centre)')
    assert Templates(Path("templates")).words(act) == "ox is right in town."


# Those of the last two extras run with their own tests, which share their slow parts.
@pytest.mark.parametrize(
    "name",
    sorted({x.name for x in TUTORIALS.glob("*.md")} - {"README.md", "visual.md", "embodied.md"}),
)
def test_a_tutorial(name):
    assert walk_through(name)
