"""The structured kernel's features equal a plain reading of their names."""

from collections import Counter
from itertools import pairwise, takewhile
from math import log, prod
from random import Random

import numpy as np
import pytest

import gpdial
from gpdial.dialogue.belief import BY_ALTERNATIVES, BY_NAME, FINISHED, METHODS, NO_METHOD
from gpdial.experiment.benchmark.tasks import learning_curve, task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.ontology.domain import members
from gpdial.policy.structured.features import StructuredFeatures
from gpdial.policy.structured.layout import DIALOGUE_NAMES, SLOT_NAMES
from gpdial.support.sampling import entropy


def hats(name, x, peaks):
    return {f"{name}~{v}": np.interp(x, peaks, np.equal(peaks, v)) for v in peaks}


def one_hot(name, n, last):
    return {f"{name}={k}": n == k for k in range(last + 1)} | {f"{name}>{last}": n > last}


class Plain:
    def __init__(self, belief):
        self.belief, self.domain, self.moves = belief, belief.domain, belief.moves
        self.venue = self.domain.named.get(belief.venue, [None])[0]
        self.informs = [x for x in self.moves if x.act.type == "inform"]
        self.of_venue = [x.act for x in self.informs if x.act.items[0] == ("name", belief.venue)]
        self.told = {slot for act in self.of_venue for slot, _ in act.items}
        self.answers = [x.act for x in self.informs if x.action == "inform_byname"]
        self.last = self.moves[-1]
        self.run = len([*takewhile(lambda x: x.action == self.last.action, self.moves[::-1])])

    def spread(self, slot, rows):
        codes = self.domain.codes(slot)[list(members(rows))].tolist()
        return (
            (min(entropy(Counter(codes)), 4) / 2, codes.count(-1) / len(codes)) if codes else (0, 0)
        )

    def slot(self, slot):
        belief, domain, last = self.belief, self.domain, self.last.act
        heard, (rows, size, _) = belief.slots[slot], belief.matches
        concrete = bool(heard.values) and heard.top != "dontcare"
        unsaid = 1 - heard.p_top if concrete else 1
        spread, unknown = self.spread(slot, rows)
        firsts = [(x.act.type, x.act.items[0]) for x in self.moves if x.act.items]
        asked = firsts.count(("request", (slot, None)))
        checked = sum(x == (slot, heard.top) and kind != "inform" for kind, x in firsts)
        others = tuple(x for x in belief.accepted if x[0] != slot)
        about = last.type != "inform" and bool(last.items) and last.items[0][0] == slot
        agrees = ("dontcare", self.venue[slot]) if self.venue else heard.values
        return hats("p_top", heard.p_top, (0, 0.2, 0.4, 0.6, 0.8, 1)) | {
            "p_second": heard.p_second,
            "p_dontcare": heard.values.get("dontcare", 0),
            "slot_accepted": heard.accepted,
            "slot_concrete": heard.accepted and concrete,
            "p_offer_clashes": sum(p for value, p in heard.values.items() if value not in agrees),
            "blocks_every_match": heard.accepted and concrete and not size and domain.search(others, belief.excluded).size > 0,
            "top_in_no_row": concrete and not domain.rows_with(slot, heard.top),
            "times_checked": min(checked, 3) / 2 * bool(heard.values),
            "entropy": spread,
            "varies": spread > 0,
            "entropy_if_unheard": spread * heard.none,
            "unknown_cells": unknown,
            "log_values": log(len(domain.choices[slot])) / 4,
            "log_values_if_unheard": log(len(domain.choices[slot])) / 4 * heard.none,
            "table_entropy_if_unheard": self.spread(slot, domain.every_row)[0] * heard.none,
            "times_asked": min(asked, 3) / 2,
            "asked": asked > 0,
            "told": slot in self.told,
            "p_slot_requested": belief.requested.get(slot, 0),
            "just_about_it": about,
            "just_requested": about and last.type == "request",
            "just_confirmed_top": about and last.type == "confirm" and last.items[0][1] == heard.top,
            "just_selected": about and last.type == "select",
            "about_it_in_a_row": about * min(self.run, 4) / 3,
            "queried_unsaid": unsaid * any(slot in dict(act.items) for act in self.answers),
            "querying_unsaid": unsaid * belief.requested.get(slot, 0),
            "slot_doubt": 4 * unsaid * (1 - unsaid),
            "slot_doubt_if_none_fit": 4 * unsaid * (1 - unsaid) * (not size),
            "unheard_at_an_offer": heard.none * bool(self.venue),
            "concrete_but_untold": bool(self.venue) and heard.accepted and concrete and slot not in self.told,
        }  # fmt: skip

    def user(self):
        belief, name, said = self.belief, self.belief.slots["name"], self.belief.discourse
        request = max((p for slot, p in belief.requested.items() if slot != "name"), default=0)
        another = name.p_top >= name.none and name.top != belief.venue
        methods = dict(zip(METHODS, belief.method))
        return {
            "constant": 1,
            "p_by_constraints": methods["byconstraints"],
            "p_by_name": methods["byname"],
            "p_finished": methods["finished"],
            "p_by_alternatives": methods["byalternatives"],
            "by_name": belief.mode == BY_NAME,
            "finished": belief.mode == FINISHED,
            "by_alternatives": belief.mode == BY_ALTERNATIVES,
            "alternatives_wanted": belief.alternatives_wanted,
            "p_courtesy": said.get("thankyou", 0) + said.get("ack", 0),
            "p_hello": said.get("hello", 0),
            "p_bye": said.get("bye", 0),
            "courtesy": belief.courtesy,
            "p_request": request,
            "requests": request > 0.5,
            "slots_requested": min(len(belief.wanted), 3) / 2,
            "name_requested": "name" in belief.wanted,
            "constraint_requested": any(x in self.domain.constraint_slots for x in belief.wanted),
            "p_names_offer": name.values.get(belief.venue, 0),
            "p_names_another": sum(p for value, p in name.values.items() if value != belief.venue),
            "names_another": another,
            "asks_about_another": another and belief.mode == BY_NAME,
            "names_a_mismatch": another and name.top not in self.matching_names(),
            "p_just_by_name": belief.evidence.votes[BY_NAME],
            "total_requests": min(sum(belief.requested.values()), 3) / 2,
        }

    def matching_names(self):
        return {self.domain.entities[row]["name"] for row in members(self.belief.matches.rows)}

    def search(self):
        belief, (_, size, discriminable) = self.belief, self.belief.matches
        slots = [belief.slots[slot] for slot in self.domain.constraint_slots]
        sure = [x.p_top for x in slots if x.accepted]
        concrete = [x.p_top for x in slots if x.accepted and x.top != "dontcare"]
        mass = sum(p for x in slots for value, p in x.values.items() if value != "dontcare")
        return {
            "matches=0": size == 0,
            "matches=1": size == 1,
            "matches=2..3": size in (2, 3),
            "matches=4..8": size in range(4, 9),
            "matches>8": size > 8,
            "discriminable": discriminable,
            "log_matches": min(log(1 + size) / 4, 1.5),
            **one_hot("accepted", len(sure), 4),
            "all_accepted": len(sure) == len(slots),
            **one_hot("concrete", len(concrete), 3),
            "concrete_mass": min(mass, 5) / 3,
            **hats("p_least_accepted", min(sure, default=1), (0.4, 0.6, 0.8, 1)),
            "p_all_accepted": prod(sure),
            "p_least_concrete": min(concrete, default=1),
            "p_best_runner_up": max((x.p_second for x in slots if x.accepted), default=0),
            "p_best_unaccepted": max((x.p_top for x in slots if not x.accepted), default=0),
            "unheard_slots": sum(x.none for x in slots) / 4,
            "dontcares": sum(value == "dontcare" for _, value in belief.accepted) / 4,
            "more_accepted_than_told": max(0, len(belief.accepted) - 5) / 3,
            "doubt_if_none_fit": (1 - min(concrete, default=1)) * (not size),
        }

    def offer_and_past(self, user, slots):
        belief, last, names, turn = (
            self.belief,
            self.last.act,
            self.matching_names(),
            len(self.moves),
        )
        fits, none = belief.venue in names, belief.just_named == "none"
        misfits, just = bool(belief.venue) and not fits, bool(belief.just_named) and not none
        concrete = [x for x in belief.accepted if x[1] != "dontcare"]
        said, idle = {slot for slot, _ in last.items[1:]}, belief.evidence.votes[NO_METHOD]
        same_offer = just and fits and said == {slot for slot, _ in belief.accepted}
        same_inform = same_offer or (none and not names and list(last.items[1:]) == concrete)
        same_answer = just and said == set(belief.wanted) - {"name"}
        repeats = sum(
            a.action == b.action and a.act.same_as(b.act) for a, b in pairwise(self.moves)
        )
        kind = self.last.action if last.type == "inform" else last.type
        since_offer = [*takewhile(lambda x: x.action == "inform_byname", self.informs[::-1])]
        offers = {x.act.items[0][1] for x in self.informs if x.action != "inform_byname"}
        clashes = [
            sum(p for value, p in heard.items() if value not in ("dontcare", self.venue[slot]))
            for slot, heard in belief.evidence.stated.items()
            if self.venue and slot in self.domain.constraint_slots
        ]
        return {
            "just_offered": just,
            "just_said_none": none,
            "just_said_no_more": none and bool(last.excluded),
            "has_offer": bool(belief.venue),
            "offered_since_none": bool(belief.offered),
            "offer_fits": fits,
            "offer_misfits": misfits,
            "just_offered_a_fit": just and fits,
            "offer_fits_three": fits and len(concrete) >= 3,
            "p_courtesy_on_a_fit": user["p_courtesy"] * fits,
            "p_offer_is_right": prod(1 - x["p_offer_clashes"] for x in slots) * bool(belief.venue),
            "offer_not_fully_told": bool(belief.venue) and any(x not in self.told for x, _ in concrete),
            "times_offered": min(len(self.of_venue), 4) / 3,
            "all_matches_offered": bool(names) and names <= set(belief.offered),
            "inform_would_repeat": same_inform,
            "answer_would_repeat": same_answer,
            "inform_would_repeat_again": same_inform and repeats > 0,
            "answer_would_repeat_again": same_answer and repeats > 0,
            **hats("turn", turn, (1, 9, 17, 25)),
            **{f"turn={n}": turn == n for n in (1, 2)},
            **{name: name == f"last={kind}" for name in DIALOGUE_NAMES if name.startswith("last=")},
            "same_action_in_a_row": min(self.run, 4) / 3,
            **{f"repeats>{n}": repeats > n for n in range(3)},
            "total_doubt": sum(x["slot_doubt"] for x in slots),
            "entropy_left": sum(x["entropy_if_unheard"] for x in slots) / 3,
            "p_queried_unsaid": max(x["queried_unsaid"] for x in slots),
            "p_querying_unsaid": max(x["querying_unsaid"] for x in slots),
            "p_just_clashed": max(clashes, default=0),
            "answers": min(len(self.answers), 6) / 3,
            "answers_since_offer": min(len(since_offer), 6) / 3,
            "offers_made": min(len(offers), 4) / 2,
            "p_request_on_a_fit": user["p_request"] * fits,
            "p_request_on_a_misfit": user["p_request"] * misfits,
            "p_request_on_a_mismatch": user["p_request"] * user["names_a_mismatch"],
            "p_idle_on_a_fit": idle * fits,
            "p_idle_on_a_misfit": idle * misfits,
            "alternatives_on_a_fit": belief.alternatives_wanted and fits,
        }  # fmt: skip


