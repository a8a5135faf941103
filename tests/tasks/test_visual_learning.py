"""The algorithms of visual dialogue, against plain references and on made-up tables."""

import json
import math
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gpdial.support.errors import InputError
from gpdial.tasks.neural.vocabulary import Vocabulary
from gpdial.tasks.visual.bots.attributes import learn_code
from gpdial.tasks.visual.bots.corpus import encode
from gpdial.tasks.visual.bots.losses import state_change
from gpdial.tasks.visual.bots.metrics import bleu, diversity, percentile_rank
from gpdial.tasks.visual.bots.networks import Pair
from gpdial.tasks.visual.bots.visdial import Dialogue, read_dialogues, write_dialogues
from gpdial.tasks.visual.embedding import Tables, leave_one_out
from gpdial.tasks.visual.finder.baselines import ask_then_guess, at_random, greedy
from gpdial.tasks.visual.finder.game import Game
from gpdial.tasks.visual.finder.hierarchy import DISCOUNT, LADDER, Hierarchy, level_steps
from gpdial.tasks.visual.finder.learners import PrioritisedReplay, Steps
from gpdial.tasks.visual.finder.people import CAREFUL, People
from gpdial.tasks.visual.finder.search import Search
from gpdial.tasks.visual.finder.structured import StructuredFinder
from gpdial.tasks.visual.finder.study import get_to_know


