"""What a released gpdial stored must open, whole. The files in `released/` never change."""

import json
import re
import sqlite3
import tarfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from needs import need_drawing
from visiting import say, stop

import gpdial
from gpdial.adaptation.records import read_logs
from gpdial.experiment.benchmark.run_files import read_run
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.runs.training import Training
from gpdial.language.understanding.linking.model import load_model
from gpdial.policy.generic import shipped_prior
from gpdial.policy.structured.layout import FIRST_LAYOUT, FeatureLayout
from gpdial.server.store.dialogues import Store
from gpdial.support import formats
from gpdial.support.archive import read_about, read_arrays
from gpdial.tasks.negotiation.people import read_people

# For each format, a file of every version from 1 up: its archive, and its path in that.
PINNED = {
    "POLICY": ["version1/structured.npz", "version2-policies/structured.npz", "version3-policies/catalogue.npz", "version4-policies/catalogue.npz"],
    "CHECKPOINT": [f"version{x}/_policies/run-10.unfinished.npz" for x in ("1-runs", "2-policies", "3-policies", "4-policies")],
    "GENERIC_PRIOR": ["version4-shipped/prior1.npz", "version4-shipped/prior2.npz"],
    "STARTERS": ["version1-runs/starters.npz", "version4-records/starters.npz"],
    "USER_RECORD": ["version1/expected.json", "version4-records/users.jsonl"],
    "DIALOGUE": ["version1-runs/expected.json", "version2/dialogue.json", "version3/store.sqlite:SELECT state FROM states"],
    "RELEVANCE": ["version4-shipped/relevance.npz"],
    "REWARD_MODEL": ["version3/_policies/rewards/c-00.1.npz"],
    "DIALOGUE_LOG": ["version4-records/logged.jsonl"],
    "BOOKINGS": ["version2/bookings.sqlite"],
    "SERVER_STORE": ["version1-store/store.sqlite", "version3/store.sqlite"],
    "USERS_STORE": ["version1/users.sqlite"],
    "CATALOGUE": ["version2/ontology/ontologies/Teas-dbase.db:SELECT * FROM gpdial_about"],
    "DOMAIN_WORDS": [f"{x}/ontology/ontologies/Teas-words.json" for x in ("version1-runs", "version2")],
    "BENCHMARK_RUN": ["version1-runs/_benchmark/runs/*hdc*", "version4-records/_benchmark/runs/*hdc*"],
    "SIMULATED_DIALOGUE": ["version4-records/simulated.jsonl"],
    "LOG": ["version1-runs/_logs/*.log"],
    "PARSER_WEIGHTS": ["version4-shipped/weights.npz"],
    "VECTORS": ["version4-records/assets/**/*.npz"],
    "NEGOTIATION_GAMES": ["version4-records/people.jsonl"],
    "NETWORK": ["version4-visual/_visual/photos/finder/seed0/structured.npz"],
    "NETWORK_RUN": ["version1-visual/_visual/photos/finder/seed0/run.npz"],
    "PHOTO_CACHE": [f"version{x}-visual/_visual/cache.sqlite" for x in (1, 4)],
    "PHOTO_FOLDER": ["version4-visual/_visual/photos/folder.json"],
    "QUESTION_BANK": [f"version{x}-visual/_visual/photos/questions.toml" for x in (1, 4)],
    "FINDER_GAMES": ["version4-visual/_visual/photos/finder.jsonl"],
    "GUESSWHICH_GAMES": ["version4-visual/_visual/photos/guesswhich.jsonl"],
    "VISION_FEATURES": ["version4-houses/_embodied/seed0/test-features.npz"],
    "HOUSES": ["version1-visual/_embodied/houses.json", "version4-houses/fine/houses.json"],
    "FLAT": ["version4-houses/flat.json"],
}  # fmt: skip


