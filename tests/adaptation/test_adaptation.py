import json
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import gpdial
from gpdial.adaptation.clustering import embedding, k_means, k_medoids, policy_distances
from gpdial.adaptation.fitting import Fit
from gpdial.adaptation.online import (
    Adaptation,
    AdaptationSettings,
    Behaviour,
    adapt,
    epsilon_in_batch,
    far_from,
    ucb1,
)
from gpdial.adaptation.records import as_record
from gpdial.policy.generic import shipped_prior
from gpdial.policy.structured.turns import Turns
from gpdial.tasks.negotiation.game import ACCEPT, ACCEPTS, ASK_REPEAT, FITTER, OFFER_NEXT, negotiate
from gpdial.tasks.negotiation.people import Imitation, Person, read_people
from gpdial.tasks.negotiation.study import learn_user, player
from gpdial.tasks.negotiation.users import Agreeable, Deterministic, Hasty, Stubborn
from gpdial.tasks.slot_filling.study import SlotFilling


def always(action):
    return [[float(row == action), *[0.0] * 6] for row in range(5)]


class Scripted(Random):
    """Costs of 0.1 to 0.4 for the system and 0.8 to 0.5 for the user, then 0.5 for ever."""

    def __init__(self):
        super().__init__(0)
        self.script = [0.1, 0.2, 0.3, 0.4, 0.8, 0.7, 0.6, 0.5]

    def random(self):
        return self.script.pop(0) if self.script else 0.5


@pytest.mark.parametrize(
    ("action", "user", "turns", "score"),
    [
        (ACCEPT, Stubborn(error_rate=0), 1, 2 - 0.4 - 0.5),
        (ACCEPT, Stubborn(error_rate=1), 1, -0.2 - 0.5),  # slot 3 is heard as slot 1
        (OFFER_NEXT, Agreeable(), 1, 2 - 0.1 - 0.8),
        (OFFER_NEXT, Deterministic(share=0.5), 3, 0.81 * (2 - 0.3 - 0.6)),
        (OFFER_NEXT, Stubborn(), 25, 0),
        (ASK_REPEAT, Hasty(), 1, 0),
    ],
)
def test_the_game_by_hand(action, user, turns, score):
    steps, scored = negotiate(always(action), 0, user, Scripted())
    assert (len(steps), scored) == (turns, pytest.approx(score))


@given(st.integers(0, 10**6))
def test_fitted_q_equals_a_plain_loop(seed):
    rng = Random(seed)
    dialogues = [negotiate(None, 0, Stubborn(), rng)[0] for _ in range(20)]
    moves = [
        (*step, after) for steps in dialogues for step, after in zip(steps, [*steps[1:], None])
    ]
    weights = np.zeros((5, 7))
    for _ in range(60):
        targets = np.array(
            [r + (0.9 * (weights @ after[0]).max() if after else 0) for _, _, r, after in moves]
        )
        x, taken = np.array([move[0] for move in moves]), np.array([move[1] for move in moves])
        own = [(x[taken == action], targets[taken == action]) for action in range(5)]
        weights = np.array([np.linalg.solve(x.T @ x + np.eye(7), x.T @ y) for x, y in own])
    np.testing.assert_allclose(FITTER.fit(FITTER.pack(dialogues)).weights, weights, atol=5e-3)


def test_ucb1_the_filter_and_the_schedule_by_hand():
    assert ucb1([3, 0, 1], [3, 0, 1], 2) == 1
    # 1 + sqrt(2 ln 10 / 9) = 1.72 against 0 + sqrt(2 ln 10) = 2.15; with 0.5, 1.36 against 1.07.
    assert [ucb1([9, 1], [9, 0], constant) for constant in (2, 0.5)] == [1, 0]
    points, acts = np.array([[0.0], [0.0], [1.0]]), np.array([0, 1, 0])
    assert far_from(points, acts, np.array([[0.2]]), np.array([0]), 0.3).tolist() == [
        False,
        True,
        True,
    ]
    assert [epsilon_in_batch(batch) for batch in (1, 6)] == pytest.approx([0.25, 0.01])


@pytest.fixture(scope="module")
def sources():
    return [
        learn_user(kind(5, 0.1), Random(seed)) for kind in (Agreeable, Hasty) for seed in range(3)
    ]


def test_distances_and_clusters(sources):
    rng = np.random.default_rng(0)
    distances = policy_distances(sources, rng)
    states = Turns.joined([source.turns for source in sources]).shared
    acts = [(states @ source.fit.weights.astype(np.float32).T).argmax(1) for source in sources]
    np.testing.assert_allclose(
        distances**2, [[(a != b).sum() for a in acts] for b in acts], atol=1.001
    )
    np.testing.assert_allclose(squareform(pdist(embedding(distances))), distances, atol=1e-5)
    for clustering in (
        k_medoids(sources, distances, 2, rng),
        k_means(sources, distances, 2, FITTER, rng),
    ):
        assert clustering.labels.tolist() in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])


def test_a_new_user_finds_their_kind_and_joins_the_sources(sources):
    known, settings = list(sources), AdaptationSettings(ucb_constant=0.1)
    adaptation = Adaptation([sources[0], sources[3]], FITTER, settings)
    scores = adapt(adaptation, player(Hasty(5, 0.1), Random(1)), 75, 25, known)
    assert adaptation._chosen is sources[3]
    assert 0 < (adaptation._acts < 0).sum() < len(adaptation._acts)
    assert (len(scores), len(known), (known[-1].turns.remaining == 0).sum()) == (100, 7, 75)