def assert_plain(features, belief):
    plain = Plain(belief)
    slots = [plain.slot(slot) for slot in belief.domain.constraint_slots]
    dialogue = plain.user() | plain.search() | plain.offer_and_past(plain.user(), slots)
    found, rows = features.parts(belief)
    named = {name: float(x) for name, x in dialogue.items()}
    assert dict(zip(DIALOGUE_NAMES, found, strict=True)) == pytest.approx(named, abs=1e-8)
    expected = [[x[name] for name in SLOT_NAMES] for x in slots]
    np.testing.assert_allclose(rows, [*expected, [0] * len(SLOT_NAMES)], atol=1e-8)


def watched(policy):
    beliefs, decide = [], policy.decide
    policy.decide = lambda belief, *more: beliefs.append(belief) or decide(belief, *more)
    return beliefs


@pytest.mark.parametrize(
    ("task", "overrides"),
    [
        ("env4-DemoRestaurants", ["policy.useconfreq=True"]),
        ("env6-DemoLaptops", []),
        ("env3-DemoHotels", ["policy.belieftype=corrective"]),
    ],
)
def test_in_simulated_dialogues_in_any_order(task, overrides):
    experiment = Experiment(task_config(task, "structured", overrides=overrides), seed=0)
    (policy,) = experiment.policies.values()
    beliefs, features = watched(policy), StructuredFeatures(policy.domain)
    learning_curve(experiment, [15], 0)
    for belief in beliefs + Random(0).sample(beliefs, 30):
        assert_plain(features, belief)


def test_with_conditions_and_exclusions(restaurants):
    policy = gpdial.GPPolicy(restaurants, settings=gpdial.GPSettings("structured"))
    beliefs = watched(policy)
    dialogue = gpdial.Bot(policy, gpdial.BotSettings(manners=False)).open(0)
    for text in ("not italian", "thai or indian", "any area", "cheap", "something else"):
        dialogue.say(text)
    assert any(belief.excluded for belief in beliefs)
    for belief in beliefs:
        assert_plain(StructuredFeatures(restaurants), belief)