def unpack(name, folder=Path()):
    with tarfile.open(Path(__file__).with_name("released") / f"{name}.tar.xz") as stored:
        stored.extractall(folder, filter="data")
    return json.loads((folder / "expected.json").read_text())


def stated_version(pinned):
    """What the file itself says, read without gpdial."""
    place, _, query = pinned.partition(":")
    if not (folder := Path(place.partition("/")[0])).exists():
        unpack(folder.name, folder)
    (path,) = Path().glob(place)
    if path.suffix in (".sqlite", ".db"):
        with closing(sqlite3.connect(path)) as database:
            text = database.execute(query or "PRAGMA user_version").fetchone()[0]
        if not query:
            return text
    else:
        text = (zipfile.Path(path, "about.json") if path.suffix == ".npz" else path).read_text()
    return int(re.search(r'(?:version\\?"?:|version =|gpdial log) ?(\d+)', text)[1])


def test_every_version_of_every_format_has_a_file():
    """A new version needs a file that it wrote, a line in PINNED, and a test below."""
    kinds = {k: x for k, x in vars(formats).items() if isinstance(x, formats.Format)}
    assert {name: list(map(stated_version, files)) for name, files in PINNED.items()} == {
        name: list(range(1, kind.version + 1)) for name, kind in kinds.items()
    }


def roughly(estimates):
    return {action: pytest.approx(x, abs=1e-5) for action, x in estimates.items()}


@pytest.fixture
def expected():
    return unpack("version1")


@pytest.fixture
def runs():
    return unpack("version1-runs")


@pytest.fixture
def records():
    return unpack("version4-records")


@pytest.mark.parametrize("kernel", ["structured", "polysort", "gausssort"])
def test_a_policy_gives_the_same_estimates_and_learns_on(kernel, expected, restaurants):
    policy = gpdial.load_policy(f"{kernel}.npz", restaurants)
    estimates = gpdial.Bot(policy).open().hear([("inform(food=thai)", 0.7)]).estimates
    for action, estimate in expected[kernel].items():
        assert estimates[action] == pytest.approx(estimate, abs=1e-6)
    assert gpdial.train(policy, 1).trained_dialogues == 3


@pytest.mark.parametrize("version", [2, 3, 4])
def test_later_policies_decide_as_they_did_and_learn_on(version):
    """Structured ones; from version 3 with a catalogue too, and in 4 with each sorted kernel."""
    for name, saved in unpack(f"version{version}-policies")["policies"].items():
        policy = gpdial.load_policy(f"{name}.npz", gpdial.load_domain(saved["domain"]))
        dialogue = gpdial.Bot(policy).open(0)
        for turn in saved["turns"]:
            answer = dialogue.hear([tuple(turn["heard"])])
            assert (str(answer.act), answer.estimates) == (turn["act"], roughly(turn["estimates"]))
        gpdial.train(policy, 1, "shop3" if name == "catalogue" else "env3")
        assert policy.trained_dialogues == saved["dialogues"] + 1


def test_dialogues_and_users(expected, restaurants):
    users = gpdial.Users("users.sqlite")
    assert list(map(json.loads, users.export())) == expected["export"]
    state = Store(Path("dialogues.sqlite")).states([expected["dialogue"]])[expected["dialogue"]]
    dialogue = gpdial.Bot(gpdial.generic_policy(restaurants), users=users).resume(state)
    assert "Italian" in dialogue.say("anywhere").text


def test_a_servers_store_keeps_its_outcomes_and_what_was_learnt_of_them(serve, restaurants):
    """The policy holds three of its five outcomes, and the last dialogue is open."""
    summaries = unpack("version1-store")
    client = serve(
        "c.cfg", "--store=store.sqlite", "--learn", "--no-gate", "--idle=1e12", "--keep=0"
    )
    for name, summary in summaries.items():
        assert client.get(f"/dialogues/{name}").json().items() >= summary.items()
    assert "kind of food: Italian" in say(client, f"/dialogues/{name}", "cheap")["wishes"]
    stop(client)
    assert gpdial.load_policy("_policies/c-00.2", restaurants).trained_dialogues == 5
    assert len(Store(Path("store.sqlite")).states(summaries)) == 6