def test_the_benchmark_command(pydial):
    command = ["adapt", "benchmark", "--users=30", "--repeats=1", "--sources=20", "--json"]
    first, second = (json.loads(pydial(*command, f"--workers={n}").stdout) for n in (1, 2))
    assert first["scores"] == second["scores"]
    assert first["scores"]["kmedoids"] > first["scores"]["scratch"]
    assert first["first_25"]["kmeans"] > first["first_25"]["scratch"] + 0.2
    assert np.shape(list(first["cross_test"].values())) == (7, 7)
    assert Path("_plots/adaptation.png").is_file()


def test_the_benchmark_on_slot_filling(pydial):
    done = pydial(
        "adapt", "benchmark", "--domain=DemoRestaurants", "--users=2", "--sources=2", "--json"
    )
    first = json.loads(done.stdout)["first_25"]
    assert first["generic"] > 5 > first["scratch"]


def test_an_imitation_plays_as_a_synthetic_person_does():
    def thrifty(costs, offer):
        return ACCEPTS if offer is not None and costs[offer] < 0.5 else costs.index(min(costs))

    person, rng = Person(thrifty), Random(0)
    with Path("people.jsonl").open("w") as log:
        for _ in range(300):
            negotiate(None, 0, person, rng)
            log.write(person.take_record("synthetic"))
    imitation = Imitation(read_people(Path("people.jsonl"))["synthetic"])
    for _ in range(200):
        negotiate(None, 0, person, rng)
    assert np.mean([imitation.choose(x, None) == choice for x, choice in person.examples]) > 0.9


def test_playing_in_the_terminal(pydial):
    typed = "what\n" + "1\na\n" * 20
    assert (
        "Type one of"
        in pydial("adapt", "play", "--games=4", "--seed=1", "--user=synthetic", input=typed).stdout
    )
    assert pydial("adapt", "play", "--games=4", input="").returncode == 0
    assert len(Path("people.jsonl").read_text().splitlines()) == 4
    done = pydial(
        "adapt",
        "benchmark",
        "--people=people.jsonl",
        "--users=2",
        "--sources=2",
        "--repeats=1",
        "--json",
    )
    assert list(json.loads(done.stdout)["cross_test"]) == ["synthetic"]


def test_fitting_logs_of_any_game(pydial):
    rng = Random(0)
    with Path("log.jsonl").open("w") as log:
        for user, kind in enumerate([Agreeable, Hasty] * 3):
            for steps, score in (negotiate(None, 0, kind(5, 0.1), rng) for _ in range(300)):
                turns = [
                    {"state": x[1:4], "action": action, "reward": reward}
                    for x, action, reward in steps
                ]
                print(json.dumps({"user": user, "score": score, "turns": turns}), file=log)
    labels = list(
        json.loads(pydial("adapt", "fit", "log.jsonl", "-k", 2, "--json").stdout)["users"].values()
    )
    assert labels in ([0, 1] * 3, [1, 0] * 3)
    assert Path("starters-clusters.png").is_file()
    assert "--replace" in pydial.refusal("adapt", "fit", "log.jsonl")
    with pytest.raises(gpdial.InputError, match="another game"):
        gpdial.Users("users.sqlite", "starters.npz")
    Path("log.jsonl").write_text(
        '\n{"user": 1, "turns": [{"state": [1, null], "action": 0, "reward": 0}]}'
    )
    assert "line 2" in pydial.refusal("adapt", "fit", "log.jsonl", "--replace")


def test_a_bot_tries_the_starters_and_keeps_its_place(pydial, restaurants):
    game, untrained = SlotFilling("DemoRestaurants"), Behaviour(Fit(*shipped_prior()), 0.2)
    plays = {user: game.player(user, user) for user in ("u1", "u2", "u3")}
    records = (
        as_record(user, play(untrained)[0], True, None)
        for user, play in plays.items()
        for _ in range(15)
    )
    Path("log.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert pydial("adapt", "fit", "log.jsonl", "-k", 3).returncode == 0

    def restarted():
        return gpdial.Bot(
            gpdial.generic_policy(restaurants), users=gpdial.Users("users.sqlite", "starters.npz")
        )

    for _ in range(4):
        dialogue = restarted().open(user="new")
        dialogue.say("thai")
        restarted().resume(dialogue.to_json()).end(success=dialogue.state["starter"] == 1)
    assert [json.loads(line)["starter"] for line in restarted().users.export()] == [0, 1, 2, 1]
    assert restarted().users.forget("new") == 4
    with pytest.raises(gpdial.InputError, match="structured"):
        gpdial.Bot(gpdial.HDCPolicy(restaurants), users=gpdial.Users("users.sqlite")).open(
            user="new"
        )


def test_a_whole_number_is_one_label_however_it_is_written():
    from gpdial.adaptation.records import read_logs

    lines = [
        {"user": x, "turns": [{"state": [1], "action": x, "reward": 0}]} for x in (2, 2.0, "2")
    ]
    Path("log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    _, users, about = read_logs(Path("log.jsonl"))
    assert (list(users), about["actions"]) == (["2"], ["2"])
