import json
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import settings
from needs import lack, need_model, need_program

from gpdial.ontology.importing.choices import Choices
from gpdial.ontology.importing.updating import import_domain
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.support import encoder

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests themselves fill the cores
os.environ["HF_HUB_ETAG_TIMEOUT"] = "600"  # mirrors ask for years, which overflows in httpcore2
os.environ["GPDIAL_ENCODER"] = "none"  # the tests of the extra ask for it themselves
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """PyDial's files and reference figures, which lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "pydial").is_dir():
        lack("../shared/pydial is absent")
    return folder


@pytest.fixture(scope="session")
def pydial_root(shared):
    return shared / "pydial" / "files"


@pytest.fixture(scope="session")
def reference(shared):
    return shared / "pydial" / "reference"


@pytest.fixture(scope="session")
def restaurants():
    return load_domain("DemoRestaurants")


@pytest.fixture
def encoder_model():
    need_model(encoder.MODEL, encoder.REVISION, "tokenizer.json")


@pytest.fixture
def semantic(encoder_model, monkeypatch):
    """Turns the sentence encoder on."""
    monkeypatch.delenv("GPDIAL_ENCODER")


@pytest.fixture
def imported():
    """Makes a domain from the text of a CSV file."""

    def load(name, text, **choices):
        Path(f"{name}.csv").write_text(text)
        return import_domain(Path(f"{name}.csv"), name, Choices(**choices), Path()).domain

    return load


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Command:
    """The real `pydial`, in its own process."""

    argv = (sys.executable, "-P", "-m", "gpdial")

    def __call__(self, *arguments, **options):
        command = [*self.argv, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)

    def start(self, *arguments):
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [*self.argv, *map(str, arguments)], stdout=pipe, stderr=pipe, text=True
        )

    def results(self, *arguments, **options):
        done = self(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["results"]

    def refusal(self, *arguments, **options):
        done = self(*arguments, **options)
        assert done.returncode == 2, done.stderr
        assert "Traceback" not in done.stderr
        assert done.stderr.count("Error:") == 1
        return done.stderr.partition("Error: ")[2]


@pytest.fixture(scope="session")
def pydial():
    return Command()


@pytest.fixture
def served(pydial):
    """Starts a command that serves, and gives a client of it."""
    import httpx

    with ExitStack() as stack:

        def start(command, *arguments):
            port = [] if any(str(x).startswith("--port") for x in arguments) else ["--port=0"]
            process = stack.enter_context(pydial.start(command, *arguments, *port))
            stack.callback(process.kill)
            lines = (re.search(r"Serving at (\S+/)", line) for line in process.stderr)
            address, said = next(filter(None, lines))[1], []
            threading.Thread(target=said.extend, args=(process.stderr,), daemon=True).start()
            client = stack.enter_context(
                httpx.Client(base_url=address, trust_env=False, timeout=60)
            )
            client.process, client.said = process, said
            return client

        yield start


@pytest.fixture(scope="session")
def postgres():
    from postgres import Postgres, find_programs

    if not find_programs():
        lack("PostgreSQL is not installed")
    yield (server := Postgres())
    server.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request):
    """What --store is given, of each kind."""
    if request.param == "sqlite":
        return "store.sqlite"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def serve(served):
    """The demo restaurants, unless another domain or a config is given."""

    def start(*flags):
        named = any(x.startswith("--domain") or x.endswith(".cfg") for x in flags)
        return served(
            "serve", *([] if named else ["--domain=DemoRestaurants"]), *flags, "--admin-token=hush"
        )

    return start


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    chromium = need_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """The drawn shapes. Tests that use it are in the group "visual", so it is made once."""
    from gpdial.tasks.visual.index import Index, Sources
    from gpdial.tasks.visual.revisions import PINNED
    from gpdial.tasks.visual.shapes import draw_shapes

    for name, revision in PINNED.items():
        need_model(name, revision)
    out = tmp_path_factory.mktemp("visual")
    return Index(Sources(draw_shapes(out / "drawn" / "shapes"), out))


@pytest.fixture
def here(index):
    """A working folder in which the shapes are already indexed."""
    shutil.copytree(index.sources.out, "_visual")