@pytest.mark.parametrize(
    ("archive", "played", "batches", "heard", "action", "mean"),
    [
        ("version1-runs", 2, [8], "inform(area=north)", "request_kind", 6.990546),
        ("version2-policies", 4, [3, 6], "inform(area=north)", "request_kind", 9.028991),
        ("version3-policies", 4, [3, 6], "inform(category=boots)", "narrow_activities", 13.508745),
        ("version4-policies", 4, [3, 6], "inform(area=north)", "request_kind", 11.534638),
    ],
)
def test_a_stopped_run_keeps_its_past_and_goes_on_to_the_end(
    archive, played, batches, heard, action, mean, pydial
):
    """The rest is played with today's learner, so how that goes is not promised."""
    closed = unpack(archive).get("first batch", [])
    (log,) = Path("_logs").glob("*.log")
    logged = log.read_text()
    (policy,) = Training(load_config("run.cfg")).experiment.learners.values()
    estimates = gpdial.Bot(policy).open(0).hear([(heard, 1.0)]).estimates
    assert estimates[action].mean == pytest.approx(mean, abs=1e-5)

    done = pydial("train", "run.cfg", "--json")
    assert f"Going on from _policies/run-10.unfinished.npz, after {played} dialogues" in done.stderr
    assert "different run" not in done.stderr
    results = json.loads(done.stdout)["results"]
    assert results[: len(closed)] == closed
    # The dialogues from before the stop count in their batch.
    trained = [(x["trained_dialogues"], x["dialogues"]) for x in results if x["phase"] == "train"]
    assert trained == [(count, batches[0]) for count in batches]
    assert (results[-1]["phase"], results[-1]["trained_dialogues"]) == ("test", batches[-1])
    assert log.read_text().startswith(logged) and "Training complete" in log.read_text()
    final = gpdial.load_policy(f"_policies/run-10.{len(batches)}", policy.domain)
    assert final.trained_dialogues == batches[-1]
    assert not Path("_policies/run-10.unfinished.npz").exists()


def test_benchmark_runs_open_and_only_those_of_a_changed_learner_are_run_again(runs, pydial):
    assert [x["policy"] for x in pydial.results("compare")] == ["structured"]
    sweep = "--policy=hdc,structured", "--tasks=env5-DemoHotels", "--checkpoints=3", "--test=5"
    assert "1 of 2 runs are already" in pydial("benchmark", *sweep).stderr


def test_an_imported_domain_with_its_words_dialogue_and_starters(runs):
    teas = gpdial.load_domain("Teas")
    assert teas.fingerprint == runs["fingerprint"]
    users = gpdial.Users("users.sqlite", "starters.npz")
    bot = gpdial.Bot(gpdial.generic_policy(teas), users=users)
    assert "Jade Road" in bot.resume(runs["dialogue"]).say("from china").text
    assert "Morning Fog" in bot.open().say("a cheap builders tea from india").text
    free = gpdial.Bot(gpdial.generic_policy(teas), gpdial.BotSettings(manners=False), users)
    estimates = free.open(user="u").hear([("inform(colour=green)", 0.7)]).estimates
    assert estimates == roughly(runs["starter"])


def test_version_1_features_keep_their_names_and_places():
    """Files of version 1 list no names, so the first names in each list must never change."""
    assert zlib.crc32(json.dumps(FIRST_LAYOUT).encode()) == 1141035732


