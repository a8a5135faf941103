"""The simulator against figures measured in PyDial, within 4 combined standard errors."""

import csv
import json
from collections import defaultdict

import numpy as np
import pytest

from gpdial.dialogue.acts import HELLO, NULL
from gpdial.experiment.benchmark.tasks import task_config
from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.simulation.simulator import Phase
from gpdial.simulation.users.agenda_user import AgendaUser

DOMAINS = {"CR": "CamRestaurants", "SFR": "SFRestaurants", "LAP": "Laptops11"}
TOLERANCE = 4
DIALOGUES = 2000
SAME_FOR_RULES = [("env1", "env2"), ("env3", "env4")]


def tasks(*environments):
    return [(f"env{number}", short) for number in environments for short in DOMAINS]


def pydials_own(root, env, short, *overrides):
    config = load_config(root / f"config/pydial_benchmarks/{env}-hdc-{short}.cfg", overrides, root)
    return Experiment(config, seed=0)


@pytest.mark.parametrize(
    ("policy", "env", "short"),
    [("hdc", *task) for task in tasks(1, 2, 3, 4, 5, 6)]
    + [("random", *task) for task in tasks(1, 3, 4)],
)
def test_benchmark_table(policy, env, short, reference, pydial_root):
    with (reference / f"{policy}-benchmark.csv").open() as file:
        # The rules ignore masks, so two rows sample one distribution. The tables' notes pool them.
        same = next((x for x in SAME_FOR_RULES if env in x and policy == "hdc"), [env])
        rows = [
            r for r in csv.DictReader(file) if r["env"] in same and r["domain"] == DOMAINS[short]
        ]
    shares = np.array([int(row["dialogues"]) for row in rows], dtype=float)
    shares /= shares.sum()
    overrides = ["policy.policytype=gp", "gpsarsa.random=True"] if policy == "random" else []
    experiment = pydials_own(pydial_root, env, short, *overrides)
    simulator, phase = experiment.simulator(), Phase(False, experiment.config.run.test_error)
    outcomes = [simulator.play(phase, index)[0] for index in range(DIALOGUES)]
    for measure in ("success", "reward", "turns"):
        ours = np.array([getattr(outcome, measure) for outcome in outcomes], dtype=float)
        means, errors = (np.array([float(x[k]) for x in rows]) for k in (measure, f"{measure}_se"))
        error = np.hypot(ours.std() / DIALOGUES**0.5, np.linalg.norm(shares * errors))
        assert abs(ours.mean() - shares @ means) <= TOLERANCE * error, measure


@pytest.mark.parametrize(("env", "short"), tasks(1, 2, 3, 4, 5, 6))
def test_our_tasks_are_pydials(env, short, pydial_root):
    theirs = pydials_own(pydial_root, env, short)
    ours = Experiment(task_config(f"{env}-{short}", "hdc", pydial_root), seed=0)
    assert ours.config.run.train_error == theirs.config.run.train_error
    assert ours.settings == theirs.settings
    a, b = (x.simulator().domains[DOMAINS[short]] for x in (ours, theirs))
    assert (a.user.settings, a.user.sampler.settings) == (b.user.settings, b.user.sampler.settings)
    assert (type(a.judge), a.judge.settings) == (type(b.judge), b.judge.settings)
    assert a.channel.settings == b.channel.settings
    assert a.policy.actions.settings == b.policy.actions.settings


class WatchedUser(AgendaUser):
    last = None

    def pursue(self, *arguments):
        super().pursue(*arguments)
        self.first = dict(self.goal.constraints), len(self.goal.requests), self.patience
        WatchedUser.last = self


def system_type(act):
    if act.type != "inform":
        return act.type
    return (
        "inform_offer"
        if act.named() != "none"
        else "inform_no_more"
        if act.excluded
        else "inform_none"
    )


def observations(user, transcript, chosen):
    """(statistic, value) pairs of one dialogue. A string value is a category."""
    constraints, requests, patience = user.first
    yield "constraints_per_goal", str(len(constraints))
    yield "concrete_constraints_per_goal", str(sum(v != "dontcare" for v in constraints.values()))
    yield from (("constraint_slots", slot) for slot in constraints)
    yield "requests_per_goal", str(requests)
    yield "initial_patience", str(patience)
    yield "goal_changed", not constraints.items() <= user.goal.constraints.items()
    last = transcript[-1]
    yield (
        "ending",
        "max_turns"
        if not last.reply
        else "user_bye"
        if last.user_act.type == "bye"
        else "system_bye",
    )
    yield from (("system_act_types", system_type(act)) for act in (HELLO, *chosen))
    for _, said, nbest, *_ in transcript:
        yield "user_act_types", said.type
        yield "items_per_user_act", str(len(said.items))
        right = nbest[0][0].same_as(said)
        yield "top1_accuracy", right
        yield "most_confident_accuracy", max(nbest, key=lambda x: x[1])[0].same_as(said)
        yield "oracle_accuracy", any(act.same_as(said) for act, _ in nbest)
        yield f"mean_top_confidence_when_{'right' if right else 'wrong'}", nbest[0][1]
        yield "mean_confidence_of_true_act", sum(p for act, p in nbest if act.same_as(said))
        yield "mean_confidence_of_null", sum(p for act, p in nbest if act == NULL)
        yield "nbest_length", str(len(nbest))
        yield "mean_nbest_length", len(nbest)


@pytest.mark.parametrize(("env", "short"), tasks(1, 3, 5, 6))
def test_simulator_statistics(env, short, reference, pydial_root, monkeypatch):
    theirs = json.loads((reference / "simulator-statistics.json").read_text())[env][DOMAINS[short]]
    experiment = pydials_own(pydial_root, env, short)
    policy, chosen = experiment.policies[DOMAINS[short]], []
    decide = policy.decide
    experiment.simulations[DOMAINS[short]].user.__class__ = WatchedUser
    monkeypatch.setattr(policy, "decide", lambda *x: chosen.append((d := decide(*x)).act) or d)
    simulator, phase = experiment.simulator(), Phase(False, experiment.config.run.test_error)
    sums, counts = (defaultdict(lambda: np.zeros(DIALOGUES)) for _ in range(2))
    for index in range(DIALOGUES):
        transcript = []
        chosen.clear()
        simulator.play(phase, index, transcript)
        for name, value in observations(WatchedUser.last, transcript, chosen):
            category = value if isinstance(value, str) else None
            sums[name, category][index] += 1 if category else value
            counts[name][index] += 1

    assert set(counts) == {k for k, v in theirs.items() if v is not None} - {
        "dialogues",
        "user_turns",
    }
    for name, count in counts.items():
        expected = theirs[name] if isinstance(theirs[name], dict) else {None: theirs[name]}
        for category in {*expected, *(c for n, c in sums if n == name)}:
            ours, target = sums[name, category].sum() / count.sum(), expected.get(category, 0)
            # The error of a ratio of sums over dialogues; for an event too rare for us, a Poisson's.
            spread = np.linalg.norm(sums[name, category] - ours * count) / count.sum()
            if category:
                spread = max(spread, (target * (1 - target) / count.sum()) ** 0.5)
            error = spread * (1 + DIALOGUES / theirs["dialogues"]) ** 0.5
            assert abs(ours - target) <= TOLERANCE * error + 5e-5, (name, category)  # 4 decimals
