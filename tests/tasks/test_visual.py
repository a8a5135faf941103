"""Visual dialogue, on drawn shapes, with the real pretrained models."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest
import torch
from PIL import Image

from gpdial.support.errors import InputError
from gpdial.tasks.visual.embedding import Embedding
from gpdial.tasks.visual.guesswhich import GuessWhich
from gpdial.tasks.visual.index import Index, Sources
from gpdial.tasks.visual.photos import open_photo
from gpdial.tasks.visual.pretrained import Encoder
from gpdial.tasks.visual.questions import NO_ANSWER, SHIPPED, read_bank
from gpdial.tasks.visual.revisions import revision_of

pytestmark = pytest.mark.xdist_group("visual")  # they share one index, which is slow to make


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
    monkeypatch.setattr(Encoder, "photos", None)
    assert torch.equal(Index(Sources(folder)).vectors, found.vectors)


@pytest.mark.parametrize(
    ("mode", "colour", "seen"),
    [
        ("RGBA", (0, 0, 0, 0), 255),
        ("I;16", 32896, 128),
        ("CMYK", (0, 0, 0, 255), 0),
        ("F", 0.5, 128),
        ("F", 128.0, 128),
        ("I", 128, 128),
    ],
)
def test_odd_pixels(mode, colour, seen):
    Image.new(mode, (900, 600), colour).save("photo.tif")
    assert open_photo(Path("photo.tif")).getpixel((5, 5)) == (seen,) * 3


def test_a_photo_of_200_megapixels():
    Image.new("L", (16320, 12240), 200).save("photo.jpg")
    assert open_photo(Path("photo.jpg")).resize((1, 1)).getpixel((0, 0)) == (200,) * 3


@pytest.mark.parametrize("name", ["a.heic", "a.jpg", "a.tif", "a.webp", "a.png"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_photo_is_turned_upright_once(name, mode):
    upright = Image.new(mode, (600, 900))
    upright.paste("white", (0, 0, 600, 300))
    (exif := Image.Exif())[0x0112] = 6
    upright.rotate(90, expand=True).save(name, exif=exif.tobytes())
    photo = open_photo(Path(name))
    assert (
        photo.height == 448
        and photo.getpixel((150, 20))[0] > 240 > 15 > photo.getpixel((150, 400))[0]
    )


def test_the_fast_vectors_are_the_plain_ones(index):
    plain = Encoder(index.encoder.name, index.encoder.revision)
    plain.precision = "float32"
    vectors = plain.photos([open_photo(path) for path in index.paths[:4]])
    assert torch.cosine_similarity(vectors, index.vectors[:4]).min() > 0.99
    assert (vectors @ index.vectors.T).argmax(1).tolist() == [0, 1, 2, 3]


def test_folders_of_one_name_have_their_own_homes(index, here):
    for parent, photos in (("a", index.paths[:3]), ("b", index.paths[:4])):
        Path(parent, "photos").mkdir(parents=True)
        for path in photos:
            shutil.copy(path, Path(parent, "photos"))

    def homes(*folders):
        return [Index(Sources(Path(folder))).home.name for folder in folders]

    assert homes("a/photos", "b/photos", "b/../a/photos") == ["photos", "photos-2", "photos"]
    Path("b").rename("moved")
    assert homes("moved/photos", "a/photos") == ["photos-2", "photos"]


def test_a_models_folder_is_known_by_its_content():
    Path("model").mkdir()
    revisions = set()
    for weights in ("one", "other", "one"):
        Path("model/model.safetensors").write_text(weights)
        revisions.add(revision_of("model", lambda files: map(Path.read_text, files)))
    assert len(revisions) == 2


def test_the_vqa_model_answers_as_the_library_does(index):
    names = "one-red-star-on-black.png", "one-blue-circle-on-white.png"
    images = [open_photo(index.sources.folder / name) for name in names]
    questions = ["What colour is the shape?", "Is it a star?", "What colour is the background?"]
    said = index.vqa_model.answers(images, questions)
    model, processor = index.vqa_model._parts

    def plain(image, question):
        pixels = processor.image_processor(
            image, size={"height": 224, "width": 224}, return_tensors="pt"
        ).pixel_values
        asked = torch.tensor([processor.tokenizer(question).input_ids])
        reply = model.generate(
            asked.to(model.device),
            pixels.to(model.device),
            interpolate_pos_encoding=True,
            max_new_tokens=6,
        )
        return processor.decode(reply[0], skip_special_tokens=True)

    assert said[0] == [plain(images[0], x) for x in questions] == ["red", "yes", "black"]
    assert said[1] == ["blue", plain(images[1], questions[1]), "white"]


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
        ("version = 3", "up to 2"),
        ("[[question]]\nask = 'Red?'\nyes = 'red'\nnot_for = ['hat']", "has no option hat"),
        ("[[question]]\nask = 'Red?'\nyes = 'red'\nnot_for = 'hat'", "must list options"),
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


def test_the_attribute_game(pydial):
    curve = pydial.results("visual", "attributes", "--seed=1")
    assert curve[0]["won"] < 0.5 < 1 == curve[-1]["won"]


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