def test_a_typed_table_with_a_booking_under_way():
    """Version 2 of a dialogue and of words; version 1 of the catalogue and of the ledger."""
    row = unpack("version2")
    domain = gpdial.load_domain("Teas")
    assert domain.table.cells(1) == row
    bookings = gpdial.Bookings("bookings.sqlite", lambda booking: "second")
    dialogue = gpdial.Bot(gpdial.generic_policy(domain), bookings=bookings).resume(
        Path("dialogue.json").read_text()
    )
    assert dialogue.say("yes").booking["fields"] == {"packets": 3}
    assert [entry.answer for entry in bookings.entries()] == ["first", "second"]
    assert "£14.00" in dialogue.say("how much is the second one?").text


def test_a_store_with_words_and_versions_and_a_run_with_shoppers(serve, pydial, restaurants):
    """Version 2 of the server's store, 3 of a dialogue, and 1 of the reward model."""
    summaries = unpack("version3")
    flags = "--store=store.sqlite", "--learn", "--no-gate", "--idle=1e12", "--keep=1e6"
    client = serve("c.cfg", *flags)
    for name, summary in summaries.items():
        assert client.get(f"/dialogues/{name}").json().items() >= summary.items()
    say(client, f"/dialogues/{name}", "bye")
    stop(client)
    assert gpdial.load_policy("_policies/c-00.2", restaurants).trained_dialogues == 3
    assert gpdial.RewardModel.load("_policies/rewards/c-00.2.npz").ratings == 2
    sweep = "--tasks=shop3-DemoShop", "--policy=hdc", "--checkpoints=0", "--test=5"
    assert "1 of 1 runs are already" in pydial("benchmark", *sweep).stderr


def test_benchmark_runs_with_their_options_and_single_dialogues(records, pydial):
    run = read_run(next(Path("_benchmark/runs").glob("*hdc*")))
    assert (run.overrides, run.code) == (("eval.failpenalty=3",), "4691b21d143f23fe")
    assert run.dialogues["reward"] == [13, -9, 10, 14]
    (paired,) = pydial.results("compare")  # with one seed, it pairs the dialogues
    assert (paired["difference"], paired["margin"]) == pytest.approx((-18.75, 26.287308))
    counts = [(x["reason"], x["dialogues"]) for x in pydial.results("inspect", "simulated.jsonl")]
    assert counts == [(None, 3), ("gave up after a mistake", 1), (None, 2), ("turn limit", 2)]


def test_users_records_and_the_starters_from_them(records, restaurants):
    users = read_logs(Path("users.jsonl")).users
    lines = map(json.loads, Path("users.jsonl").read_text().splitlines())
    scores = {line["user"]: line["score"] for line in lines}
    assert {name: turns.rewards.sum() for name, turns in users.items()} == scores
    free = gpdial.BotSettings(manners=False)
    bot = gpdial.Bot(gpdial.generic_policy(restaurants), free, gpdial.Users("u.db", "starters.npz"))
    estimates = bot.open(user="u").hear([("inform(food=thai)", 0.7)]).estimates
    assert estimates == roughly(records["starter"])


def test_another_systems_log_and_negotiations_with_a_person(records, pydial):
    done = pydial("train", "--domain=DemoRestaurants", "--from-dialogues=logged.jsonl", "--json")
    assert json.loads(done.stdout).items() >= {"learnt": 2, "rated": 1, "skipped": 0}.items()
    games = map(json.loads, Path("people.jsonl").read_text().splitlines())
    choices = [tuple(choice) for game in games for choice in game["choices"]]
    assert read_people(Path("people.jsonl")) == {"ada": choices}


def test_a_tables_vectors_need_no_model(records, monkeypatch):
    from gpdial.support.encoder import Encoder

    monkeypatch.setattr(
        "huggingface_hub.cached_assets_path", lambda name: Path("assets", name, "default/default")
    )
    vectors = Encoder.__new__(Encoder).of_cells(["green tea", "a warm coat"])
    assert vectors[:, :3].tolist() == records["vectors"]


