"""The photo games from the command line to Chromium, with every policy and partner."""

import json
import shutil
from pathlib import Path
from random import Random
from threading import Thread

import httpx
import pytest
import uvicorn
from browsing import MARKUP, check_usable, expect, write
from walkthrough import walk_through

from gpdial.cli.visual import LEARNERS, visual
from gpdial.support.errors import InputError
from gpdial.tasks.visual.pretrained import Encoder, VQAModel

pytestmark = pytest.mark.xdist_group("visual")
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def command(index, monkeypatch):
    """`pydial visual` in this process, as loading the models anew would take most of the time."""
    monkeypatch.setattr(Encoder, "_parts", index.encoder._parts)
    monkeypatch.setattr(VQAModel, "_parts", index.vqa_model._parts)
    return lambda *arguments: visual.main(arguments, standalone_mode=False)


@pytest.fixture
def visit(command, browser, monkeypatch):
    """Gives a page of a command's. The last server is stopped first."""
    errors, serving = [], []

    def run(app, listener):
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        serving[:] = (
            server,
            Thread(target=server.run, args=([listener],)),
            listener.getsockname()[1],
        )
        serving[1].start()

    def stop():
        if serving:
            serving[0].should_exit = True
            serving[1].join()

    def open_page(*arguments, **device):
        if arguments:
            stop()
            command(*arguments, f"--port={serving[2] if serving else 0}")
        page = browser.new_page(**device)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"http://127.0.0.1:{serving[2]}/")
        expect(page.locator(".system")).to_have_count(1)
        return page

    monkeypatch.setattr("gpdial.server.running.run", run)
    yield open_page
    stop()
    assert errors == []


def press(page, selector):
    count = page.locator(".system").count()
    page.locator(selector).first.click()
    expect(page.locator(".system")).to_have_count(count + 1)


def test_the_find_page(here, visit):
    for page in (visit("find"), visit(**PHONE)):
        expect(page.locator("#standing")).to_contain_text("80 of 80")
        page.dblclick(".option:text-is('green')")
        expect(page.locator(".system")).to_have_count(2)
        write(page, f"one star on black {MARKUP}")
        assert page.locator(".user").all_inner_texts() == ["green", f"one star on black {MARKUP}"]
        assert "What shape is it? star" in page.locator(".chip").all_inner_texts()
        page.get_by_label("Undo green").click()
        expect(page.locator(".undone")).to_have_text("green")
        write(page, "it's red")
        first = page.locator(".photo img").first
        assert first.get_attribute("alt").endswith("red-star-on-black.png")
        page.locator(".candidate .zoom").first.click()
        expect(page.locator("#large img")).to_have_js_property("naturalWidth", 224)
        check_usable(page)
        page.keyboard.press("Escape")
        talk = page.locator("#messages").text_content()
        page.reload()
        expect(page.locator(".system")).to_have_count(4)
        assert page.locator("#messages").text_content() == talk
        check_usable(page)
        press(page, ".photo")
        expect(page.locator(".system").last).to_contain_text("Found it")
        page.get_by_label("Undo This one.").click()
        expect(page.locator(".option").first).to_be_visible()
    assert len(Path("_visual/shapes/finder.jsonl").read_text().splitlines()) == 2


def test_a_restart_on_another_folder_with_a_table(index, here, visit):
    Path("shop").mkdir()
    stars = [shutil.copy(x, "shop") for x in index.paths if "one-red" in x.name]
    rows = [
        f"{Path(x).name},{'ABCD'[at % 4]} Ltd,{'yes' if at < 4 else 'no'}"
        for at, x in enumerate(stars)
    ]
    Path("shop.csv").write_text("\n".join(["photo,brand,on sale", *rows]))
    page = visit("find")
    visit("find", "shop", "--table=shop.csv")
    page.reload()
    expect(page.locator(".notice")).to_contain_text("here is a new one")
    write(page, "it is from B Ltd, and not on sale")
    shown = page.locator(".photo img").first
    assert shown.get_attribute("alt") == Path(stars[5]).name
    assert index.digests[
        [x.name for x in index.paths].index(Path(stars[5]).name)
    ] in shown.get_attribute("src")


