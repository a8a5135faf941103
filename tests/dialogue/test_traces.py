"""Replay dialogues recorded from PyDial."""

import gzip
import json
from random import Random

import numpy as np
import pytest

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.actions.summary import SummaryActions
from gpdial.dialogue.acts import HELLO, Move, parse_act
from gpdial.dialogue.belief import METHODS
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.ontology.pydial_format.reader import load_domain
from gpdial.policy.hdc import HDCPolicy
from gpdial.policy.sorted.features import SortedFeatures, layout_of, search_flags
from gpdial.simulation.judge import ObjectiveJudge, Score
from gpdial.simulation.users.goals import Goal

TRACES = [
    "env3-CamRestaurants",
    "env3-CamRestaurants-baseline",
    "env3-SFRestaurants",
    "env3-Laptops11",
    "env4-CamRestaurants",
]


@pytest.fixture(params=TRACES)
def trace(request, reference, pydial_root):
    with gzip.open(reference / "traces" / f"{request.param}.jsonl.gz") as file:
        dialogues = [json.loads(line) for line in file]
    assert len(dialogues) == 25
    return load_domain(dialogues[0]["domain"], pydial_root), dialogues


def replay(domain, dialogue):
    tracker = TRACKERS.make(dialogue["tracker"], domain)
    belief, move = tracker.start(), Move(HELLO)
    for turn in dialogue["turns"]:
        if "belief" in turn:
            belief = tracker.update(belief, move, [(parse_act(a), p) for a, p in turn["nbest"]])
            yield turn, belief
            move = Move(parse_act(turn["master_act"]), turn["summary_action"])


def summary_settings(dialogue):
    masked = dialogue["env"] != "env4"
    return SummarySettings(masked, masked, masked)


def assert_same_belief(belief, recorded):
    ours = {slot: {**b.values, "**NONE**": b.none} for slot, b in belief.slots.items()}
    ours |= {"method": dict(zip(METHODS, belief.method))}
    ours |= {"discourseAct": belief.discourse, "requested": belief.requested}
    assert ours.keys() == recorded["beliefs"].keys()
    for part, theirs in recorded["beliefs"].items():
        for value in {*theirs, *ours[part]}:
            assert ours[part].get(value, 0) == pytest.approx(theirs.get(value, 0), abs=1e-9), part
    assert recorded["features"] == {
        "lastInformedVenue": belief.venue or "",
        "informedVenueSinceNone": list(belief.offered),
        "lastActionInformNone": belief.just_named == "none",
        "offerHappened": belief.just_named not in (None, "none"),
        "inform_info": search_flags(belief.domain, belief.most_probable_first()),
    }


def test_beliefs(trace):
    domain, dialogues = trace
    for dialogue in dialogues:
        assert_same_belief(
            TRACKERS.make(dialogue["tracker"], domain).start(), dialogue["initial_belief"]
        )
        for turn, belief in replay(domain, dialogue):
            assert_same_belief(belief, turn["belief"])


def test_masks(trace):
    domain, dialogues = trace
    for dialogue in dialogues:
        actions = SummaryActions(domain, summary_settings(dialogue))
        assert actions.names == dialogue["actions"]
        for turn, belief in replay(domain, dialogue):
            assert actions.allowed(belief) == np.flatnonzero(turn["mask"]).tolist()


def test_gp_features(trace):
    domain, dialogues = trace
    features = SortedFeatures(domain, {}, layout_of(domain, {}))
    for dialogue in dialogues:
        for turn, belief in replay(domain, dialogue):
            recorded = np.zeros(turn["gp_features"]["size"])
            for index, value in turn["gp_features"]["nonzero"]:
                recorded[index] = value
            np.testing.assert_allclose(features(belief), recorded, rtol=0, atol=1e-9)


def test_system_acts(trace):
    domain, dialogues = trace
    for dialogue in dialogues:
        hdc = HDCPolicy(domain, summary_settings(dialogue))
        for turn, belief in replay(domain, dialogue):
            if dialogue["policy"] == "hdc":
                act = hdc.decide(belief, Random(0), False).act
            else:
                act = hdc.take(turn["summary_action"], belief, Random(0)).act
            recorded = parse_act(turn["master_act"])
            assert act.type == recorded.type
            if not turn["master_act_random"]:
                assert parse_act(str(act)) == recorded
            forced_bye = belief.discourse.get("bye", 0) > 0.8
            assert parse_act(turn["final_act"]).type == ("bye" if forced_bye else act.type)


def test_verdicts_and_rewards(trace):
    domain, dialogues = trace
    for dialogue in dialogues:
        constraints, requests = (dialogue["final_goal"][key] for key in ("constraints", "requests"))
        wanted = {slot: value for slot, op, value in constraints if op == "="}
        rejected = next((value for _, op, value in constraints if op == "!="), None)
        goal = Goal(wanted, requests, rejected)
        score = Score(ObjectiveJudge(domain), goal)
        for turn in dialogue["turns"]:
            if turn["reward"] is not None:
                score.add_turn(parse_act(turn["user_act"]), parse_act(turn["final_act"]))
        assert goal.is_met(domain) == dialogue["success"]
        score.close(dialogue["success"])
        assert (sum(score.rewards), len(score.rewards)) == (
            dialogue["reward"],
            dialogue["num_turns"],
        )
