"""Visual dialogue, on drawn shapes, with the real pretrained models."""

import json
import math
import shutil
from functools import partial
from pathlib import Path
from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from walkthrough import walk_through

from gpdial.support.errors import InputError
from gpdial.tasks.visual.embedding import Embedding
from gpdial.tasks.visual.finder.baselines import greedy
from gpdial.tasks.visual.finder.finding import Finding
from gpdial.tasks.visual.guesswhich import GuessWhich
from gpdial.tasks.visual.index import Index, Sources
from gpdial.tasks.visual.photos import open_photo
from gpdial.tasks.visual.pretrained import Encoder
from gpdial.tasks.visual.questions import NO_ANSWER, SHIPPED, read_bank
from gpdial.tasks.visual.shapes import draw_shapes

pytestmark = pytest.mark.xdist_group("visual")  # they share one index, which is slow to make


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    out = tmp_path_factory.mktemp("visual")
    return Index(Sources(draw_shapes(out / "drawn" / "shapes"), out))


@pytest.fixture
def here(index):
    """A working folder in which the shapes are already indexed."""
    shutil.copytree(index.sources.out, "_visual")


def names(index, finding, count):
    return [index.paths[photo].stem for photo, _ in finding.candidates(count)]


def finding_in(index):
    return Finding(index, Embedding(index).tables(), partial(greedy, timed=False))


def test_an_untidy_folder(index, here, monkeypatch):
    folder, star = Path("photos"), index.sources.folder / "one-red-triangle-on-white.png"
    (folder / ".thumbnails").mkdir(parents=True)
    for name in ("a.png", "copy.PNG", ".thumbnails/hidden.png"):
        shutil.copy(star, folder / name)
    (exif := Image.Exif())[0x0112] = 6
    Image.open(star).rotate(90).save(folder / "turned.png", exif=exif)
    (folder / "cut.png").write_bytes(star.read_bytes()[:300])
    (folder / "z.jpg").write_text("not a photo")
    found = Index(Sources(folder))
    assert sorted(path.name for path in found.skipped) == ["cut.png", "z.jpg"]
    assert sorted(path.name for path in found.paths) == ["a.png", "turned.png"]
    assert found.vectors[0] @ found.vectors[1] > 0.9999
    (folder / "a.png").rename(folder / "b.png")
    monkeypatch.delattr(Encoder, "photos")
    assert torch.equal(Index(Sources(folder)).vectors, found.vectors)


@pytest.mark.parametrize(
    ("mode", "colour", "seen"),
    [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32896, 128), ("CMYK", (0, 0, 0, 255), 0)],
)
def test_odd_pixels(mode, colour, seen):
    Image.new(mode, (900, 600), colour).save("photo.tif")
    assert open_photo(Path("photo.tif")).getpixel((5, 5)) == (seen,) * 3


def test_the_vqa_model_answers_as_the_library_does(index):
    image = open_photo(index.sources.folder / "one-red-star-on-black.png")
    questions = ["What colour is the shape?", "Is it a star?", "What colour is the background?"]
    said = index.vqa_model.answers(image, questions)
    model, processor = index.vqa_model._parts
    pixels = processor.image_processor(
        image, size={"height": 224, "width": 224}, return_tensors="pt"
    ).pixel_values
    rows = [torch.tensor([processor.tokenizer(x).input_ids]) for x in questions]
    plain = [
        model.generate(
            x.to(model.device),
            pixels.to(model.device),
            interpolate_pos_encoding=True,
            max_new_tokens=6,
        )[0]
        for x in rows
    ]
    assert (
        said == processor.batch_decode(plain, skip_special_tokens=True) == ["red", "yes", "black"]
    )


