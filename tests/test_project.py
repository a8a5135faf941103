"""The shape of the package, and that its manual is true."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from needs import need_drawing
from walkthrough import TUTORIALS, walk_through

import gpdial
from gpdial.experiment.option_page import option_page
from gpdial.language.generation.templates import Templates

ROOT = Path(__file__).resolve().parents[1]
FLOORS = {
    folder: int(floor)
    for floor, folder in re.findall(
        r"^\| (\d) \| `(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.M
    )
}
SOURCES = [path for folder in FLOORS for path in (ROOT / folder).rglob("*.py")]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *TUTORIALS.glob("*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def imports():
    """(importer, imported) as tuples of names below `gpdial`, those inside functions too."""
    for path in SOURCES:
        home = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(x.name.startswith("gpdial") for x in node.names), path
            if isinstance(node, ast.ImportFrom):
                names = (node.module or "").split(".")
                if node.level or names[0] == "gpdial":
                    module = (*home[: -node.level], *names) if node.level else names[1:]
                    for target in ((*filter(None, module), x.name) for x in node.names):
                        if target != ("__version__",):
                            yield home, target


def test_the_manual_gives_every_folder_a_floor():
    assert set(FLOORS) == {path.parent.name for path in ROOT.glob("*/__init__.py")}


def test_imports_point_down():
    assert [(a, b) for a, b in imports() if a[0] != b[0] and FLOORS[b[0]] >= FLOORS[a[0]]] == []


def test_no_modules_or_folders_import_each_other_in_a_circle():
    needs = defaultdict(set)
    for home, target in imports():
        if parting := [at for at, (a, b) in enumerate(zip(home, target), 1) if a != b]:
            needs[home[: parting[0]]].add(target[: parting[0]])
    assert len(list(TopologicalSorter(needs).static_order())) > len(FLOORS)


def test_the_gp_algebra_knows_no_dialogue():
    for home, target in imports():
        if home[:2] == ("policy", "gp"):
            assert target[:2] in (("policy", "gp"), ("support", "errors"))
    texts = [path.read_text() for path in (ROOT / "policy/gp").glob("[a-z]*.py")]
    assert not re.findall(r"\b(?:dialogue|belief|slot|turn)s?\b", "".join(texts), re.I)


def test_the_core_needs_no_pytorch():
    importing = re.compile(r"^ *(import|from) (torch|transformers|mujoco)", re.M)
    homes = {
        path.parent.relative_to(ROOT).parts[:2]
        for path in SOURCES
        if importing.search(path.read_text())
    }
    assert homes == {
        ("tasks", "neural"),
        ("tasks", "visual"),
        ("tasks", "embodied"),
        ("adapters", "baselines"),
    }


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
    assert {"gpdial/py.typed", "gpdial/__init__.pyi", "gpdial/server/page/chat.js"} <= set(names)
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
    "page",
    [
        "README.md",
        "docs/integration.md",
        "docs/learning.md",
        "docs/parts.md",
        "docs/shoppers.md",
        "docs/adaptation.md",
        "docs/embodied.md",
    ],
)
def test_python_examples_run(page):
    if page == "docs/embodied.md":
        need_drawing()
    examples = blocks(page, "python")
    assert examples
    for example in examples:
        exec(example, {})


def test_the_template_example():
    Path("templates").write_text(blocks("docs/chat.md", "text")[0])
    act = gpdial.parse_act('inform(name="Ox", area=centre)')
    assert Templates(Path("templates")).words(act) == "ox is right in town."


# The last three run with their own tests, which have their slow or outside parts.
@pytest.mark.parametrize(
    "name",
    sorted(
        {x.name for x in TUTORIALS.glob("*.md")}
        - {"README.md", "visual.md", "embodied.md", "convlab.md"}
    ),
)
def test_a_tutorial(name):
    assert walk_through(name)