def test_the_kinds_of_file_that_the_package_ships():
    """Small ones. That of version 1 is from before features had names."""
    expected = unpack("version4-shipped")
    for name in ("prior1", "prior2"):
        sums = [abs(x).sum() for x in shipped_prior(Path(f"{name}.npz").resolve())]
        assert sums == pytest.approx(expected[name])
    network = load_model(Path("weights.npz").resolve()).networks["core"]
    assert network.probabilities(expected["examples"]) == pytest.approx(expected["probabilities"])
    read_about(Path("relevance.npz"), formats.RELEVANCE)
    arrays = read_arrays(Path("relevance.npz"))
    assert FeatureLayout.of(arrays).weights(arrays["own"]).sum() == pytest.approx(555.874505)


def test_a_photo_index_its_finder_and_houses(monkeypatch):
    from gpdial.tasks.embodied.dataset import generate, read_dataset
    from gpdial.tasks.visual.finder.finder import Finder
    from gpdial.tasks.visual.index import Index, Sources
    from gpdial.tasks.visual.pretrained import Encoder

    expected = unpack("version1-visual")
    monkeypatch.setattr(Encoder, "_parts", None)  # the cache must have it all
    index = Index(Sources(Path("photos")))
    assert (index.home, len(index.paths)) == (Path("_visual/photos"), 10)
    assert Finder(index, "gp-top").begin().question == expected["choice"]
    assert read_dataset(Path("_embodied")).fingerprint == expected["houses"]
    assert generate(Path("_embodied"), 8, 0, None, lambda: None)["train"] == 46


def test_a_photo_index_with_its_home_questions_finder_and_games(monkeypatch):
    from gpdial.tasks.visual.finder.finder import Finder
    from gpdial.tasks.visual.guesswhich import GuessWhich
    from gpdial.tasks.visual.index import Index, Sources
    from gpdial.tasks.visual.pretrained import Encoder

    expected = unpack("version4-visual")
    monkeypatch.setattr(Encoder, "_parts", None)
    index = Index(Sources(Path("_visual/drawn/photos").rename("moved")))
    assert (index.home, len(index.paths)) == (Path("_visual/photos"), 40)
    assert [question.not_for for question in index.questions] == [(), (), (), ("star",)]
    finder = Finder(index, "gp")
    assert finder.counts.people().knowing.tolist() == pytest.approx(expected["knowing"])
    finding = finder.begin()
    for question in expected["asked"]:
        assert finding.question == question
        finding.answer(0)
    assert finding.guess == expected["candidates"][0][0]
    assert dict(finding.candidates(3)) == pytest.approx(dict(expected["candidates"]), abs=1e-4)
    # Only other programs read GuessWhich's log, so a new line must be like the old.
    game = GuessWhich(
        index, lambda *_: "red", "blip", log := index.home / "guesswhich.jsonl", Random(0)
    )
    game.ask("what colour is it?")
    for photo in game.pool:
        if game.found is None:
            game.click(photo)
    old, new = map(json.loads, log.read_text().splitlines())
    assert new == old


def test_fine_houses_a_flat_and_what_was_seen():
    need_drawing()
    from gpdial.tasks.embodied.dataset import read_dataset
    from gpdial.tasks.embodied.house import FINE, house_from
    from gpdial.tasks.embodied.study import Run
    from gpdial.tasks.neural.fitting import no_progress

    expected, fine = unpack("version4-houses"), read_dataset(Path("fine"))
    assert (fine.fingerprint, fine.fineness) == (expected["fine"], FINE)
    assert [len(cases) for cases in fine.splits.values()] == [46, 6, 8]
    flat = house_from(json.loads(Path("flat.json").read_text()), fine.kinds, "flat.json")
    assert [flat.room_of(x).name for x in flat.things] == ["living room", "kitchen", "kitchen"]
    (run,) = Run.every_seed(Path("_embodied"), no_progress)
    features = run.world("test").features  # there is no network here to work them out again
    assert (list(features.shape), int(features.sum())) == (expected["shape"], expected["sum"])