@pytest.fixture
def game():
    """Twenty yes-or-no questions, of which the photos differ only on the first six."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    answers = (torch.arange(64)[:, None] >> torch.arange(20)) & 1
    chances = (0.02 + 0.96 * torch.eye(2)[answers]).flatten(1)
    owner = torch.eye(20).repeat_interleave(2, 0)
    tables = Tables(
        chances, chances.log(), torch.special.entr(chances) @ owner, owner, torch.ones(20)
    )
    return Game(tables, answers, torch.randn(64, 8))


def test_leave_one_out_equals_fitting_without_the_row():
    torch.manual_seed(0)
    x, y = torch.randn(12, 5), torch.randn(12, 3)
    weights, unseen = leave_one_out(x, y, 0.3)

    def ridge(x, y):
        return torch.linalg.solve(x.T @ x + 0.3 * torch.eye(5), x.T @ y)

    assert torch.allclose(weights, ridge(x, y), atol=1e-4)
    assert torch.allclose(unseen[0], x[0] @ ridge(x[1:], y[1:]), atol=1e-4)


def test_the_belief_is_bayes_rule(game):
    search, only = Search(game.tables, torch.tensor([[0, 1, 2, 3]])), torch.tensor([0])
    noise = -0.98 * math.log(0.98) - 0.02 * math.log(0.02)
    assert search.information()[0, :3].tolist() == pytest.approx(
        [math.log(2) - noise] * 2 + [0], abs=1e-5
    )
    search.hear(only, torch.tensor([0]), torch.tensor([1]))
    search.hear(only, torch.tensor([1]), torch.tensor([-1]))
    search.rule_out(only, torch.tensor([3]))
    assert search.belief()[0].tolist() == pytest.approx([0.02 / 1.02, 0.98 / 1.02, 0.02 / 1.02, 0])
    assert (search.turns.item(), search.guesses.item()) == (3, 1)


def test_the_rules_of_the_game(game):
    wins, turns = game.score(ask_then_guess(0), 4000, 0)
    assert (wins, turns) == (pytest.approx(3 / 20, abs=0.02), pytest.approx(2.85, abs=0.04))
    assert game.score(ask_then_guess(10), 50, 0) == (0, 10)
    totals = sum(turn.rewards for turn in game.play(ask_then_guess(0), 500, None))
    assert set(totals.tolist()) == {10, 7, 4, -19}
    assert game.score(greedy, 500, 0)[0] == 1


@pytest.mark.parametrize("name", ["shaping", "gp-top"])
def test_the_hierarchy_learns(name, game):
    policy = Hierarchy(LADDER[name], Search(game.tables).width(), torch.randn(20, 32))
    policy.learn(game, 70, lambda: None)
    assert game.score(policy.eval(), 500, 0)[0] > 0.85 > 0.6 > game.score(at_random, 500, 0)[0]


def test_the_gp_asks_what_tells_and_can_be_answered(game):
    whole = Game(game.tables, (torch.arange(64)[:, None] >> torch.arange(20)) & 1)
    wary = People(slips=0.01)
    policy = StructuredFinder(game.tables)
    policy.timed.learn(lambda: game, 15, lambda: None)
    policy.whole.learn(lambda: whole, 30, lambda: None)
    assert (
        game.score(policy, 500, 0, CAREFUL, wary)[0] > 0.97 > 0.6 > game.score(at_random, 500, 0)[0]
    )
    assert (
        whole.score(policy, 500, 0, CAREFUL, wary)[1] < 8 < 12 < whole.score(at_random, 500, 0)[1]
    )
    forgetful = wary._replace(knowing=torch.where(torch.arange(20) == 4, 1.0, 0.2))
    assert policy(Search(game.tables, people=forgetful)) == 4


@pytest.mark.parametrize("pools", [None, torch.arange(64)[None]])
def test_looking_ahead_equals_hearing_the_answer(game, pools):
    search, only = Search(game.tables, pools), torch.tensor([0])
    search.scores += torch.randn(64)
    leaders, (chances, after) = search.belief()[0].topk(5).indices, search.outcomes(5)
    assert chances[0, 5].item() == pytest.approx(
        float(search.belief()[0] @ game.tables.chances[:, 5])
    )
    search.hear(only, torch.tensor([2]), torch.tensor([1]))
    assert torch.allclose(after[0, 5], search.belief()[0, leaders])


@pytest.mark.parametrize("pools", [None, torch.arange(64)[None]])
@pytest.mark.parametrize("second", [0, 1])
def test_a_checked_answer_is_bayes_rule_over_what_was_meant(game, pools, second):
    search, only = Search(game.tables, pools, people=People(slips=0.1)), torch.tensor([0])
    meant, said = game.tables.chances[:, :2], torch.tensor([[0.9, 0.1], [0.1, 0.9]])
    search.hear(only, only, torch.tensor([1]))
    joint = (meant * said[1]) @ said  # of each photo and second answer
    joint /= joint.sum()
    plain = (joint * (joint / joint.sum(0) / joint.sum(1, keepdim=True)).log()).sum()
    assert search.check_information(64)[0].tolist() == pytest.approx(
        [float(plain)] + [0] * 19, abs=1e-5
    )
    search.hear(only, only, torch.tensor([second]))
    assert torch.allclose(search.belief()[0], joint[:, second] / joint[:, second].sum())
    assert not search.checkable.any()


def test_getting_to_know_people_wins_more_games(game):
    people = People(torch.where(torch.arange(20) == 0, 0.2, 1.0), 0.15)
    believed = get_to_know(people, game, greedy, 0)
    assert believed.knowing[0] < 0.4 < 0.9 < believed.knowing[1] and 0.1 < believed.slips <= 0.2
    assert game.score(greedy, 2000, 0, people, believed)[0] > game.score(greedy, 2000, 0, people)[0]


def test_forgetful_people(game):
    people = People.forgetful(20, torch.Generator().manual_seed(0))
    said = people.say(torch.zeros(20_000, 20, dtype=torch.long), game.tables, None)
    assert sorted((said >= 0).float().mean(0).tolist()) == pytest.approx(
        [0.2] * 7 + [1] * 13, abs=0.01
    )
    assert said[said >= 0].float().mean().item() == pytest.approx(0.1, abs=0.005)


@given(st.lists(st.tuples(st.booleans(), st.integers(-9, 9)), min_size=1, max_size=10))
def test_a_levels_steps(turns):
    acting, rewards = (torch.tensor(column)[:, None] for column in zip(*turns))
    times = torch.arange(len(turns))[:, None]
    steps = level_steps(acting, times, times, rewards.float(), times)
    starts = [time for time, (acts, _) in enumerate(turns) if acts]
    assert steps.states.tolist() == starts
    for row, (start, end) in enumerate(zip(starts, [*starts[1:], None])):
        plain = sum(DISCOUNT**k * reward for k, (_, reward) in enumerate(turns[start:end]))
        assert steps.rewards[row].item() == pytest.approx(plain, abs=1e-4)
        assert steps.discounts[row].item() == pytest.approx(DISCOUNT ** (end - start) if end else 0)
        assert not end or steps.next_states[row] == end


def test_replay_prefers_large_errors():
    torch.manual_seed(0)
    replay = PrioritisedReplay(8)
    replay.add(Steps(*[torch.arange(2)] * 6))
    replay.rerank(torch.arange(2), torch.tensor([0.99, -31.99]))  # priorities 1 and 8
    _, steps, weights = replay.draw(9000, 1.0)
    assert steps.actions.float().mean() == pytest.approx(8 / 9, abs=0.02)
    assert (weights * steps.actions).mean() == pytest.approx(0.5, abs=0.03)


def test_talking_round_by_round_agrees_with_reading_the_whole():
    torch.manual_seed(0)
    dialogues = [Dialogue(0, "a b", [("a c", "b")] * 10), Dialogue(1, "c", [("b", "a a c")] * 4)]
    vocabulary = Vocabulary(["a", "b", "c"])
    pair = Pair(len(vocabulary), 6)
    talk = pair.converse(encode(dialogues, torch.randn(2, 6), vocabulary), start=3)
    assert vocabulary.decode(talk.answers[1, 2]) == "a a c"
    asking = pair.asker.states(talk)
    answering, _ = pair.answerer.step(
        talk.images, talk.questions, pair.answerer.facts(talk)[:, :-1]
    )
    for now in range(3, 10):
        assert torch.equal(pair.asker.decoder.say(asking[:, now], False), talk.questions[:, now])
        assert torch.equal(
            pair.answerer.decoder.say(answering[:, now], False), talk.answers[:, now]
        )


def test_the_penalty_and_the_metrics_by_hand():
    assert state_change(torch.tensor([[[0.0, 0.0], [0.04, -0.5]]])).item() == pytest.approx(
        0.0008 + 0.045
    )
    images = torch.eye(4)
    assert (percentile_rank(images, images), percentile_rank(0 * images, images)) == (75, 37.5)
    assert bleu(list("abcde"), [list("abcdx")]) == pytest.approx(
        (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    )
    found = diversity([["is it red", "is it red", "any cats"]], {"is it red"})
    assert [
        found[x] for x in ("distinct", "overlap", "dist-1", "dist-2", "novel")
    ] == pytest.approx([2, 2 / 3, 5 / 8, 3 / 8, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_attribute_game_reaches_a_perfect_code(seed):
    curve = learn_code(seed)
    assert curve[0] < 0.5 and curve[-1] == 1


def test_visdial_in_and_out(shared):
    official = read_dialogues(shared / "data/visdial-val/visdial_1.0_val_97.json")
    flat = {x.image: x for x in read_dialogues(shared / "data/visdial-val/val_dialogues_flat.json")}
    assert (len(official), len(flat)) == (97, 2064)
    assert flat[official[0].image] == official[0]
    write_dialogues(Path("out.json"), official, "val")
    assert read_dialogues(Path("out.json")) == official
    Path("out.json").write_text(json.dumps({"data": {"dialogs": [{}]}}))
    with pytest.raises(InputError, match="not VisDial JSON"):
        read_dialogues(Path("out.json"))
