"""Behaviour that the benchmark's settings never reach."""

from collections import Counter
from itertools import product
from random import Random

import pytest

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.acts import HELLO, NULL, Move, parse_act
from gpdial.dialogue.tracking.trackers import TRACKERS, FocusTracker
from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.config import make_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.policy.hdc import HDCPolicy
from gpdial.simulation.itinerary import ItinerarySettings, draw_itinerary
from gpdial.simulation.judge import JUDGES, ObjectiveJudge, RewardSettings, Score
from gpdial.simulation.noise.channel import GENERATORS, SCORERS, ChannelSettings, ErrorChannel
from gpdial.simulation.noise.confusions import CONFUSIONS
from gpdial.simulation.simulator import Phase
from gpdial.simulation.users.agenda_user import AgendaUser
from gpdial.simulation.users.goals import Goal
from gpdial.simulation.users.habits import Habits, UserSettings


@pytest.mark.parametrize(
    ("confusions", "generator", "scorer"), list(product(CONFUSIONS, GENERATORS, SCORERS))
)
def test_every_channel(confusions, generator, scorer, restaurants):
    channel = ErrorChannel(restaurants, ChannelSettings(3, confusions, generator, scorer))
    act, rng = parse_act("inform(food=thai,area=north)"), Random(0)
    lists = [channel.transmit(act, 30, rng, index) for index in range(3000)]
    assert all(sum(p for _, p in nbest) == pytest.approx(1) for nbest in lists)
    assert not any(heard.type == "bye" for nbest in lists for heard, _ in nbest)
    if scorer == "DSTC2":
        assert sum(nbest[0][0] != act for nbest in lists) / 3000 == pytest.approx(0.3, abs=0.03)
    elif generator != "DSTC2NBestGenerator":
        assert sum(dict(nbest).get(act, 0) for nbest in lists) / 3000 == pytest.approx(
            0.7, abs=0.03
        )
    else:
        assert all(nbest[0][0] == act for nbest in lists if act in dict(nbest))


def test_null_can_be_forced(restaurants):
    channel = ErrorChannel(restaurants, ChannelSettings(force_null_positive=True))
    assert channel.transmit(HELLO, 0, Random(0), 0) == [(HELLO, 1.0), (NULL, 0.001)]


def test_focus_update_by_hand(restaurants):
    tracker = FocusTracker(restaurants)
    belief = tracker.update(
        tracker.start(), Move(HELLO), [(parse_act("inform(food=thai)"), 0.6), (NULL, 0.4)]
    )
    belief = tracker.update(
        belief, Move(HELLO), [(parse_act("inform(food=greek)"), 0.5), (NULL, 0.5)]
    )
    assert belief.slots["food"].values == pytest.approx({"greek": 0.5, "thai": 0.3})


@pytest.mark.parametrize("tracker", TRACKERS.built_in)
def test_exclusions_are_honoured_until_lifted(tracker, restaurants):
    tracker = TRACKERS.make(tracker, restaurants)
    belief = tracker.start()
    for said, size in [("food=thai", None), ("food!=thai", 110), ("food=thai", 0)]:
        belief = tracker.update(belief, Move(HELLO), [(parse_act(f"inform({said})"), 1.0)])
        thai = restaurants.search((("food", "thai"),)).size
        assert belief.matches.size == (size - thai if size else thai)


def test_hdc_confirms_in_passing(restaurants):
    tracker = FocusTracker(restaurants)
    belief = tracker.update(tracker.start(), Move(HELLO), [(parse_act("inform(area=north)"), 1.0)])
    policy = HDCPolicy(restaurants, SummarySettings(use_confreq=True))
    assert str(policy.decide(belief, Random(0), False).act) == 'confreq(area="north",food)'


@pytest.mark.parametrize(("old_style", "leaves_at"), [(False, 4), (True, None)])
def test_patience(old_style, leaves_at, restaurants):
    settings = UserSettings(patience=(2, 3), old_style_patience=old_style)
    user = AgendaUser(restaurants, behaviour=settings)
    user.pursue(Goal({"food": "thai", "area": "west"}, {"name": None}), rng := Random(0))
    replies = [
        user.reply(parse_act(f"request({slot})"), rng).type
        for slot in ["food", "food", "area", "area"]
    ]
    assert (replies.index("bye") + 1 if "bye" in replies else None) == leaves_at


@pytest.mark.parametrize(("habit", "reply"), [("repeat", "repeat"), ("null_resp", "null")])
def test_unhelpful_habits(habit, reply, restaurants):
    habits = Habits(**{habit: 1.0})
    user = AgendaUser(restaurants, behaviour=UserSettings(habits, habits))
    user.pursue(Goal({"food": "thai"}, {"name": None}), rng := Random(0))
    assert user.reply(HELLO, rng).type == reply