def test_an_answer_names_its_option():
    kind, colour, *_ = read_bank(SHIPPED[0]).questions
    assert [kind.options[kind.option_in(x)] for x in ("a T shirt", "shirt", "blue jeans")] == [
        "t-shirt",
        "shirt",
        "pair of trousers",
    ]
    assert [colour.option_in(x) for x in ("Gray and black", "tangerine")] == [2, NO_ANSWER]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[question]]\nask = 'Red?'", "question 1 needs either"),
        ("[[question]]\nask = 'Hue?'\noptions = ['a', 'b']\nprompt = 'no gap'", "needs either"),
        ("[[question]]\nask = 'Hue?'\noption = []", "Did you mean options"),
        ("[[questions]]", "Did you mean question"),
        ("question = 3", "must have"),
        ("version = 2", "up to 1"),
        ("ask = ", "not valid TOML"),
    ],
)
def test_a_bad_bank(text, message):
    Path("bank.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_bank(Path("bank.toml"))


def test_a_tables_columns_are_exact_questions(index):
    rows = [
        f"{x.stem.upper()};Item {k};{['Acme', ' acme', 'Zed'][k % 3]};{10 + k},50"
        for k, x in enumerate(index.paths)
    ]
    Path("shop.csv").write_text("\n".join(["photo;title;Brand;price", *rows]), encoding="utf-8-sig")
    shop = Index(Sources(index.sources.folder, index.sources.out, Path("shop.csv")))
    brand, price = shop.questions[-2:]
    assert (brand.text, brand.options) == ("What is its brand?", ["acme", "zed"])
    assert price.options == ["10.5 to 35.5", "36.5 to 62.5", "63.5 to 89.5"]
    assert Embedding(shop).tables().chances[2, -5:].tolist() == pytest.approx(
        [0.015, 0.985, 0.98, 0.01, 0.01]
    )


def test_truthful_answers_find_the_photo(index):
    guesses = []
    for photo, path in enumerate(index.paths):
        finding, wrong = finding_in(index), 0
        count, colour, shape, _, ground = path.stem.split("-")
        while finding.found is None:
            if finding.question is None:
                missed = finding.candidates(1)[0][0] != photo
                wrong += missed
                finding.say("no" if missed else "Yes!")
            else:
                finding.say(f"it's {[shape, colour, ground, count][finding.question]}")
        assert finding.found == photo
        guesses.append(wrong)
    assert sum(guesses) / len(guesses) < 0.5


def test_descriptions_and_denials(index):
    finding = finding_in(index)
    finding.say("a big purple star")
    assert all("purple-star" in name for name in names(index, finding, 2))
    finding = finding_in(index)
    finding.say("some kind of triangle, but not red")
    assert all("triangle" in name and "red" not in name for name in names(index, finding, 8))
    finding = finding_in(index)
    assert index.questions[finding.question].text == "What colour is the shape?"
    finding.say("something on a red bed")
    assert not finding._search.asked.any()
    finding = finding_in(index)
    finding.say("a lovely red star on black")
    assert finding._search.asked.tolist() == [[False, True, False, False]]
    finding = finding_in(index)
    before = finding.question, finding.candidates(80)
    finding.say("I don\u2019t know")
    assert finding.question != before[0] and finding.candidates(80) == before[1]


@given(st.lists(st.integers(-1, 1), max_size=90))
def test_any_answers_leave_a_belief(index, options):
    finding = finding_in(index)
    for option in options:
        if finding.found is None and finding.candidates(1):
            finding.answer(option)
            left = finding.candidates(80)
            assert not left or math.isclose(sum(chance for _, chance in left), 1, rel_tol=1e-4)


def test_guesswhich_logs_the_rank(index):
    secrets = []
    game = GuessWhich(
        index, lambda photo, *_: secrets.append(photo) or "yes", "test", Path("log"), Random(0)
    )
    for _ in range(9):
        game.ask("is it red?")
    with pytest.raises(InputError, match="no questions left"):
        game.ask("and?")
    for photo in [*[x for x in game.pool if x != secrets[0]][:2], secrets[0]]:
        game.click(photo)
    logged = json.loads(Path("log").read_text())
    assert (logged["rank"], len(logged["rounds"]), len(set(logged["pool"]))) == (3, 9, 20)


def test_the_finder_from_end_to_end(pydial, here):
    assert "train --system finder" in pydial.refusal("visual", "evaluate")
    done = pydial("visual", "train", "--witnessed=10", "--steps=8")
    assert done.returncode == 0, done.stderr
    wins = {
        x["player"]: x["mean"]
        for x in pydial.results("visual", "evaluate", "--games=200")
        if x["measure"] == "wins"
    }
    assert {"dqn", "drrn", "adaptation", "shaping", "gp", "ask 3"} < set(wins)
    assert wins["greedy, untrained"] > 90 > wins["random"]
    with Path("_visual/shapes/questions.toml").open("a") as bank:
        bank.write("[[question]]\nask = 'Is it pointed?'\nyes = 'a pointed shape'\n")
    assert "other questions" in pydial.refusal("visual", "evaluate")


def test_the_bots_from_end_to_end(pydial, here, served):
    walk_through("visual.md")
    table = {
        (x["player"], x["measure"]): x["mean"]
        for x in pydial.results("visual", "evaluate", "--system=bots")
    }
    assert table["reinforced", "round 0"] < 55 < 75 < table["reinforced", "round 10"]
    said = json.loads(Path("_visual/shapes/bots/seed0/reinforced.json").read_text())["data"]
    assert "what shape is it" in said["questions"]
    client = served("visual", "guesswhich", "--partner=supervised")
    turns = f"/dialogues/{client.post('/dialogues').json()['id']}/turns"
    assert client.post(turns, json={"text": "What colour is the background?"}).json()["text"] in (
        "black",
        "white",
    )
    assert client.post(turns, json={"photo": 999}).status_code == 422
    half = {"content": r'{"text": "\ud800"}', "headers": {"Content-Type": "application/json"}}
    assert client.post(turns, **half).status_code == 422
    assert client.get("/photos/80").status_code == 404


def test_the_find_page(here, served, browser):
    from playwright.sync_api import expect

    address = str(served("visual", "find").base_url)
    for width in (1200, 390):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.goto(address)
        expect(page.locator("#standing")).to_contain_text("80 of 80")
        page.click(".option:text-is('red')")
        expect(page.locator(".system")).to_have_count(2)
        markup = "one star on black <img src=x onerror=alert(1)>"
        page.fill("#text", markup)
        page.press("#text", "Enter")
        expect(page.locator(".system")).to_have_count(3)
        assert (page.locator(".user").last.inner_text(), page.locator(".user img").count()) == (
            markup,
            0,
        )
        first = page.locator(".photo img").first
        assert "red-star" in first.get_attribute("alt")
        expect(first).to_have_js_property("naturalWidth", 224)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        first.click()
        expect(page.locator(".system").last).to_contain_text("Found it")


def test_the_guesswhich_page(here, served, browser):
    from playwright.sync_api import expect

    page = browser.new_page()
    page.goto(str(served("visual", "guesswhich").base_url))
    page.fill("#text", "What colour is the background?")
    page.press("#text", "Enter")
    expect(page.locator(".system")).to_have_count(2, timeout=60_000)
    answer, clicks = page.locator(".system").last.inner_text(), 0
    while "rank" not in page.locator(".system").last.inner_text():
        page.locator(".photo").nth(clicks).click()
        clicks += 1
        expect(page.locator(".system")).to_have_count(2 + clicks)
    logged = json.loads(Path("_visual/shapes/guesswhich.jsonl").read_text())
    assert (logged["rank"], logged["rounds"][0][1]) == (clicks, answer)
    assert answer in logged["secret"]


def test_being_unsure_of_a_guess_does_not_rule_it_out(index):
    finding = finding_in(index)
    while finding.question is not None:
        finding.answer(0)
    (guess, chance), *_ = finding.candidates(1)
    finding.say("not sure")
    assert 0 < dict(finding.candidates(80))[guess] < chance


def test_dialogues_of_your_own(index, here):
    from gpdial.tasks.visual.bots.corpus import image_ids
    from gpdial.tasks.visual.bots.losses import Penalties
    from gpdial.tasks.visual.bots.study import Bots, train_bots
    from gpdial.tasks.visual.bots.visdial import Dialogue, read_dialogues, write_dialogues
    from gpdial.tasks.visual.runs import trained_runs

    own = Index(Sources(index.sources.folder))
    talks = [Dialogue(x, "a shape", [("is it nice", "very")]) for x in [*image_ids(own), 7]]
    write_dialogues(Path("own.json"), talks, "train")
    train_bots(own, 0, 2, Penalties(0.1, 1), Path("own.json"))
    (run_folder,) = trained_runs(own, "bots")
    assert run_folder.settings["words"] == ["a", "is", "it", "nice", "shape", "very"]
    assert len(read_dialogues(run_folder.folder / "test.json")) == len(own.split()[1])
    assert len(dict(Bots(own, run_folder).score())) == 4
    write_dialogues(Path("own.json"), talks[-1:], "train")
    with pytest.raises(InputError, match="must be about photos"):
        train_bots(own, 0, 2, Penalties(), Path("own.json"))
