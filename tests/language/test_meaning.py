"""The extra `semantic`, with the real encoder."""

import os
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import snapshot_download

import gpdial
from gpdial.support.encoder import FILES, MODEL, REVISION, find_encoder

GENRES = ("Comedy", "Horror", "Documentary", "Western", "Musical")
FILMS = "Title,Genre,Year\n" + "".join(f"Reel {n},{GENRES[n % 5]},{1990 + n}\n" for n in range(30))
PLANTS = """Name,Price,Description
Fern,9,Thrives in a dim and humid bathroom far from any window.
Cactus,7,Survives for months without a drop of water or any attention.
Basil,3,Fragrant leaves that are lovely on pizza and in pasta sauces.
Ivy,5,A vigorous climber that soon covers a bare wall or a fence.
"""


@pytest.fixture
def plants(imported):
    return imported("Plants", PLANTS, types={"Description": "text"})


def talk(domain, *lines):
    dialogue = gpdial.Bot(gpdial.HDCPolicy(domain)).open(0)
    return [dialogue.say(line) for line in lines][-1]


@pytest.mark.parametrize(
    ("text", "genre"),
    [("something funny", "Comedy"), ("a scary film", "Horror"), ("a singing one", "Musical")],
)
def test_another_word_finds_the_value(encoder_model, imported, monkeypatch, text, genre):
    films = imported("Films", FILMS)
    assert talk(films, text).matches == 30
    monkeypatch.delenv("GPDIAL_ENCODER")
    answer = ["yes"] if talk(films, text).act.type == "confirm" else []
    assert talk(films, text, *answer).wishes == [f"genre: {genre}"]


def test_a_value_that_is_lacking_is_not_taken_for_its_neighbour(semantic):
    reply = talk(gpdial.load_domain("DemoRestaurants"), "portuguese food")
    assert (reply.matches, reply.wishes[0].lower()[-10:]) == (0, "portuguese")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("one for cooking Italian meals", "Basil"),
        ("I have a dark shower room", "Fern"),
        ("a drought tolerant one", "Cactus"),
    ],
)
def test_free_text_ranks_the_descriptions(semantic, plants, text, name):
    reply = talk(plants, text)
    assert (reply.shown[0]["Name"], reply.matches, reply.unheard) == (name, 4, [])
    assert {row["Name"] for row in talk(plants, text, "under 6").shown} == {"Basil", "Ivy"}


def test_words_about_something_else_go_unheard(semantic, plants):
    assert talk(plants, "with bluetooth").unheard == ["bluetooth"]


def test_without_the_encoder_such_an_order_goes_by_shared_words(plants):
    assert talk(plants, 'inform(sort="~a bare fence")').shown[0]["Name"] == "Ivy"


def test_a_batch_agrees_with_one_at_a_time(semantic):
    texts, encoder = ["a", "funny", "a much longer text, with its padding", ""], find_encoder()
    alone = np.concatenate([encoder.encode([text]) for text in texts])
    for together in (encoder.encode, encoder.of_phrases, encoder.of_cells, encoder.of_cells):
        assert together(texts) == pytest.approx(alone, abs=1e-3)


def test_a_folder_stands_in_and_vectors_are_cached(encoder_model, pydial):
    snapshot_download(MODEL, revision=REVISION, allow_patterns=list(FILES), local_dir="model")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path("home").resolve())}

    def parse(encoder):
        return pydial(
            "parse",
            "--domain=DemoShop",
            input="for trekking\n",
            env=offline | {"GPDIAL_ENCODER": encoder},
        )

    done = parse("model")
    assert "Understanding by meaning too, with model." in done.stderr
    assert "hiking" in done.stdout
    cached = {path: path.stat().st_mtime_ns for path in Path("home").rglob("*.npz")}
    assert cached
    assert parse("model").stdout == done.stdout
    assert {path: path.stat().st_mtime_ns for path in cached} == cached
    for path in cached:
        path.write_text("damaged")
    assert parse("model").stdout == done.stdout
    without = parse("")
    assert (without.returncode, "Going without" in without.stderr, "hiking" in without.stdout) == (
        0,
        True,
        False,
    )
    assert "hf download" in parse("nowhere").stderr