def test_reward_options_by_hand(restaurants):
    right = restaurants.entities[0]
    wrong = next(entity for entity in restaurants.entities if entity["food"] != right["food"])
    goal = Goal({"food": right["food"]}, {"name": right["name"], "phone": "1"})
    settings = RewardSettings(
        wrong_venue_penalty=4, not_mentioned_penalty=2, venue_reward=10, free_turns=1
    )
    score = Score(ObjectiveJudge(restaurants, settings), goal)
    for user, system in [
        ("inform(area=west)", "confirm(area=west)"),  # free, but not mentioned in an earlier turn
        ("affirm()", "confirm(area=west)"),
        ("affirm()", f"inform(name={wrong['name']})"),
        ("affirm()", f"inform(name=none,food={wrong['food']})"),
        ("reqalts()", f"inform(name={right['name']})"),
        ("affirm()", f"inform(name={right['name']})"),
        ("bye()", "bye()"),
    ]:
        score.add_turn(parse_act(user), parse_act(system))
    score.close(goal.is_met(restaurants))
    assert score.rewards == [-2, -1, -5, -5, -1, 9, 29]


@pytest.mark.parametrize(
    ("judge", "settings", "batch", "success", "total"),
    [
        ("objective", RewardSettings(fail_penalty=7), None, False, -8),
        ("objective", RewardSettings(penalise_all_turns=False), None, False, 0),
        ("objective", RewardSettings(free_batches=2), 2, False, 0),
        ("objective", RewardSettings(free_batches=2), 3, False, -1),
        ("subjective", RewardSettings(success_reward=5), None, True, 4),
        ("subjective", RewardSettings(fail_penalty=7), None, False, -1),
    ],
)
def test_closing_rewards(judge, settings, batch, success, total, restaurants):
    score = Score(JUDGES.make(judge, restaurants, rewards=settings), batch=batch)
    score.add_turn(HELLO, HELLO)
    score.close(success)
    assert score.rewards == [total]


def test_no_simulated_dialogue_is_a_subjective_success():
    config = task_config("env1-DemoHotels", "hdc", overrides=["eval.successmeasure=subjective"])
    (result,) = learning_curve(Experiment(config, 0), [], 20)
    assert (result.success, result.reward) == (0, -result.turns)


def test_itineraries():
    domains = ["a", "b", "c", "d"]
    laps = [draw_itinerary(domains, ItinerarySettings("roundrobin"), "s", i)[0] for i in range(40)]
    assert all(sorted(laps[at : at + 4]) == domains for at in range(0, 40, 4))
    sizes = Counter(len(draw_itinerary(domains, ItinerarySettings(), "s", i)) for i in range(4000))
    assert [sizes[n] / 4000 for n in (1, 2, 3)] == pytest.approx([0.064, 0.288, 0.648], abs=0.02)
    paired = ItinerarySettings(
        min_domains=3, partners={d: [["a", "b"] if d < "c" else [d]] for d in domains}
    )
    assert {frozenset(draw_itinerary(domains, paired, "s", i)) for i in range(50)} == set(
        map(frozenset, ["ab", "c", "d"])
    )


def two_domains(*overrides):
    settings = [
        "GENERAL.domains=DemoRestaurants,DemoHotels",
        "simulate.mindomainsperdialog=2",
        *overrides,
    ]
    return Experiment(make_config("two", settings), 0).simulator()


def test_a_dialogue_goes_through_both_domains_with_one_bye():
    simulator = two_domains()
    for index in range(50):
        transcript = []
        outcomes = simulator.play(Phase(False, 0), index, transcript)
        assert [x.domain for x in transcript] == [
            o.domain for o in outcomes for _ in range(o.turns)
        ]
        assert [x.user_act.type == "bye" for x in transcript] == [False] * (len(transcript) - 1) + [
            True
        ]
        assert len(outcomes) == 2


def test_each_domain_has_its_own_error_rate():
    simulator, wrong = two_domains("errormodel_DemoHotels.errorrate=50"), Counter()
    for index in range(30):
        simulator.play(Phase(False, 0), index, transcript := [])
        wrong.update(x.domain for x in transcript if x.nbest[0][0] != x.user_act)
    assert list(wrong) == ["DemoHotels"]


def test_conditional_goals_inherit_and_conditional_beliefs_save_turns():
    def shared_values(simulator):
        pairs = (
            simulator._draw_users(list(simulator.domains), Random(seed)) for seed in range(300)
        )
        common = (a.goal.constraints.items() & b.goal.constraints.items() for a, b in pairs)
        return sum(value != "dontcare" for items in common for _, value in items)

    def turns(simulator):
        return sum(simulator.play(Phase(False, 0), index)[-1].turns for index in range(300))

    linked = "conditional.conditionalsimuser=True"
    assert shared_values(two_domains(linked)) > 3 * shared_values(two_domains())
    assert turns(two_domains(linked, "conditional.conditionalbeliefs=True")) < 0.95 * turns(
        two_domains(linked)
    )


def test_an_inherited_belief_is_dropped_at_the_first_evidence(restaurants):
    tracker = FocusTracker(restaurants)
    belief = tracker.start(False, (("area", "north"),))
    assert (belief.slots["area"].p_top, belief.slots["area"].p_second) == pytest.approx((0.8, 0.04))
    belief = tracker.update(
        belief, Move(HELLO), [(parse_act("inform(area=west)"), 0.1), (NULL, 0.9)]
    )
    assert belief.slots["area"].values == {"west": 0.1}