def test_every_policy(here, command, visit, capsys):
    with pytest.raises(InputError, match="train --system finder"):
        command("evaluate")
    command("train", "--witnessed=6", "--steps=12")
    capsys.readouterr()
    command("evaluate", "--games=100", "--json")
    scores = json.loads(capsys.readouterr().out)["results"]
    wins = {x["player"]: x["mean"] for x in scores if x["measure"] == "wins"}
    assert {*LEARNERS, "ask 3"} < set(wins)
    assert min(wins["gp"], wins["greedy, untrained"]) > 90 > wins["random"]
    for policy in LEARNERS:
        page = visit("find", *([] if policy == "gp" else [f"--policy={policy}"]))
        write(page, "three blue circles on white")
        assert "blue-circle" in page.locator(".photo img").first.get_attribute("alt")
        press(page, ".photo")
    games = map(json.loads, Path("_visual/shapes/finder.jsonl").read_text().splitlines())
    assert [game["policy"] for game in games] == LEARNERS
    with Path("_visual/shapes/questions.toml").open("a") as bank:
        bank.write("[[question]]\nask = 'Is it pointed?'\nyes = 'a pointed shape'\n")
    with pytest.raises(InputError, match="other questions"):
        command("evaluate")


def test_the_tutorial_and_every_partner(index, here, command, visit, capsys, monkeypatch):
    class Fixed(Random):
        """BLIP mistakes the background of a few pictures, so the secret is one that it can see."""

        def randrange(self, *_):
            return [path.stem for path in index.paths].index("one-red-star-on-black")

        choice = randrange

        def shuffle(self, pool):
            pool[:3] = pool[2::-1]

    monkeypatch.setattr("gpdial.cli.visual.Random", Fixed)
    walk_through("visual.md")
    capsys.readouterr()
    command("evaluate", "--system=bots", "--json")
    scores = json.loads(capsys.readouterr().out)["results"]
    table = {(x["player"], x["measure"]): x["mean"] for x in scores}
    assert table["reinforced", "round 0"] < 55 < 75 < table["reinforced", "round 10"]
    said = json.loads(Path("_visual/shapes/bots/seed0/reinforced.json").read_text())["data"]
    assert "what shape is it" in said["questions"]
    for partner in ("supervised", "reinforced", "blip"):
        page = visit("guesswhich", f"--partner={partner}", **PHONE)
        write(page, "What colour is the background?")
        page.reload()
        expect(page.locator(".system")).to_have_count(2)
        answer, clicks = page.locator(".system").last.inner_text(), 1
        page.locator(".photo").last.click()
        expect(page.locator("#warning")).to_contain_text("ends the questions, and you have 8 left")
        place = page.locator(".photo").last.bounding_box()
        press(page, "#choose")
        assert page.locator(".photo").last.bounding_box() == place
        while "rank" not in page.locator(".system").last.inner_text():
            press(page, ".photo:enabled")
            clicks += 1
        logged = json.loads(Path("_visual/shapes/guesswhich.jsonl").read_text().splitlines()[-1])
        assert (logged["partner"], logged["rank"], logged["rounds"][0][1]) == (
            partner,
            clicks,
            answer,
        )
        assert answer in ("black", "white")
    assert answer in logged["secret"]
    check_usable(page)
    with httpx.Client(base_url=page.url, trust_env=False) as client:
        turns = f"/dialogues/{client.post('/dialogues').json()['id']}/turns"
        assert client.post(turns, json={"photo": 999}).status_code == 422
        half = {"content": r'{"text": "\ud800"}', "headers": {"Content-Type": "application/json"}}
        assert client.post(turns, **half).status_code == 422
        assert client.get("/photos/0").status_code == 404
